// A slice of `deno task soak`, which alone judges speed and memory.
import assert from "node:assert/strict";
import { soakFaults } from "./faults.ts";
import { soakParsers } from "./fuzz.ts";
import { soakKills } from "./kills.ts";
import { soakRuns } from "./runs.ts";

const seed = 1;

function assertClean({ violations }) {
  assert.ok(violations.length === 0, violations.join("\n"));
}

Deno.test("runs beside health checks stop only in our own script, and leave nothing open", async () => {
  assertClean(await soakRuns({ runs: 40, judgesMemory: false }));
});

Deno.test("after each kind of fault the state is true, and the next run works", async () => {
  assertClean(await soakFaults({ seed, rounds: 18, target: "local", graceMs: Infinity }));
});

Deno.test("killing the client or xdbg during a pause frees PHP and the port", async () => {
  assertClean(await soakKills({ kills: 3 }));
});

Deno.test("the parsers answer damaged and very long input with a value or a clear error", async () => {
  assertClean(await soakParsers({ seed, short: 500, long: 25, hangMs: 20_000 }));
});
