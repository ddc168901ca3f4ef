import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Column } from "../../src/trace/reader/column.ts";

const LENGTH = 50_000;

Deno.test("the next flagged number is found across pages, and only within the range", () => {
  const marked = [0, 16_383, 16_384, 40_000, LENGTH - 1];
  const column = new Column();
  for (let index = 0; index < LENGTH; index++) column.push(marked.includes(index) ? 2 : index % 2);
  const position = fc.oneof(fc.nat(LENGTH), fc.constantFrom(...marked, 16_385, LENGTH));
  fc.assert(
    fc.property(position, position, (from, to) => {
      const expected = marked.find((index) => from <= index && index < to) ?? to;
      assert.equal(column.nextFlagged(Uint8Array.of(0, 0, 1), from, to), expected);
    }),
    { seed: 1, numRuns: 300 },
  );
});
