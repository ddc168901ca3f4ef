import assert from "node:assert/strict";
import { formatCookieFile, parseCookieFile } from "../../src/host/cookie-file.ts";
import { CookieJar } from "../../src/host/cookie-jar.ts";
import { Secrets } from "../../src/host/secrets.ts";
import { failure } from "./support.ts";

const sent = (jar, url) =>
  jar.cookiesFor(new URL(url)).map(({ name, value }) => `${name}=${value}`).join("; ");

Deno.test("a jar keeps cookies on the hosts that developers use", async () => {
  for (const host of ["localhost", "127.0.0.1", "[::1]", "web", "shop.test", "a.ddev.site"]) {
    const jar = await CookieJar.create();
    const url = new URL(`http://${host}:8080/admin/login`);
    jar.keep("a=1; Path=/", url);
    jar.keep("b=2", url);
    assert.equal(sent(jar, `http://${host}:8080/`), "a=1", host);
    assert.equal(sent(jar, `http://${host}:8080/admin/x`), "b=2; a=1", host);
    assert.equal(sent(jar, "http://other.test/"), "");
    if (host === "[::1]") continue;
    assert.equal(jar.keep(`c=3; Path=/; Domain=${host}`, url).effect, "set", host);
    assert.equal(sent(jar, `http://${host}/`), "a=1; c=3", host);
  }
});

Deno.test("a jar says what a browser would refuse, and removes what has expired", async () => {
  const jar = await CookieJar.create();
  const url = new URL("http://shop.test/");
  assert.match(jar.keep("a=1; Domain=shop.example", url).reason, /Domain is shop.example/);
  assert.match(jar.keep("a=1; Secure", url).reason, /Secure/);
  assert.match(jar.keep("__Host-a=1; Path=/x", url).reason, /prefix/);
  assert.equal(jar.keep("a=1; Secure", new URL("http://localhost/")).effect, "set");
  assert.equal(jar.keep("b=1; Max-Age=99999999999999999", url).effect, "set");
  assert.equal(sent(jar, url), "b=1");
  assert.equal(jar.keep("b=deleted; Max-Age=0", url).effect, "removed");
  assert.equal(jar.keep("c=; Expires=Thu, 01 Jan 1970 00:00:01 GMT", url).effect, "removed");
  assert.equal(sent(jar, url), "");
});

const FILE = `# Netscape HTTP Cookie File
#HttpOnly_shop.test\tFALSE\t/\tFALSE\t0\tsession\tab%3D=
.shop.test\tTRUE\t/my admin\tTRUE\t4102444800\tempty\t
`;

Deno.test("a cookie file goes through a jar unchanged, however it was saved", async () => {
  const expired = "shop.test\tFALSE\t/\tFALSE\t1\told\t1\n";
  const variants = [
    FILE,
    `\uFEFF${FILE.replaceAll("\n", "\r\n")}\r\n`,
    FILE.replaceAll("\t", "    "),
    FILE.replaceAll("\t", " ").trimEnd(),
    FILE.replace("TRUE", "true").replace("4102444800", "4102444800.25") + expired,
  ];
  for (const text of variants) {
    const jar = await CookieJar.create();
    await jar.load(parseCookieFile(text, "c.txt"));
    assert.equal(formatCookieFile(await jar.saved()), FILE);
    assert.equal(sent(jar, "http://shop.test/"), "session=ab%3D=");
    assert.equal(sent(jar, "https://www.shop.test/my admin/x"), "empty=");
  }
});

Deno.test("a malformed cookie file is refused by its line's number, with nothing of the line", () => {
  const row = (expiry, name) => `shop.test\tFALSE\t/\tFALSE\t${expiry}\t${name}\thunter2`;
  const lines = ["session=hunter2", '[{"name":"a","value":"hunter2"}]', "a\tb\thunter2"];
  for (const line of [...lines, row("1 999 999 999", "token"), row(0, "my token")]) {
    assert.throws(() => parseCookieFile(FILE + line, "c.txt"), failure(/^(?!.*hunter2).*line 4 /));
  }
});

Deno.test("a jar's values are masked, but not the ordinary words in them", () => {
  const secrets = new Secrets();
  const hash = "x7Kq9mP2vL8nR4tY6wB3";
  secrets.learnCookie(`administrator%7C${hash}`);
  secrets.learnCookie("%7B%22product_identifier%22%3A7%7D");
  assert.equal(
    secrets.mask(`administrator|${hash} ${hash.slice(0, 12)}… {"product_identifier":7}`),
    "[masked] [masked]… [masked]",
  );
  const words = "$administrator->product_identifier";
  assert.equal(secrets.mask(words), words);
  for (let count = 0; count < 300; count++) {
    secrets.learnCookie(`passing-value-${count}.`);
    secrets.learnCookie(`administrator%7C${hash}`);
  }
  assert.equal(secrets.mask(`${hash} passing-value-299.`), "[masked] [masked]");
  assert.equal(secrets.mask("passing-value-0."), "passing-value-0.");
});
