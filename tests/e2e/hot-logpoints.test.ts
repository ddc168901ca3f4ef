import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { eventually } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

const TURNS = 450;
const UNSENT = "the latest rows may be missing";
const script = (ending) =>
  `<?php
function note($i) {
    return $i; // note
}
function burst() {
    for ($i = 1; $i <= ${TURNS}; $i++) {
        $last = note($i); // turn
    }
}
${ending}
`;
const LOG = ["a.php:7 i={$i}"];
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

async function run({ write, call }, ending, options = {}) {
  await write({ "a.php": script(ending) });
  return await call("run_command", { command: "php a.php", log: LOG, ...options });
}

async function rowsOf({ call }) {
  const rows = [];
  for (let page = 1, text = "next:"; text.includes("next:"); page++) {
    text = await call("output", { stream: "log", page });
    rows.push(...text.matchAll(/^\w+\.php:\d+ (.*)$/gm).map(([, row]) => row));
  }
  return rows;
}

const ALL = upTo(TURNS).map((i) => `i=${i}`);
const ENDINGS = {
  "the script's end": "burst();",
  "exit": "burst(); exit(3);",
  "an uncaught exception": "burst(); throw new Exception('late');",
  "exhausted memory":
    "burst(); ini_set('memory_limit', '8M'); for ($all = [];;) $all = [$all, str_repeat('x', 900)];",
  "a fatal error and a handler's exit":
    "register_shutdown_function(function () { exit(9); }); burst(); trigger_error('bad', E_USER_ERROR);",
  "a shutdown function": "register_shutdown_function('burst');",
  "the last destructor": "$keep = new class { function __destruct() { burst(); } };",
};

scenario("a hot logpoint's rows all arrive, however the script ends", async (s) => {
  for (const [name, ending] of Object.entries(ENDINGS)) {
    lacks(await run(s, ending), UNSENT, "connection lost");
    assert.deepEqual(await rowsOf(s), ALL, name);
  }
  await s.write({ "web.php": script("burst(); fastcgi_finish_request();") });
  lacks(await s.call("request", { url: s.url("web.php"), log: ["web.php:7 i={$i}"] }), UNSENT);
  assert.deepEqual(await rowsOf(s), ALL, "a request");
});

scenario("hot logpoints keep their order, beside conditions, counts and stops", async (s) => {
  await s.write({ "a.php": script("burst();") });
  await s.call("set_breakpoint", { file: "a.php", line: 7, log: "late {$i}", hitCount: ">=440" });
  const stop = await run(s, "burst();", {
    log: [...LOG, "note in {$i} if intdiv(1000, $i - 300) && $i % 2"],
    breakpoints: ["a.php:10"],
  });
  has(stop, "break at a.php:10");
  await s.call("run");
  const rows = await rowsOf(s);
  const failure = rows.find((row) => row.includes("its condition failed with DivisionByZeroError"));
  assert.deepEqual(
    rows,
    upTo(TURNS).flatMap((i) => [
      ...i >= 440 ? [`late ${i}`] : [],
      `i=${i}`,
      ...i % 2 ? [`in ${i}`] : i === 300 ? [failure] : [],
    ]),
  );

  await s.call("breakpoint_clear");
  has(await run(s, "burst();", { breakpoints: ["a.php:3 if $i === 400"] }), "log a.php:7 i=400");
  has(await s.call("step_over", { count: 4 }), "break at");
  await s.call("set_breakpoint", { file: "a.php", line: 7, condition: "$i === 420" });
  has(await s.call("run"), "break at a.php:7", "log a.php:7 i=420");
  await s.call("run");
  assert.deepEqual(await rowsOf(s), ALL);
});

scenario("rows are whole, whatever limits the server sets", async (s) => {
  await s.write({ "a.php": script("burst(); echo ini_get('xdebug.var_display_max_data');") });
  for (const setting of ["xdebug.var_display_max_data=512", "disable_functions=ini_set"]) {
    has(
      await s.call("run_command", { command: `php -d ${setting} a.php`, log: LOG }),
      "stdout: 512",
    );
    assert.deepEqual(await rowsOf(s), ALL, setting);
  }
});

scenario("a fork does not repeat its parent's rows", async (s) => {
  await run(s, "burst(); if (pcntl_fork() > 0) pcntl_wait($status);");
  assert.deepEqual(await rowsOf(s), ALL);
});

scenario("rows that a killed PHP had not sent are said to be missing", async (s) => {
  const outcome = await run(s, "burst(); posix_kill(getmypid(), 9);");
  const rows = await rowsOf(s);
  assert.deepEqual(rows, ALL.slice(0, rows.length));
  assert.ok(rows.length === TURNS || outcome.includes(UNSENT), outcome);
});

scenario(
  "a worker's rows arrive while it waits, and it takes up changes while it logs",
  async (s) => {
    const waits =
      "$pipes = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0); fgets($pipes[0]);";
    await run(s, `usleep(1); burst(); ${waits}`, { background: true });
    await eventually(async () => (await rowsOf(s)).length === TURNS);
    await s.call("stop");

    await run(s, "for (;;) {\n    burst();\n}", { stopOnEntry: true });
    await eventually(async () =>
      (await s.call("run", { timeoutMs: 100 })).includes("log at a.php:7")
    );
    await s.call("set_breakpoint", { file: "a.php", line: 11 });
    has(await s.call("wait"), "break at a.php:11");
    await s.call("stop");
  },
);

scenario("each row from vendor code names the project line that led to it", async (s) => {
  await s.write({ "vendor/lib.php": "<?php\nfunction twice($n) {\n    return 2 * $n;\n}\n" });
  const ending =
    "require 'vendor/lib.php';\nforeach ([1, 2, 3] as $n) {\n    twice($n);\n    array_map('twice', [-$n]);\n}";
  has(
    await run(s, ending, { log: ["vendor/lib.php:3 {$n}"] }),
    [1, 2, 3].map((n) => `vendor/lib.php:3 ${n} ← a.php:12\nvendor/lib.php:3 -${n} ← a.php:13`)
      .join("\n"),
  );
});
