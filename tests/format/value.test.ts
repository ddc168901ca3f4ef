import assert from "node:assert/strict";
import * as fc from "fast-check";
import { changesBetween, shareWith } from "../../src/php/changes.ts";
import { unusualness } from "../../src/format/outliers.ts";
import { paginate } from "../../src/format/text.ts";
import { formatChanges } from "../../src/format/changes.ts";
import { inline } from "../../src/format/value.ts";

const SEEDED = { seed: 9003, numRuns: 300 };
const string = (bytes) => ({ kind: "string", bytes, size: bytes.length });
const scalar = (text) => ({ kind: "scalar", text: String(text) });
const list = (values, size = values.length) => ({
  kind: "array",
  className: "",
  size,
  entries: values.map((value, index) => ({ name: String(index), value })),
});
const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.integer().map(scalar),
    fc.string({ maxLength: 400, size: "max" }).map(string),
    tie("list"),
    tie("object"),
  ),
  list: fc.array(tie("value"), { maxLength: 6 }).map((values) => list(values)),
  object: fc.array(tie("value"), { maxLength: 6 }).map((values) => ({
    ...list(values),
    kind: "object",
    className: "App\\Thing",
  })),
}));

Deno.test("a value keeps to its budget, and shows a cut whenever it is not whole", () => {
  fc.assert(
    fc.property(anyValue, fc.integer({ min: 40, max: 600 }), (value, budget) => {
      const text = inline(value, budget);
      assert.ok(text.length <= budget + 60, text);
      assert.ok(text === inline(value, 1e7) || /…|array\(\d+\)/.test(text), text);
    }),
    SEEDED,
  );
});

Deno.test("sharing changes nothing but the memory taken", () => {
  fc.assert(
    fc.property(anyValue, anyValue, (a, b) => {
      const [before, after] = [[{ name: "$v", value: a }], [{ name: "$v", value: b }]];
      assert.deepEqual(
        structuredClone(shareWith(before, after, { nodes: 0 })),
        structuredClone(after),
      );
      assert.equal(shareWith(before, structuredClone(before), { nodes: 0 }), before);
    }),
    SEEDED,
  );
});

Deno.test("what only one reading reached is no change, but a new size or order is", () => {
  const changed = (a, b) =>
    formatChanges(changesBetween([{ name: "$v", value: a }], [{ name: "$v", value: b }]), 100);
  const [one, two] = [scalar(1), scalar(2)];
  assert.deepEqual(changed(list([], 2), list([one, two])), []);
  assert.deepEqual(changed(list([], 2), list([], 3)), ["$v: array(2) → array(3)"]);
  assert.deepEqual(
    changed(list([one, two]), { ...list([one, two]), entries: list([one, two]).entries.reverse() }),
    ["$v: [1, 2] → [1 => 2, 0 => 1]"],
  );
  assert.match(
    changed(string(`${"x".repeat(300)}a`), string(`${"x".repeat(300)}b`))[0],
    /"…x+a" \(301 bytes\) → "…x+b"/,
  );
});

Deno.test("a long string is never cut inside a character, nor said to differ where it was not read", () => {
  const read = (size) => ({
    kind: "string",
    bytes: "\xE6\x97\xA5".repeat(400).slice(0, 1024),
    size,
  });
  assert.match(inline(read(1500), 2000), /日…" \(1500 bytes\)$/);
  assert.deepEqual(formatChanges([{ path: "$s", before: read(1500), after: read(1501) }], 200), [
    "$s: (1500 bytes) → (1501 bytes, alike in the first 1024)",
  ]);
});

Deno.test("pages hold all of a text, each within a result", () => {
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.constantFrom("a", "€", "😀", "\n", "ab\n"), fc.nat(5000)), {
        maxLength: 8,
      }),
      (runs) => {
        const text = runs.map(([unit, count]) => unit.repeat(count)).join("");
        const pages = paginate(text);
        assert.equal(pages.join(""), text);
        assert.ok(
          pages.every((page) =>
            page.isWellFormed() && new TextEncoder().encode(page).length < 7500
          ),
        );
      },
    ),
    SEEDED,
  );
});

Deno.test("a row stands out by its type, its sign, its size or a jump", () => {
  for (
    const [usual, odd] of [
      [(i) => i % 9, "null"],
      [(i) => 5 + i % 9, -3],
      [(i) => 5 + i % 9, 900],
      [(i) => `"S${i}"`, '" S1"'],
      [(i) => i * 10, 1375],
    ]
  ) {
    const scores = unusualness(
      Array.from({ length: 300 }, (_, i) => [String(i === 137 ? odd : usual(i))]),
    );
    assert.ok(
      scores[137] > 0 && scores.filter((score) => score >= scores[137]).length <= 2,
      String(odd),
    );
  }
});
