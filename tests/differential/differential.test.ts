// A slice of `deno task soak differential`.
import assert from "node:assert/strict";
import { scenarios, TARGETS } from "../support/stack.ts";
import { compareProgram } from "./compare.ts";

const scenario = scenarios();
const PROGRAMS = 3;

for (const [index, target] of TARGETS.entries()) {
  scenario("generated programs run, log and record as they count for themselves", async (s) => {
    for (let seed = 10 * index + 1, tried = 0; tried < PROGRAMS; seed++) {
      const passes = await compareProgram(s, seed).catch((cause) => {
        throw new Error(`program ${seed}: ${cause.message}`, { cause });
      });
      if (passes > 0) tried++;
    }
  }, { only: [target] });
}

scenario("two generators that yield in the middle of one line are kept apart", async (s) => {
  assert.ok(await compareProgram({ ...s, php: 8.4 }, 4942) > 0);
}, { only: TARGETS.slice(-1) });
