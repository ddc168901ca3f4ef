import assert from "node:assert/strict";
import { TRACE_SETTINGS } from "../../src/trace/trace-settings.ts";
import { has } from "../support/client.ts";
import { startRealApp } from "../support/real-apps.ts";
import { startStack } from "../support/stack.ts";
import { bugsOf } from "../trace/bugs.ts";
import { TRACE_TASKS } from "../trace/tasks.ts";
import { medians, time, timesFloor } from "./measure.ts";
import { rowOf } from "./tasks.ts";

const STOCK_THEME =
  "UPDATE wp_options SET option_value = 'twentytwentythree' WHERE option_name IN ('template', 'stylesheet')";
const PATIENCE = { timeout: 600_000 };

/** Two million calls, with rows about as long as WordPress's. */
const LONG_RUN = `<?php
function keep($row) { return $row; }
$row = ['text' => str_repeat('x', 170)];
for ($i = 0; $i < 2000000; $i++) $kept = keep($row);
echo strrev('dne eht');
`;

async function measureTaskCosts() {
  const rows = [];
  for (const [name, tasks] of Map.groupBy(TRACE_TASKS, ({ app }) => app)) {
    await using app = await startRealApp(name, { files: bugsOf(name) });
    for (const task of tasks) {
      await using xdbg = await app.connect();
      await task.perform({ ...app, ...xdbg });
      rows.push(rowOf(task, xdbg.transcript));
    }
  }
  return rows;
}

/** The floor is a server that has Xdebug write the same trace, with no debugger. */
async function measureSpeed() {
  const folder = await Deno.makeTempDir({ prefix: "xdbg-" });
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => Deno.remove(folder, { recursive: true }));
  await Deno.chmod(folder, 0o777);
  const settings = {
    ...TRACE_SETTINGS,
    "xdebug.output_dir": folder,
    "xdebug.trace_output_name": "floor",
  };
  const ini = Object.entries(settings).map((pair) => pair.join("=")).join("\n");
  const files = bugsOf("wordpress");
  await using bare = await startRealApp("wordpress", { files, ini, mode: "trace" });
  await using app = await startRealApp("wordpress", { files });
  await Promise.all([bare.sql(STOCK_THEME), app.sql(STOCK_THEME)]);
  await using xdbg = await app.connect();
  const headers = { cookie: "XDEBUG_TRACE=1", connection: "close" };
  const questions = [{}, { track: "Blue cup" }, { hook: "the_title" }, { writes: "$post" }, {
    calls: "get_option",
  }];
  const [floor, first, ...further] = await medians(
    { warmUp: 1, rounds: 3 },
    () => time(async () => await (await fetch(bare.url("blue-mug/"), { headers })).text()),
    () =>
      time(async () =>
        has(
          await xdbg.call("request", { url: app.url("blue-mug/"), track: "0,00 EUR" }),
          "number_format",
        )
      ),
    ...questions.map((question) => () => time(() => xdbg.call("trace", question))),
  );
  assert.ok((await Deno.stat(`${folder}/floor.xt`)).size > 50e6);
  return [
    timesFloor("A traced WordPress page, until the first answer", first, floor, 1.5),
    timesFloor("The slowest of five further questions", Math.max(...further), floor, 0.25),
  ];
}

async function measureMemory() {
  await using stack = await startStack("local");
  await stack.write({ "long.php": LONG_RUN });
  await using xdbg = await stack.connect();
  const megabytes = (field) =>
    new RegExp(`${field}:\\s+(\\d+)`).exec(Deno.readTextFileSync(`/proc/${xdbg.pid}/status`))[1] /
    1024;
  await xdbg.client.listTools();
  const idle = megabytes("VmRSS");
  const launch = { command: "php long.php", track: "the end", timeoutMs: PATIENCE.timeout };
  has((await xdbg.attempt("run_command", launch, PATIENCE)).text, "strrev");
  has((await xdbg.attempt("trace", { calls: "keep" }, PATIENCE)).text, "2000000 calls");
  const ours = megabytes("VmHWM") - idle;
  const name = "Peak memory above idle, with a trace of 2,000,000 calls";
  return [{ name, ours, unit: "MB", limit: "150 MB", ok: ours <= 150 }];
}

export async function measureTracing() {
  return [...await measureTaskCosts(), ...await measureSpeed(), ...await measureMemory()];
}
