import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { browse, eventually, freePort, isFree } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

const FILES = {
  "queue.php": `<?php
require 'jobs.php';
function work($name) {
    try { ship($name); } catch (Exception $e) { echo "failed\\n"; }
}
while (true) {
    foreach (glob(__DIR__ . '/*.job') as $file) { unlink($file); work(basename($file, '.job')); }
    usleep(50000);
}
`,
  "jobs.php": `<?php
function ship($name) {
    $label = strtoupper($name);
    if ($name === 'bad') throw new RuntimeException("no address for $label");
    touch(__DIR__ . "/$name.shipped"); // shipped
}
`,
  "dispatch.php": "<?php touch(__DIR__ . \"/{$_GET['name']}.job\"); echo 'queued';",
  "server.php": `<?php
function answer($path) {
    if ($path === '/bad') throw new DomainException("no page at $path");
    return "hello $path"; // answer
}
$server = stream_socket_server("tcp://127.0.0.1:$argv[1]");
touch("listening-$argv[1]");
while ($client = stream_socket_accept($server, 600)) {
    $path = explode(' ', fgets($client))[1];
    while (trim(fgets($client)) !== '');
    try { [$status, $body] = [200, answer($path)]; } catch (Exception $e) { [$status, $body] = [500, 'sorry']; }
    fwrite($client, "HTTP/1.1 $status X\\r\\nConnection: close\\r\\n\\r\\n$body");
    fclose($client);
}
`,
  "child.php": "<?php\nusleep((int) $argv[1]);\n$who = $argv[1];\necho $who; // child\n",
  "page.php": "<?php\n$who = 'real';\necho $who;\n",
};
const QUEUE = { command: "php queue.php", background: true };
const LOCAL = { only: ["local"] };

/** The worker may reach the job before the response is complete, or after. */
async function dispatch(s, name, options) {
  const first = await s.call("request", { url: s.url(`dispatch.php?name=${name}`), ...options });
  return first.startsWith("break") ? first : `${first}\n${await s.call("wait")}`;
}

scenario(
  "a request's breakpoint stops in the job that it dispatches, and the IDE keeps its port",
  async (s) => {
    await s.write(FILES);
    has(await s.call("run_command", QUEUE), "running in the background as run 1");
    assert.ok(isFree(s.dbgPort));
    const stop = await dispatch(s, "mug", { breakpoints: [s.at("jobs.php", "shipped")] });
    has(stop, "break at jobs.php:5 in ship", '$label = "MUG"');
    lacks(stop, "never hit");
    has(await s.call("run"), /waits for more|in the background|HTTP 200/);
    await eventually(() => s.shell("ls mug.shipped"));

    // The next launch ends the last one's breakpoints, and a lasting one reaches the worker too.
    await s.call("request", { url: s.url("dispatch.php?name=cup") });
    await eventually(() => s.shell("ls cup.shipped"));
    lacks(await s.call("set_breakpoint", { function: "ship" }), "call pause");
    has(await dispatch(s, "jug"), "break at jobs.php:3", '$name = "jug"');
    has(await s.call("request", { url: s.url("page.php") }), "Resumed run 1", "real");
    await eventually(() => s.shell("ls jug.shipped"));
    has(await s.call("stop"), "stopped");
    await eventually(async () => (await s.shell("pgrep -f 'php queu[e]' || true")) === "");
  },
);

scenario("each failed job brings its own post-mortem, and the worker goes on", async (s) => {
  await s.write(FILES);
  await s.call("run_command", QUEUE);
  for (let time = 0; time < 2; time++) {
    const text = await dispatch(s, "bad");
    has(text, "an exception ended a job", "RuntimeException: no address for BAD", "at jobs.php:4");
    lacks(text, "×2");
    has(await s.call("context"), '$label = "BAD"');
  }
  has(await dispatch(s, "pot", { breakpoints: ["ship"] }), '$name = "pot"');
});

scenario("wait tells of each job that went well, and of no earlier one", async (s) => {
  await s.write({
    ...FILES,
    "vendor/poll.php":
      "<?php function poll() { try { throw new Exception('no key'); } catch (Exception $e) {} }",
    "queue.php": FILES["queue.php"].replace("usleep", "require_once 'vendor/poll.php'; poll(); $&"),
    "jobs.php": `<?php
function ship($name) {
    error_log("packing $name");
    echo "shipped $name\\n"; // shipped
}`,
  });
  await s.call("run_command", { ...QUEUE, log: [`${s.at("jobs.php", "shipped")} for {$name}`] });
  for (const [name, other] of [["mug", "cup"], ["cup", "mug"]]) {
    // The rounds in which the worker only polls are no news.
    lacks(await s.call("wait", { timeoutMs: 200 }), "has done work", other);
    const text = await dispatch(s, name);
    has(text, "has done work, and waits for more", `shipped ${name}`, `for "${name}"`);
    lacks(text, other);
    await s.call("wait", { timeoutMs: 200 });
    has(await s.call("output", { stream: "effects" }), `packing ${name}`);
  }
}, LOCAL);

