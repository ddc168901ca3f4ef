import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";
import { runXdbg } from "../support/xdbg.ts";

const scenario = scenarios({}, ["local"]);

const SITE = {
  "echo.php": `<?php
unset($_COOKIE['XDEBUG_SESSION']);
$files = array_map(function ($f) { return [$f['name'], $f['type'], $f['size']]; }, $_FILES);
$seen = array_filter([$_SERVER['REQUEST_METHOD'], $_GET, $_POST, $files, $_COOKIE, $_POST ? '' : file_get_contents('php://input')]);
foreach (['HTTP_AUTHORIZATION', 'HTTP_ACCEPT', 'HTTP_X_EMPTY'] as $name) if (isset($_SERVER[$name])) $seen[] = $_SERVER[$name];
echo json_encode(array_values($seen), JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES);`,
  "login.php": "<?php setcookie('session', 'k3J9xQ2mW8vB5nR7'); header('Location: me.php');",
  "me.php": "<?php echo strlen($_COOKIE['session'] ?? '') === 16 ? 'known' : 'stranger';",
  "note.txt": "a&b c",
};

const BOUNDARY = "----WebKitFormBoundary7MA4";
/** What PHP sees is what it sees when curl 7.88 is given the same flags, but for its `Accept`. */
const LINES = [
  [
    ["-H", "x-empty;", "-b", "a=1; b=2", "--data-raw", "@q=1", "--compressed", "-sS"],
    ["POST", { "@q": "1" }, { a: "1", b: "2" }, ""],
  ],
  [
    [
      ...["-H", `content-type: multipart/form-data; boundary=${BOUNDARY}`, "--data-raw"],
      `--${BOUNDARY}\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--${BOUNDARY}--\r\n`,
    ],
    ["POST", { a: "1" }],
  ],
  [
    ["--data-urlencode", "l[]=é &+", "-d", "l[]=2", "--data-urlencode", "l[]@note.txt"],
    ["POST", { l: ["é &+", "2", "a&b c"] }],
  ],
  [["-G", "--data-urlencode", "q=a b", "-u", "ann:p:w"], [
    "GET",
    { q: "a b" },
    "Basic YW5uOnA6dw==",
  ]],
  [["-XPUT", "--json", '{"a":1}'], ["PUT", '{"a":1}', "application/json"]],
  [
    ["-F", 'a="x;y"', "-F", "b=<note.txt", "-F", "c=@note.txt;type=text/x;filename=n.md"],
    ["POST", { a: "x;y", b: "a&b c" }, { c: ["n.md", "text/x", 5] }],
  ],
];

scenario("request sends what curl would", async ({ write, args, root, url }) => {
  await write(SITE);
  for (const [flags, seen] of LINES) {
    const { stdout, stderr } = await runXdbg(["request", url("echo.php"), ...flags, ...args], root);
    has(stdout + stderr, `\n${JSON.stringify(seen)}`);
  }
  const copied = [url(String.raw`echo.php?a\[\]=\{x\}`), "-H", "X-Empty:", "--http1.1"];
  has((await runXdbg(["request", ...copied, ...args], root)).stdout, '["GET",{"a":["{x}"]}]');
});

scenario("a cookie file keeps a login, and outlives bad input", async (s) => {
  const { write, args, root, url } = s;
  await write({ ...SITE, "bad.txt": "# cookies\nsession: hunter2\n" });
  const request = (page, ...flags) => runXdbg(["request", ...args, ...flags, url(page)], root);
  const login = await request("login.php", "-b", "jar", "-c", "jar", "-L", "-i");
  has(login.stdout, "GET /login.php 302 → GET /me.php 200", "known", "Server: nginx");
  lacks(login.stdout, "k3J9");
  assert.equal(Deno.statSync(`${root}/jar`).mode & 0o777, 0o600);
  const malformed = await request("login.php", "-b", "bad.txt", "-c", "bad.txt");
  has(malformed.stderr, "bad.txt: line 2 is not a cookie");
  has(Deno.readTextFileSync(`${root}/bad.txt`), "hunter2");
  const refusals = [
    [["-F", "a=@no.png", "-c", "jar"], "no.png: there is no such file"],
    [["-b", "no.txt"], "no.txt: there is no such file"],
    [["-c", "no/jar"], "a folder that exists"],
    [["-F", "a=1", "-d", "b=2"], "-F makes the body"],
  ];
  await Promise.all(refusals.map(async ([flags, message]) => {
    const { code, stderr } = await request("login.php", ...flags);
    has(stderr, message);
    assert.equal(code, 2);
  }));
  has((await request("me.php", "-b", "jar")).stdout, "known");
  await write({
    "wget.txt": "127.0.0.1:8080\tFALSE\t/\tFALSE\t0\tsession\tk3J9xQ2mW8vB5nR7\n",
    "python.txt": "127.0.0.1\tFALSE\t/\tFALSE\t\tsession\tk3J9xQ2mW8vB5nR7\n",
    "old.txt": "127.0.0.1\tFALSE\t/\tFALSE\t1000\tsession\t1\n",
    "other.txt": "localhost\tFALSE\t/\tFALSE\t0\tsession\t1\n",
  });
  const results = { wget: "known", python: "known", old: "have expired", other: "none is for 127" };
  for (const [name, expected] of Object.entries(results)) {
    const { stdout, stderr } = await request("me.php", "-b", `${name}.txt`);
    has(stdout + stderr, expected);
  }
});
