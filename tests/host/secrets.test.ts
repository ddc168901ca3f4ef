import assert from "node:assert/strict";
import * as fc from "fast-check";
import type { Header } from "../../src/host/header.ts";
import { runProcess } from "../../src/host/process.ts";
import { Secrets } from "../../src/host/secrets.ts";
import { PATIENT } from "./support.ts";

const TOKEN = "tk_9fQ2xLm7Rw4Zp8Vb";

function masking(...headers: Header[]): (text: string) => string {
  const secrets = new Secrets();
  secrets.learn(headers);
  return (text) => secrets.mask(text);
}

Deno.test("a token is masked with or without its scheme, which stays", () => {
  const mask = masking(["authorization", `Bearer ${TOKEN}`]);
  assert.equal(
    mask(`"Bearer ${TOKEN}" ${TOKEN} Bearer tk, Bearer…`),
    '"Bearer [masked]" [masked] Bearer tk, Bearer…',
  );
  assert.equal(masking(["Authorization", "Bearer abc"])("Bearer abc, abc"), "[masked], abc");
});

Deno.test("cookies' values, Basic credentials and parameters are masked, not their names", () => {
  const mask = masking(
    [
      "Cookie",
      `theme=dark; laravel_session=ab%2Fcd%3D12345; XDEBUG_SESSION=PHPSTORM; q="${TOKEN}"`,
    ],
    ["Authorization", `Basic ${btoa("bob:hunter2hunter3")}`],
    ["Proxy-Authorization", 'Digest username="bob", response="0a1b2c3d4e"'],
  );
  assert.equal(
    mask(`theme=dark; laravel_session=ab/cd=12345 PHPSTORM "${TOKEN}"`),
    'theme=dark; laravel_session=[masked] PHPSTORM "[masked]"',
  );
  assert.equal(
    mask("bob hunter2hunter3 bob:hunter2hunter3 hunt…"),
    "bob [masked] [masked] [masked]…",
  );
  assert.equal(mask('response="0a1b2c3d4e"'), 'response="[masked]"');
});

Deno.test("plain headers and short values are left alone", () => {
  const headers: Header[] = [
    ["Content-Type", "application/json"],
    ["accept-language", "en-GB,en;q=0.9"],
    ["Host", "shop.localhost"],
    ["Sec-Fetch-Mode", "navigate"],
    ["X-Requested-With", "XMLHttpRequest"],
    ["X-Key", "1234567"],
  ];
  assert.equal(masking(...headers)(headers.join()), headers.join());
});

Deno.test("a secret that is cut anywhere shows two characters at most", () => {
  const mask = masking(["X-Key", TOKEN]);
  const shown = (piece: string) => piece.length < 3 ? piece : "[masked]";
  for (let at = 0; at <= TOKEN.length; at++) {
    const [start, end] = [TOKEN.slice(0, at), TOKEN.slice(at)];
    assert.equal(mask(`${start}… …${end}`), `${shown(start)}… …${shown(end)}`);
    assert.equal(mask(`"${start}"… …"${end}"`), `"${shown(start)}"… …"${shown(end)}"`);
  }
  assert.equal(mask(`${TOKEN.slice(4, 12)} ${TOKEN.slice(4, 11)}`), "[masked] fQ2xLm7");
});

Deno.test("the spellings that PHP gives a secret are masked", async () => {
  const secret = `a/b+c$d"e\\f'g é&h~i*j=`;
  const code = `$s = $argv[1]; echo implode("\n", [
    substr(json_encode($s), 1, -1), substr(json_encode($s, 320), 1, -1), urlencode($s),
    rawurlencode($s), urldecode($s), htmlspecialchars($s, ENT_QUOTES),
    substr(var_export($s, true), 1, -1), addcslashes($s, '\\\\"$'),
    addcslashes(substr(json_encode($s), 1, -1), '\\\\"$')]);`;
  const { stdout } = await runProcess(["php", "-n", "-r", code, secret], PATIENT);
  assert.deepEqual(masking(["X-Key", secret])(stdout).split("\n"), Array(9).fill("[masked]"));
});

Deno.test("a secret is masked inside the base64 of DBGp traffic", () => {
  for (const before of ["", "a", "ab", "Bearer "]) {
    const parts = masking(["X-Key", TOKEN])(btoa(`${before}${TOKEN}!`)).split("[masked]");
    assert.equal(parts.length, 2);
    assert.ok(parts.join("").length <= btoa(`${before}!`).length + 4);
  }
});

Deno.test("no run of eight characters of any secret survives", () => {
  const secret = fc.string({
    unit: fc.constantFrom(..."ABC019%/$\\é"),
    minLength: 8,
    maxLength: 40,
  });
  fc.assert(
    fc.property(secret, fc.nat(32), fc.string(), fc.string(), (value, from, before, after) => {
      const masked = masking(["X-Key", value])(before + value.slice(from) + after + value);
      for (let at = 0; at + 8 <= value.length; at++) {
        assert.ok(!masked.includes(value.slice(at, at + 8)));
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("megabytes of secrets and cuts are masked", () => {
  const masked = masking(["X-Key", TOKEN])(`${TOKEN} tk_9… `.repeat(100_000));
  assert.ok(masked === "[masked] [masked]… ".repeat(100_000));
});

Deno.test("another cookie or token of the same kind is left whole", () => {
  const token = "9fQ2xLm7Rw4Zp8Vb";
  const wordPress = (time, token) => `administrator%7C${time}%7C${token}`;
  const jwt = (id, signature) =>
    `${btoa('{"alg":"HS256"}')}.${btoa(`{"iss":"the shop","sub":${id}}`)}.${signature}`;
  const mask = masking(
    ["Cookie", `logged_in=${wordPress(1767000000, token)}; _ga=GA1.2.7.1767000000`],
    ["Authorization", `Bearer ${jwt(11, "Zk3Lq9Xw2Vn8Rb5T")}`],
    ["X-Key", "sk_live_4eC39HqLyjWDarjt"],
  );
  const others = [
    wordPress(1767000000, "Hn4Wq8Ls2Xb6Mv9Kd3"),
    wordPress(1767000042, "Hn4Wq8Ls2Xb6Mv9Kd3"),
    '"administrator" 1767000000',
    jwt(12, "Pp7Yy1Cc4Gg0Jj6U"),
    "sk_live_Zz81Qq72Ww63Ee54",
  ].join("\n");
  assert.equal(mask(others), others);
  assert.equal(
    mask(
      `${wordPress(1767000000, token)} ${token} ${jwt(11, "Zk3Lq9Xw2Vn8Rb5T")} "${jwt(11, "Zk3")}…`,
    ),
    '[masked] [masked] [masked] "[masked]…',
  );
});

Deno.test("a secret in a Referer is masked, and the rest of the URL is not", () => {
  const url = (token) =>
    `http://shop.localhost/reset-password/${token}?email=bob@shop.test&token=${token}`;
  assert.equal(
    masking(["Referer", url("9fQ2xLm7Rw4Zp8Vb")])(url("9fQ2xLm7Rw4Zp8Vb")),
    url("[masked]"),
  );
});