scenario("a job's alarm stands still during a stop, and runs on after it", async (s) => {
  await s.write({
    "alarm.php": `<?php
pcntl_signal(SIGALRM, function () { posix_kill(getmypid(), SIGKILL); });
pcntl_alarm(1000);
$step = 1;
echo pcntl_alarm(0) > 900 ? 'alarm is set' : 'alarm is lost';
`,
    "killed.php": "<?php exec('kill -9 ' . getmypid());",
  });
  for (const leave of ["run", "detach"]) {
    await s.call("run_command", { command: "php alarm.php", breakpoints: ["alarm.php:4"] });
    await s.call("step_over");
    assert.equal(await s.call("eval", { expression: "pcntl_alarm(0)" }), "0");
    await s.call(leave);
    has(await s.call("wait"), "alarm is set");
  }
  has(await s.call("run_command", { command: "php killed.php" }), "It was killed, as by");
});

scenario(
  "launching a worker's command again restarts it, and one that ends at once says so",
  async (s) => {
    await s.write(FILES);
    await s.call("run_command", QUEUE);
    has(await s.call("rerun"), "as run 2", "Ended run 1");
    has(
      await s.call("run_command", { command: "php page.php", background: true }),
      "exit code 0",
      "the background command of run 3",
    );
    assert.equal((await s.call("status")).match(/^session/gm).length, 1);
  },
  LOCAL,
);

const SERVER_STARTS = {
  "a background command": (s, command) => s.call("run_command", { command, background: true }),
  "a command that was not declared one": (s, command) =>
    s.attempt("run_command", { command, timeoutMs: 300 }),
  "a background listen": async (s, command) => {
    await s.call("listen", { background: true });
    return await s.shell(
      `XDEBUG_MODE=debug XDEBUG_SESSION=1 timeout 60 ${command} >/dev/null 2>&1 & echo $!`,
    );
  },
};
for (const [how, start] of Object.entries(SERVER_STARTS)) {
  scenario(`a request stops in the long-lived server of ${how}`, async (s) => {
    await s.write(FILES);
    const port = freePort();
    const pid = Number(await start(s, `php server.php ${port}`));
    try {
      await eventually(() => s.shell(`ls listening-${port}`));
      const [url, place] = [`http://127.0.0.1:${port}`, s.at("server.php", "answer")];
      has(await s.call("request", { url: `${url}/a`, breakpoints: [place] }), '$path = "/a"');
      const end = await s.call("run");
      has(end, "HTTP 200", "hello /a", "served by the process of run 1");
      lacks(end, "never hit");
      has(
        await s.call("request", { url: `${url}/b`, log: [`${place} {$path}`] }),
        'server.php:4 "/b"',
      );
      const failure = await s.call("request", { url: `${url}/bad`, breakpoints: [place] });
      has(failure, "HTTP 500", "DomainException: no page at /bad", "was never hit");
      lacks(failure, '"/b"');
    } finally {
      if (pid) Deno.kill(pid);
    }
  }, LOCAL);
}

scenario("requests to php -S in the background are runs of their own", async (s) => {
  await s.write(FILES);
  const address = `127.0.0.1:${freePort()}`;
  has(await s.call("run_command", { command: `php -S ${address}`, background: true }), "run 1");
  await eventually(() => browse(`http://${address}/version.php`));
  const launch = { url: `http://${address}/page.php`, breakpoints: ["page.php:3"] };
  has(await s.call("request", launch), '$who = "real"');
  has(await s.call("run"), "HTTP 200", "real");
}, LOCAL);

scenario("a health check's one-liner does not use a listen up", async (s) => {
  await s.write(FILES);
  const stop = s.call("listen");
  await eventually(() => !isFree(s.dbgPort));
  await s.shell("XDEBUG_MODE=debug XDEBUG_SESSION=1 php -r 'echo 1;'");
  const page = browse(s.url("page.php?XDEBUG_SESSION=1"));
  has(await stop, "started at page.php");
  await s.call("detach");
  assert.equal(await page, "200 real");
});

scenario("a process that starts during a pause stops too", async (s) => {
  await s.write({ ...FILES, "late.sh": "until [ -e go ]; do sleep 0.05; done; php child.php 3" });
  const command = "php child.php 1 & php child.php 2 & sh late.sh; wait";
  const stops = [await s.call("run_command", { command, breakpoints: ["child.php:4"] })];
  await eventually(async () => (await s.call("status")).match(/paused at/g).length === 2);
  await s.shell("sleep 0.2; touch go");
  await eventually(async () => (await s.call("status")).match(/paused at/g).length === 3);
  for (let text; !(text = await s.call("run")).includes("exit code");) stops.push(text);
  assert.deepEqual(stops.join().match(/(?<=\$who = ")\d/g).sort(), ["1", "2", "3"]);
}, LOCAL);
