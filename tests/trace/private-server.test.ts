import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { eventually } from "../support/network.ts";
import { TARGETS } from "../support/stack.ts";
import { assertGone, connectTracing, startSite } from "./sites.ts";

const FILES = {
  "own/.env": "API_SECRET=s3cr3t-of-the-shop\n",
  "own/refuse.php": `<?php
echo 'key ', strrev('pohs-eht-fo-t3rc3s');
foreach ([1, 2] as $turn) {
    if ($turn === 2)
        die(' refused');
}
if ($turn === 3) exit(3);
if ($turn === 4) exit(4);
if ($turn === 5) exit(5);
if ($turn === 6) exit(6);
echo 'saved';`,
  "mirror.php": String.raw`<?php
file_put_contents(__DIR__ . '/runs', 'x', FILE_APPEND);
$files = $_FILES;
array_walk_recursive($files, function (&$value) {
  if (is_string($value) && is_uploaded_file($value)) $value = 'uploaded ' . md5_file($value);
});
$changing = array_flip(['REQUEST_TIME', 'REQUEST_TIME_FLOAT', 'REMOTE_PORT', 'HTTP_X_XDBG', 'X-Xdbg']);
$settings = array_filter(ini_get_all(null, false), function ($name) {
  return !preg_match('/^(xdebug\.|opcache\.file_cache|auto_prepend_file|open_basedir)/', $name);
}, ARRAY_FILTER_USE_KEY);
file_put_contents(__DIR__ . '/seen', print_r([
  'server' => array_diff_key($_SERVER, $changing), 'get' => $_GET, 'post' => $_POST, 'files' => $files,
  'cookies' => $_COOKIE, 'request' => $_REQUEST, 'body' => md5(file_get_contents('php://input')),
  'filtered' => filter_input(INPUT_POST, 'title'), 'stage' => getenv('SHOP_STAGE'), 'cwd' => getcwd(),
  'environment' => array_map('getenv', ['PHP_INI_SCAN_DIR', 'XDEBUG_MODE', 'PATH', 'HOME']),
  'umask' => umask(), 'user' => posix_geteuid(), 'group' => posix_getegid(), 'sapi' => PHP_SAPI,
  'authorization' => getallheaders()['Authorization'] ?? '', 'extensions' => get_loaded_extensions(),
  'settings' => $settings, 'unlocked' => ini_set('precision', '12'), 'globals' => array_keys($GLOBALS),
], true));
echo 'folder ', get_cfg_var('xdbg.folder');`,
  "reply.php": String.raw`<?php
header('HTTP/1.1 418 Short and Stout');
header('Content-Type: text/plain; charset=latin1');
setcookie('a', '1'); setcookie('b', '2');
header('X-Twice: 1'); header('X-Twice: 2', false);
error_log('logged by the shop');
echo "start\r\n\r\n", str_repeat("0123456789", 30000), 'end';`,
  "guard.php": "<?php echo count(get_included_files()) === 1 ? 'direct' : 'included';",
  "moved.php": "<?php header('Location: /there');",
  "session.php":
    "<?php session_start(); echo 'visit ', $_SESSION['n'] = ($_SESSION['n'] ?? 0) + 1;",
  "price.php": `<?php
function price($cents) {
  $euros = $cents / 100;
  return $euros;
}
register_shutdown_function(function () { $said = strrev('nwodtuhs'); });
echo 'folder ', get_cfg_var('xdbg.folder'), ' ';
file_put_contents(__DIR__ . '/folder', get_cfg_var('xdbg.folder'));
echo price(250);
if (isset($_GET['fail'])) throw new RangeException('no stock');
file_put_contents(__DIR__ . '/runs', 'x', FILE_APPEND);
`,
  "empty.php": "<?php\n",
  "crash.php": "<?php posix_kill(getmypid(), 9);",
  "loop.php":
    "<?php file_put_contents(__DIR__ . '/folder', get_cfg_var('xdbg.folder'));\nwhile (true) usleep(1000);",
};
const KINDS = { apache: "Apache", "php -S": "php -S" };

