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

for (
  const [name, seed, php] of [
    ["two generators that yield in the middle of one line are kept apart", 4942, 8.4],
    ["a new generator is not taken for one that waits on its first line", 9695, 8.2],
    ["a catch on its try's line is seen after many throws there", 11323, 8.4],
    ["a call that opens with a loop is not taken for the last call's next turn", 11607, 8.4],
  ]
) {
  scenario(name, async (s) => {
    assert.ok(await compareProgram({ ...s, php }, seed) > 0);
  }, { only: TARGETS.slice(-1) });
}
