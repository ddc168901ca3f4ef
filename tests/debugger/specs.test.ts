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

async function parts(text) {
  const { log, condition } = await parseLogpoint(`a.php:1 ${text}`);
  return [log.expressions, condition];
}

Deno.test("a logpoint's expressions may hold braces and quotes, and its condition may lead or follow", async () => {
  assert.deepEqual(await parts(`a={$o->{"x}"}} b={'{'}`), [['$o->{"x}"}', "'{'"], undefined]);
  assert.deepEqual(await parts("sum={$sum} if $sum < 0"), [["$sum"], "$sum < 0"]);
  assert.deepEqual(await parts("if $sum < 0 sum={$sum}"), [["$sum"], "$sum < 0"]);
  assert.deepEqual(await parts("see if it is {$n}"), [["$n"], undefined]);
  assert.deepEqual(await parts("$sum if $sum"), [["$sum"], "$sum"]);
  assert.deepEqual(await parts("reached if $sum"), [[], "$sum"]);
  assert.deepEqual(await parts(""), [[], undefined]);
});

Deno.test("what follows a logpoint's `if` is a condition when it reads as PHP, and else text", async () => {
  const conditions = [
    "time() < 5",
    "false",
    "PHP_SAPI === 'cli'",
    "App\\Cart::$debug",
    "Status::Paid === current_status()",
    '$sku === "{$prefix}1"',
    "match ($n) { 1 => true, default => false }",
    "$text === 'what if not'",
    "$n >",
  ];
  for (const condition of conditions) {
    assert.deepEqual(await parts(`i={$i} if ${condition}`), [["$i"], condition]);
  }
  assert.deepEqual(await parts("i={$i} if($i)"), [["$i"], "($i)"]);
  assert.deepEqual(await parts("if time() < 5 i={$i}"), [["$i"], "time() < 5"]);
  assert.deepEqual(await parts("see if cached {$i} if $i > 1"), [["$i"], "$i > 1"]);
  for (const text of ["if needed", "if warm and fresh", "if it is there", "if 3 are left"]) {
    assert.deepEqual(await parts(`{$i} retried ${text}`), [["$i"], undefined]);
  }
  assert.deepEqual(await parts("if cached then {$i}"), [["$i"], undefined]);
});