function multipart(parts) {
  const rows = parts.map(([name, value, filename]) =>
    `--edge\r\nContent-Disposition: form-data; name="${name}"` +
    (filename === undefined ? "" : `; filename="${filename}"\r\nContent-Type: text/x-thing`) +
    `\r\n\r\n${value}\r\n`
  );
  const headers = { "Content-Type": "multipart/form-data; boundary=edge" };
  return { method: "POST", headers, body: `${rows.join("")}--edge--\r\n` };
}

const REQUESTS = [
  {
    path: "mirror.php/more/path?a[]=1&b=%20x",
    headers: { Cookie: "k=v w", Authorization: "Basic dTpw" },
  },
  {
    method: "POST",
    headers: { "Content-Type": "application/x-www-form-urlencoded" },
    body: "title=T%C3%A9&n[a]=2",
  },
  {
    method: "PUT",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(["é".repeat(400_000)]),
  },
  multipart([
    ["title", "two\r\nlines"],
    ["rows[][sku]", "A"],
    ["rows[][sku]", "B"],
    ["odd name.here", ""],
    ["photo", "\0bytes".repeat(9000), 'dir/my \\"photo\\".png'],
    ["docs[]", "", ""],
    ["docs[]", "second", "b.txt"],
    ["docs[]", "x".repeat(200_000), "too large.txt"],
  ]),
];

/** Sends the request twice, and asserts that the application cannot tell the traced one. */
async function assertSameRequest(site, xdbg, { path = "mirror.php", ...request }) {
  await site.shell("rm -f runs seen");
  await xdbg.call("request", { url: site.url(path), ...request });
  const real = await site.shell("cat seen; rm seen");
  const text = await xdbg.call("request", { url: site.url(path), ...request, trace: true });
  const differences = (a, b) => a.split("\n").filter((row) => !b.split("\n").includes(row));
  const traced = await site.shell("cat seen");
  assert.deepEqual([differences(real, traced), differences(traced, real)], [[], []]);
  assert.equal(await site.shell("cat runs"), "xx");
  await assertGone(site, /folder (\S+)/.exec(text)[1]);
  return { text, traced };
}

