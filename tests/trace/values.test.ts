import assert from "node:assert/strict";
import * as fc from "fast-check";
import { toBytes } from "../../src/bytes.ts";
import { parseAssignmentRow } from "../../src/trace/reader/rows.ts";
import { escapeAsTraced, isCutValue, parseTracedValue } from "../../src/trace/reader/values.ts";
import { Needle } from "../../src/trace/track/needle.ts";

const SEEDED = { seed: 1, numRuns: 300 };
const bytes = fc.uint8Array({ maxLength: 40 }).map((codes) => String.fromCharCode(...codes));

Deno.test("any string is read back as it was traced, also as a key", () =>
  fc.assert(
    fc.property(bytes, bytes, (key, text) => {
      const { entries } = parseTracedValue(
        `['${escapeAsTraced(key)}' => '${escapeAsTraced(text)}']`,
      );
      assert.deepEqual(entries, [{
        name: key,
        value: { kind: "string", bytes: text, size: text.length },
      }]);
    }),
    SEEDED,
  ));

Deno.test("a value that ends early is never taken for whole", () => {
  const whole =
    "['a' => class App\\Cart { public $lines = [0 => 1.5]; private ?int $id = NULL }, 3 => 'x']";
  assert.equal(isCutValue(parseTracedValue(whole)), false);
  for (let length = 1; length < whole.length; length++) {
    assert.ok(isCutValue(parseTracedValue(whole.slice(0, length))), whole.slice(0, length));
  }
});

Deno.test("an assignment is split at its own operator", () => {
  const parse = (text) => {
    const { target, operator, traced } = parseAssignmentRow(`2\t\tA\t\t\t\t\t\t/a.php\t3\t${text}`);
    return [target, operator, traced];
  };
  assert.deepEqual(parse("$a['x = y'] .= 'b = c'"), ["$a['x = y']", ".=", "'b = c'"]);
  assert.deepEqual(parse("++$p$this->n"), ["$p->n", "++", ""]);
  assert.deepEqual(parse("self::s = 1"), ["self::$s", "=", "1"]);
});

Deno.test("a tracked text is found in any escaping, and not inside a longer number", async () => {
  const isIn = async (text, other) => (await Needle.spelled(text)).isIn(toBytes(other));
  const text = `Zoë's "a/b" & co`;
  const spellings = [
    "Zo&euml;&#039;s &quot;a/b&quot; &amp; co",
    String.raw`Zo\u00eb's \"a\/b\" & co`,
    encodeURIComponent(text),
    new URLSearchParams({ text }).toString(),
  ];
  for (const spelling of spellings) assert.ok(await isIn(text, spelling), spelling);
  assert.ok(await isIn("17.10", "17.1"));
  assert.equal(await isIn("0,00 EUR", "10,00 EUR"), false);
  assert.equal(await isIn("17", "170 or 17.5"), false);
});

Deno.test("a float in full is found by the 14 digits that PHP prints", () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: -1e7, max: 1e7 }),
      fc.constantFrom(1.08, 1.19, 100, 1 / 3, 0.07),
      async (cents, rate) => {
        const float = cents / 100 * rate;
        const printed = Number(float.toPrecision(14));
        const find = async (number) =>
          (await Needle.spelled(String(number))).findTraced(`['total' => ${float}]`);
        assert.equal((await find(printed))?.leaf.text, String(float));
        assert.equal(await find(Number((float + 0.001).toPrecision(14))), undefined);
      },
    ),
    { ...SEEDED, examples: [[1999, 100], [24000, 1.08], [300, 1 / 3], [0, 100]] },
  ));

Deno.test("a float's last digits count in an output, and where the user gave them", async () => {
  assert.equal((await Needle.spelled("0.3")).isIn("0.30000000000000004"), false);
  assert.equal((await Needle.spelled("0.30000000000000004")).findTraced("0.3"), undefined);
  assert.equal((await Needle.spelled("0.3")).findTraced("0.30000000000001"), undefined);
});
