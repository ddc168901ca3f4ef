import assert from "node:assert/strict";
import { drive } from "./driven.ts";

const LOOP = `<?php
for ($i = 1; $i <= 100; $i++) {
    $x = $i;
    $y = 1; $z = 2;
}
try { throw new UnexpectedValueException("no"); } catch (Exception $e) { $z = 0; }
`;
const at = (line, more = {}) => ({ target: { kind: "line", file: "main.php", line }, ...more });

Deno.test("a hit count that the engine counts down gives the right pass and total", async () => {
  const breakpoints = [at(3, { hitCount: { operator: "%", count: 40 } })];
  await using php = await drive(LOOP, { breakpoints });
  assert.deepEqual(await php.allStops(), ["breakpoint at 3, hit 40", "breakpoint at 3, hit 80"]);
  assert.equal(php.stats(0).hits, 100);
});

Deno.test("only passes with a true condition are hits", async () => {
  await using php = await drive(LOOP, { breakpoints: [":3 if $i % 50 === 0", ":4 if $i < 0"] });
  assert.deepEqual(await php.allStops(), ["breakpoint at 3, hit 1", "breakpoint at 3, hit 2"]);
  const { hits, wasReached } = php.stats(1);
  assert.deepEqual({ hits, wasReached }, { hits: 0, wasReached: true });
});

Deno.test("two breakpoints on one line each keep their own condition", async () => {
  await using php = await drive(LOOP, { breakpoints: [":3 if $i === 5", ":3 if $i > 98"] });
  assert.equal((await php.allStops()).length, 3);
  assert.deepEqual([php.stats(0).hits, php.stats(1).hits], [1, 2]);
});

Deno.test("a line of two statements is hit once a pass", async () => {
  await using php = await drive(LOOP, { breakpoints: [":4"] });
  assert.equal((await php.allStops()).length, 100);
});

Deno.test("a step that lands on a breakpoint's line is a hit of it", async () => {
  await using php = await drive(LOOP, { breakpoints: [":3", ":4"] });
  await php.go();
  assert.equal(await php.go({ motion: "step_over" }), "breakpoint at 4, hit 1");
});

Deno.test("a condition that throws stops once, and counts as false after that", async () => {
  await using php = await drive(LOOP, { breakpoints: [":3 if intdiv(1, 0)"] });
  assert.deepEqual(await php.allStops(), ["breakpoint at 3, hit 0"]);
  assert.match(php.stats(0).conditionError, /Division by zero/);
});

Deno.test("an exception matches its parents and interfaces in any letter case, and no other", async () => {
  const names = ["runtimeexception", "Throwable", "LogicException"];
  const breakpoints = names.map((className) => ({ target: { kind: "exception", className } }));
  await using php = await drive(LOOP, { breakpoints });
  await php.allStops();
  assert.deepEqual(names.map((_, index) => php.stats(index).hits), [1, 1, 0]);
});
