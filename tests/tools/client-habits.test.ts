// What real clients and their models send, as `deno task clients` finds it.
import assert from "node:assert/strict";
import { parseArguments, schemaOf } from "../../src/tools/arguments.ts";
import { CallOrder } from "../../src/tools/call-order.ts";
import { TOOLS } from "../../src/tools/catalog.ts";
import { connect, has, lacks } from "../support/client.ts";
import { eventually } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";
import { EVERY_TOOL } from "../support/xdbg.ts";

const scenario = scenarios({}, ["local"]);
const toolNamed = (name) => TOOLS.find((tool) => tool.name === name);
const SUM = "<?php\n$sum = 1;\nusleep(100000); // slow\n$sum = 2;\necho $sum; // last\n";
const EMPTY = { string: "", integer: 0, boolean: false, array: [], object: {} };

/** `args`, with every other argument of the tool filled in as a model with a strict schema does. */
function padded(name, args = {}) {
  const empties = Object.entries(schemaOf(toolNamed(name)).properties)
    .map(([key, { type, anyOf }]) => [key, EMPTY[type ?? anyOf.at(-1).type]]);
  return { ...Object.fromEntries(empties), wait_for_previous: true, ...args };
}

scenario("empty optional arguments are as good as none", async ({ write, call, url }) => {
  await write({ "sum.php": SUM });
  const full = (name, args = {}) => call(name, padded(name, args));
  has(await full("set_breakpoint", { file: "sum.php", line: 3 }), "sum.php:3");
  has(await full("run_command", { command: "php sum.php" }), "break at sum.php:3");
  for (const name of ["status", "stack", "context", "source", "watch", "breakpoint_list"]) {
    assert.equal(await full(name), await call(name), name);
  }
  assert.equal(await full("eval", { expression: "$sum + 1" }), "2");
  has(await full("property_get", { name: "$sum" }), "1");
  has(await full("step_over"), "sum.php:4");
  has(await full("step_into"), "sum.php:5");
  has(await full("run"), "script finished");
  assert.equal(await full("output"), await call("output"));
  for (const name of ["request", "request_from_files"]) {
    has(await full(name, { url: url("sum.php") }), "break at sum.php:3");
  }
  has(await full("rerun"), "break at sum.php:3");
});

Deno.test("no tool refuses an empty optional argument, of whatever type", () => {
  for (const tool of TOOLS) {
    const { properties, required = [] } = schemaOf(tool);
    const base = Object.fromEntries(required.map((name) => [name, "1"]));
    for (const name of Object.keys(properties).filter((one) => !required.includes(one))) {
      for (const empty of Object.values(EMPTY)) {
        parseArguments(tool, { ...base, [name]: empty }, {});
      }
    }
  }
});

Deno.test("an empty value that means something keeps its meaning", () => {
  const parsed = (name, args, forbidden = {}) => parseArguments(toolNamed(name), args, forbidden);
  assert.deepEqual(parsed("rerun", { breakpoints: [], record: [], log: "" }), {
    breakpoints: [],
    record: "",
  });
  assert.equal(parsed("breakpoint_update", { id: 1, condition: "" }).condition, "");
  assert.equal(parsed("breakpoint_update", { id: 1, enabled: false }).enabled, false);
  assert.equal(parsed("request", { url: "u", body: {} }).body, "{}");
  assert.equal(parsed("request", { url: "u", body: { a: null } }).body, '{"a":null}');
  assert.equal(parsed("property_set", { name: "$a", value: 0 }).value, "0");
  assert.deepEqual(parsed("request", { url: "u", headers: { A: null, B: "" } }).headers, { B: "" });
  assert.deepEqual(parsed("step_over", { until: "" }, { until: "no" }), {});
  assert.throws(() => parsed("run_command", { command: "" }), /must not be empty/);
});

scenario("calls that are sent together are served in order", async ({ write, call, url, at }) => {
  await write({ "sum.php": SUM });
  const breakpoints = [at("sum.php", "slow")];
  const [first, second, step, context, end] = await Promise.all([
    call("run_command", { command: "php sum.php", breakpoints }),
    call("request", { url: url("sum.php"), breakpoints }),
    call("step_over", { count: 2 }),
    call("context"),
    call("run"),
  ]);
  has(first, "break at sum.php:3");
  has(second, "break at sum.php:3");
  has(step, "sum.php:5");
  has(context, "$sum = 2");
  has(end, "HTTP 200");
});

scenario("status, pause and stop pass a call that waits", async ({ write, call, attempt }) => {
  await write({ "loop.php": "<?php\nfor ($i = 0; $i < 60000; $i++) {\n    usleep(1000);\n}\n" });
  const launch = call("run_command", { command: "php loop.php", timeoutMs: 60_000 });
  await eventually(async () => /state: running/.test(await call("status")));
  await call("stop");
  await launch;
  const waiting = attempt("listen", { timeoutMs: 60_000 });
  await eventually(async () => /state: listening/.test(await call("status")));
  lacks((await attempt("pause", { timeoutMs: 100 })).text, "an earlier");
  await call("stop");
  await waiting;
});

Deno.test("a call that is cancelled while it waits does nothing, and holds up no other", async () => {
  const order = new CallOrder();
  const done = [];
  const gate = Promise.withResolvers();
  const take = (name, signal?) => order.take(name, signal, async () => await done.push(name));
  const first = order.take("wait", undefined, () => gate.promise);
  await assert.rejects(take("eval", AbortSignal.abort()), /cancelled/);
  const last = take("context");
  await take("status");
  gate.resolve();
  await Promise.all([first, last]);
  assert.deepEqual(done, ["status", "context"]);
});

Deno.test("only tools that run no PHP of the agent's are marked harmless", async () => {
  const harmless = async (flags) => {
    await using xdbg = await connect([...EVERY_TOOL, ...flags]);
    const { tools } = await xdbg.client.listTools();
    lacks(JSON.stringify(tools), '"type":[', '"additionalProperties":{}');
    return tools.filter(({ annotations }) => annotations.openWorldHint === false)
      .map(({ name }) => name).sort();
  };
  const always = ["breakpoint_clear", "breakpoint_remove", "detach", "pause", "run"];
  assert.deepEqual(await harmless([]), always);
  const withoutPhp = await harmless(["--no-eval"]);
  for (const name of ["set_breakpoint", "step_over", "watch"]) assert.ok(withoutPhp.includes(name));
  for (const name of ["request", "trace"]) assert.ok(!withoutPhp.includes(name));
  assert.ok((await harmless(["--read-only"])).includes("trace"));
});
