import { has, lacks } from "../support/client.ts";
import { eventually, freePort } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({ pool: "php_value[max_execution_time] = 1" });
const LOCAL = { only: ["local"] };

scenario("a silenced warning is left out of the outcome, and marked in errors", async (s) => {
  await s.write({
    "silenced.php": `<?php
function load($path) { return filesize($path); }
@load('/nope/deep');
@$list[1]; $quiet = 1;
load('/nope/loud');
for ($i = 0; $i < 110; $i++) @hex2bin('x');
@filesize('/nope/late');
try { new DateTimeZone('Mars'); } catch (Exception $e) {}`,
  });
  const outcome = await s.call("run_command", { command: "php silenced.php 2>/dev/null" });
  const warnings = outcome.split("\n").filter((line) => /PHP (Warning|Notice|notices)/.test(line));
  has(warnings.join("\n"), /^PHP Warning: filesize.*\/nope\/loud[^\n]*$/);
  const errors = await s.call("output", { stream: "errors" });
  has(errors, /deep.*\(silenced by @\)/, /×110\) \(silenced by @\)/, /late.*\(silenced by @\)/);
  lacks(errors, /loud.*silenced by/, /PHP Warning.*Mars/);
});

scenario("the outcome says when a script ran past a time limit that Xdebug lifted", async (s) => {
  await s.write({
    "slow.php":
      "<?php\nif (PHP_SAPI === 'cli') set_time_limit(1);\nusleep(1100000);\necho 'survived';\n",
    "quick.php": "<?php\nset_time_limit(600);\necho 'survived';\n",
  });
  const lifted = "Xdebug lifted the time limit of 1 s";
  has(await s.call("run_command", { command: "php slow.php" }), `${lifted} (set at slow.php:2)`);
  has(await s.call("request", { url: s.url("slow.php") }), `${lifted} (max_execution_time)`);
  lacks(await s.call("request", { url: s.url("quick.php") }), "time limit");
});

scenario("a child that starts after a detach hears nothing of the debugger", async (s) => {
  await s.write({
    "parent.php":
      "<?php\n$a = 1;\nusleep(200000);\necho `php -d xdebug.log_level=7 child.php 2>&1`;\n",
    "child.php": "<?php echo 'child';",
  });
  await s.call("run_command", { command: "php parent.php", breakpoints: ["parent.php:2"] });
  await s.call("detach");
  has(await s.call("wait"), /stdout: child$/m);
});

scenario("a script that is let go of is not said to have finished", async (s) => {
  await s.write({ "worker.php": "<?php\n$a = 1;\nwhile (!file_exists('go')) usleep(10000);\n" });
  await s.call("listen", { background: true, breakpoints: ["worker.php:2"] });
  const worker = s.shell("XDEBUG_MODE=debug XDEBUG_SESSION=1 php worker.php");
  await s.call("wait");
  const detached = await s.call("detach");
  await s.write({ go: "" });
  await worker;
  has(detached, /^detached; the script runs on/);
}, LOCAL);

scenario("a command that times out during a pause is not said to have finished", async (s) => {
  await s.write({
    "job.php": "<?php\n$a = 1;\necho 'end';\n",
    "wrapper.sh": "php job.php >/dev/null 2>&1 &\nuntil [ -e late ]; do sleep 0.02; done\nexit 1\n",
  });
  await s.call("run_command", { command: "sh wrapper.sh", breakpoints: ["job.php:3"] });
  await s.write({ late: "" });
  await eventually(async () => /ended during a pause/.test(await s.call("wait")));
  const outcome = await s.call("run");
  has(outcome, "ended during a pause, exit code 1", "paused at job.php:3", "process-timeout");
  lacks(outcome, "script finished");
}, LOCAL);