for (const server of [...TARGETS, "apache", "php -S"]) {
  Deno.test(`a request is traced where the server has only debug mode [${server}]`, async (t) => {
    const ini = "upload_max_filesize=100K\nsession.save_path=/tmp";
    await using site = await startSite(server, { files: FILES, ini });
    await using xdbg = await connectTracing(site);
    const { call } = xdbg;
    const trace = (path, more = {}) =>
      call("request", { url: site.url(path), trace: true, ...more });

    await t.step("the application runs once, and sees the same request", async () => {
      const rewritten = server === "apache" ? [{ path: "pretty/hats?page=2" }] : [];
      for (const request of [...REQUESTS, ...rewritten]) {
        const { text, traced } = await assertSameRequest(site, xdbg, request);
        has(text, `(private ${KINDS[server] ?? "php-fpm"}; empty OPcache)`);
        has(traced, "[stage] => from the server", "[precision] => 11");
      }
    });

    await t.step("the client gets the same response, and the log the same line", async () => {
      for (
        const [path, method] of [["reply.php"], ["moved.php", "POST"], ["reply.php", "HEAD"], [
          "empty.php",
        ]]
      ) {
        const seen = [];
        for (const isTraced of [false, true]) {
          await trace(path, { method, trace: isTraced });
          const head = (await call("output", { stream: "headers" })).split("\n")
            .filter((row) => !/^(Date|Content-Length|Transfer-Encoding):/i.test(row));
          seen.push([head.sort(), await call("output", { stream: "body" })]);
        }
        assert.deepEqual(seen[1], seen[0]);
      }
      await eventually(
        async () => (await site.log()).split("logged by the shop").length === 5,
        "each request has logged its line once",
      );
    });

    await t.step("the entry script's exit is found, and its secrets are masked", async () => {
      has(await trace("own/refuse.php"), "ended by exit at own/refuse.php:5", "key [masked]");
    });

    await t.step("the included files are the real ones, or the result says that not", async () => {
      const text = await trace("guard.php");
      if (server in KINDS) has(text, "get_included_files() also has a file of xdbg's");
      else has(text, "\ndirect");
    });

    await t.step("a session goes on", async () => {
      const headers = { Cookie: `PHPSESSID=${crypto.randomUUID().replaceAll("-", "")}` };
      has(await trace("session.php", { headers, trace: false }), "visit 1");
      has(await trace("session.php", { headers }), "visit 2");
      has(await trace("session.php", { headers, trace: false }), "visit 3");
    });

    await t.step("a breakpoint stops it, with the trace so far on the host", async () => {
      has(await trace("price.php", { breakpoints: ["price.php:4"] }), "$euros = 2.5");
      has(await xdbg.lastTrace(), site.xdebug === 3 ? "\tprice\t" : "\t$euros = 2.5");
      lacks(await xdbg.lastTrace(), "strrev");
      const outcome = await call("run");
      has(outcome, "HTTP 200", " 2.5");
      assert.equal(outcome.includes("no assignments"), site.xdebug === 3);
      has(await xdbg.lastTrace(), /\tR\t+'shutdown'/, "TRACE END");
      const path = (await xdbg.tracePaths()).at(-1);
      assert.equal((await Deno.stat(path)).mode & 0o777, 0o600);
      assert.equal((await Deno.stat(path.replace(/[^/]+$/, ""))).mode & 0o777, 0o700);
    });

    await t.step("what the debugger evaluates is no call of the application's", async () => {
      const breakpoints = ["price.php:3 if $cents < 0"];
      await trace("price.php", { breakpoints, log: ["price.php:4 {$euros}"] });
      has(await call("trace", { calls: "price" }), /^1 call of price/);
      has(await call("trace", { calls: "file_put_contents" }), /^2 calls of file_put_contents/);
    });

    await t.step("a failure has its post-mortem, and a crash is no success", async () => {
      has(await trace("price.php?fail"), "RangeException", "no stock", "price.php:10");
      has(await trace("crash.php"), "connection lost", "HTTP 502");
    });

    await t.step("each kind of profile works", async () => {
      const url = site.url("price.php");
      has(
        await call("profile", { url, filter: "price" }),
        /price ← price.php:9/,
        "(private",
      );
      lacks(await call("profile", { url }), "restore.php", "unserialize", "putenv");
      has(await call("profile", { kind: "calls" }), "price(250) = 2.5 price.php:9");
      const coverage = await call("profile", { kind: "coverage" });
      has(coverage, /in 1 loaded file\nprice.php /);
      lacks(coverage, "xdbg-");
    });

    await t.step("stop ends a script that never halts", async () => {
      await site.shell("rm -f folder");
      await trace("loop.php", { timeoutMs: 1000 });
      const folder = await eventually(() => site.shell("cat folder"), "the script runs");
      has(await call("stop"), /^stopped/);
      await assertGone(site, folder);
    });

    await t.step("when xdbg is killed, the request ends once and nothing is left", async () => {
      await site.shell("rm -f runs");
      await trace("price.php", { breakpoints: ["price.php:4"] });
      const folder = await site.shell("cat folder");
      assert.equal(await site.shell(`ls -ld ${folder} | cut -c1-10`), "drwx------");
      Deno.kill(xdbg.pid, "SIGKILL");
      await xdbg.closed;
      await assertGone(site, folder);
      assert.equal(await site.shell("cat runs"), "x");
    });
  });
}
