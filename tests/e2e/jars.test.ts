import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({}, ["local"]);

const SESSION = "k3J9xQ2mW8vB5nR7tL4z";
const SITE = {
  "login.php": `<?php
setcookie('session', '${SESSION}');
setcookie('pin', '4711');
setcookie('XSRF-TOKEN', 'a b=');
header('Location: ' . ($_GET['to'] ?? 'show.php'), true, $_GET['status'] ?? 302); // redirect`,
  "show.php": `<?php
$session = $_COOKIE['session'] ?? 'none';
$files = array_map(function ($f) { return [$f['name'], $f['type'], md5_file($f['tmp_name'])]; }, $_FILES);
echo json_encode([ // show
  'method' => $_SERVER['REQUEST_METHOD'], 'in' => $session === '${SESSION}', 'get' => $_GET, 'post' => $_POST,
  'files' => $files, 'xsrf' => ($_SERVER['HTTP_X_XSRF_TOKEN'] ?? null) === 'a b=', 'host' => $_SERVER['HTTP_HOST'],
], JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES);`,
  "loop.php": "<?php header('Location: loop.php');",
};

scenario("a jar keeps a login for its own name, and is never printed", async (s) => {
  const { call, url, write, at } = s;
  await write(SITE);
  const login = await call("request", { url: url("login.php"), jar: "ann" });
  has(login, "302", "jar ann: set session, pin, XSRF-TOKEN");
  has(await call("output", { stream: "headers" }), "pin=[masked]");
  has(await call("request", { url: url("show.php"), jar: "ann" }), '"in":true', '"xsrf":true');
  has(await call("request_from_files", { url: url("show.php"), jar: "ann" }), '"in":true');
  const breakpoints = [at("show.php", "show")];
  has(await call("rerun", { breakpoints }), '$session = "[masked]"');
  await call("context", { scope: "request" });
  for (const { text } of s.transcript) lacks(text, SESSION);
  lacks(login, "4711");
  for (const more of [{ jar: "bob" }, {}, { jar: "ann", headers: { Cookie: "session=other" } }]) {
    has(await call("request", { url: url("show.php"), ...more }), '"in":false');
  }
});

scenario("a form is read by PHP as a browser's, with uploads", async ({ call, url, write }) => {
  await write({ ...SITE, "my logo.png": new Uint8Array([137, 80, 0, 255, 13, 10]) });
  const form = { q: "a&b=é +", n: 2, on: true, no: null, user: { tags: ["x"] }, at: "@@me" };
  const read = '{"q":"a&b=é +","n":"2","on":"1","user":{"tags":["x"]},"at":"@me"}';
  has(await call("request", { url: url("show.php"), form }), `"post":${read}`);
  has(await call("request", { url: url("show.php"), method: "get", form }), `"get":${read}`);
  const upload = { url: url("show.php"), form: { ...form, logo: "@my logo.png" } };
  has(
    await call("request", { ...upload, headers: { "Content-Type": "multipart/form-data" } }),
    `"post":${read}`,
    '"logo":["my logo.png","image/png","6f4d57d56c706c7f370328e9161f9fdb"]',
  );
  await write({ "my logo.png": "" });
  has(await call("rerun"), "d41d8cd98f00b204e9800998ecf8427e");
});

scenario("each redirect is debugged and listed, with a browser's method", async (s) => {
  const { call, url, write, at } = s;
  await write(SITE);
  const post = { form: { a: "1" }, followRedirects: true };
  const breakpoints = [at("login.php", "redirect"), at("show.php", "show")];
  has(await call("request", { url: url("login.php"), ...post, breakpoints }), breakpoints[0]);
  has(await call("run"), breakpoints[1], /^hops: POST \/login.php 302 → GET \/show.php$/m);
  has(await call("run"), "GET /show.php 200", '"method":"GET","in":true,"get":[],"post":[]');
  has(await call("request", { url: url("login.php?status=307"), ...post }), '"post":{"a":"1"}');
  const named = { headers: { Host: "shop.test", Cookie: "session=old" }, ...post };
  has(
    await call("request", { url: url("login.php?to=http://shop.test/show.php"), ...named }),
    '"in":true',
    '"host":"shop.test"',
  );
});

scenario("another origin gets no credentials, no token and no body", async (s) => {
  const { call, url, write } = s;
  await write(SITE);
  const seen = [];
  await using other = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    seen.push(Object.fromEntries(request.headers));
    const headers = { location: url("show.php"), "set-cookie": "own=1", connection: "close" };
    return new Response(null, { status: 302, headers });
  });
  const host = `127.0.0.1:${other.addr.port}`;
  const request = {
    url: url(`login.php?to=http://${host}/sso`).replace("//", "//ann:secret@"),
    headers: { "X-Api-Key": "key", Cookie: "given=1", Accept: "text/html" },
    form: { password: "secret" },
    jar: "ann",
    followRedirects: true,
  };
  has(await call("request", request), "/sso 302 (another origin: not debugged)", '"in":true');
  await call("rerun");
  const plain = { host, accept: "text/html", connection: "close" };
  assert.deepEqual(seen, [plain, { ...plain, cookie: "own=1" }]);
  has(await call("request", { ...request, url: `${request.url}&status=307` }), "not followed");
  assert.equal(seen.length, 2);
});

scenario("bad input gets a clear error, and the jar and the pause live on", async (s) => {
  const { call, fail, url, write, at } = s;
  await write(SITE);
  const ann = { jar: "ann", followRedirects: true };
  await call("request", { url: url("login.php"), ...ann, breakpoints: [at("show.php", "show")] });
  const post = { url: url("show.php"), ...ann };
  has(await fail("request", { ...post, form: { a: "@no.png" } }), "no.png: there is no such file");
  has(await fail("request", { ...post, form: { a: "1" }, body: "b=2" }), "both form and body");
  has(await fail("request", { ...post, form: { a: "@show.php" }, method: "GET" }), "with GET");
  has(await call("run"), '"in":true');
  const loop = await fail("request", { url: url("loop.php"), ...ann });
  has(loop, "redirect loop", "GET /loop.php 302 → GET /loop.php 302 → (18 more)");
  has(await call("request", { ...post, url: url("login.php?to=ftp://x") }), "not an HTTP address");
  has(await call("request", post), '"in":true');
});
