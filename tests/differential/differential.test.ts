// A slice of `deno task soak differential`.
import assert from "node:assert/strict";
import { scenarios } from "../support/stack.ts";
import { compareProgram } from "./compare.ts";

const scenario = scenarios();

for (const seed of [1, 4, 8, 12]) {
  scenario(
    `generated program ${seed} runs, logs and records as it counts for itself`,
    async (s) => {
      assert.ok(await compareProgram(s, seed) > 0, "the program was too long to try");
    },
  );
}
