// A slice of `deno task soak differential`.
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