scenario("a reply from a cache is named as the reason why nothing connected", async (s) => {
  const headers = { "X-Cache": "HIT", "X-Powered-By": "PHP/8.2" };
  await using cache = Deno.serve(
    { hostname: "127.0.0.1", port: freePort(), onListen() {} },
    () => new Response("page", { headers }),
  );
  const failure = await s.fail("request", { url: `http://127.0.0.1:${cache.addr.port}/` });
  has(failure, /A cache answered \(x-cache: HIT\)/i);
  lacks(failure, "xdebug.mode");
}, LOCAL);

scenario("a server that has connected is not told to switch Xdebug on", async (s) => {
  await s.write({ "page.php": "<?php echo 'page';", "note.txt": "static" });
  await s.call("request", { url: s.url("page.php") });
  const failure = await s.fail("request", { url: s.url("note.txt") });
  has(failure, "did connect in run 1", "static file");
  lacks(failure, "xdebug.mode");
}, LOCAL);

scenario("a 500 before Xdebug connects points at the script's compilation", async (s) => {
  await s.write({ "page.php": "<?php echo 'page';", "twice.php": "<?php function f($a, $a) {}" });
  const url = s.url("twice.php");
  has(
    await s.fail("request", { url }),
    "Perhaps the requested script has a syntax or compile error",
  );
  await s.call("request", { url: s.url("page.php") });
  const failure = await s.fail("request", { url });
  has(failure, "did connect in run 2", "php -l");
  lacks(failure, "xdebug.mode", "worker");
}, LOCAL);

scenario("a script that is detached after its response is not called finished", async (s) => {
  await s.write({
    "after.php":
      "<?php header('Content-Length: 4'); echo 'sent'; fastcgi_finish_request();\n$a = 1;\n",
  });
  await s.call("request", { url: s.url("after.php"), breakpoints: ["after.php:2"] });
  await eventually(async () => /sent/.test((await s.attempt("output", { stream: "body" })).text));
  has(await s.call("detach"), "detached; the script runs on");
}, LOCAL);

scenario("a child's exit is not given as the end of the command", async (s) => {
  await s.write({
    "fork.php": "<?php\nif (!pcntl_fork()) {\n  exit(3);\n}\npcntl_wait($status);\necho 'done';\n",
  });
  has(
    await s.call("run_command", { command: "php fork.php" }),
    "exit code 0\nanother process of the command ended by exit at fork.php:3",
  );
});

scenario("an or die that did not run is no ending, and the last Location counts", async (s) => {
  await s.write({
    "last.php": "<?php\necho 'saving';\nstrlen('x') or die('cannot write');\n",
    "twice.php": "<?php\nheader('Location: /login');\nheader('Location: /dashboard');\n",
  });
  lacks(await s.call("run_command", { command: "php last.php" }), "ended by");
  has(await s.call("request", { url: s.url("twice.php") }), "302 Found, set at twice.php:3");
});

scenario("an exit that did not run is not named, also on a script's last line", async (s) => {
  await s.write({
    "last.php": "<?php\necho 'start';\nif ($argc > 1) exit;\n",
    "shared.php": "<?php\necho 'start';\nif ($argc > 1) exit; echo 'end';\n",
  });
  const outcome = (script) => s.call("run_command", { command: `php ${script}` });
  lacks(await outcome("last.php"), "ended by");
  lacks(await outcome("shared.php"), "ended by");
  has(await outcome("last.php now"), "\nended by exit at last.php:3");
});

scenario("an exit is found in the file that a front controller loads for the URL", async (s) => {
  const others = [1, 2, 3, 4, 5].map((n) => [`pages/p${n}.php`, "<?php\nif ($a) exit;\necho 1;"]);
  await s.write({
    ...Object.fromEntries(others),
    "front.php": "<?php\nrequire __DIR__ . '/pages/' . basename($_GET['page']) . '.php';\necho 1;",
    "pages/orders.php": "<?php\nif (!isset($_GET['id'])) {\n  die('No order');\n}\necho 'order';",
  });
  const url = s.url("front.php?page=orders");
  has(await s.call("request", { url }), "ended by exit at pages/orders.php:3");
});
