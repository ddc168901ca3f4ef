import assert from "node:assert/strict";
import { parseBreakpoint, parseLogpoint } from "../../src/debugger/breakpoints/spec.ts";

Deno.test("a breakpoint string is a place or a function, and a condition", () => {
  const line = (file, number) => ({ kind: "line", file, line: number });
  assert.deepEqual(parseBreakpoint("C:\\my shop\\a.php:42"), {
    target: line("C:\\my shop\\a.php", 42),
  });
  assert.deepEqual(parseBreakpoint(" a.php:4 if $a ? 1 :2 "), {
    target: line("a.php", 4),
    condition: "$a ? 1 :2",
  });
  assert.deepEqual(parseBreakpoint("Cart::total if $a ?:1"), {
    target: { kind: "function", name: "Cart::total", onReturn: false },
    condition: "$a ?:1",
  });
  assert.throws(() => parseBreakpoint("a.php:4 sum={$sum}"), /use log/);
});

Deno.test("a logpoint's expressions may hold braces and quotes, and its condition may lead or follow", () => {
  const parts = (text) => {
    const { log, condition } = parseLogpoint(`a.php:1 ${text}`);
    return [log.expressions, condition];
  };
  assert.deepEqual(parts(`a={$o->{"x}"}} b={'{'}`), [['$o->{"x}"}', "'{'"], undefined]);
  assert.deepEqual(parts("sum={$sum} if $sum < 0"), [["$sum"], "$sum < 0"]);
  assert.deepEqual(parts("if $sum < 0 sum={$sum}"), [["$sum"], "$sum < 0"]);
  assert.deepEqual(parts("see if it is {$n}"), [["$n"], undefined]);
  assert.deepEqual(parts("$sum if $sum"), [["$sum"], "$sum"]);
  assert.deepEqual(parts("reached if $sum"), [[], "$sum"]);
  assert.deepEqual(parts(""), [[], undefined]);
});
