import assert from "node:assert/strict";
import { drive } from "./driven.ts";

const SCRIPT = `<?php
function twice($n) {
    $m = $n * 2;
    return $m;
}
$a = twice(1);
$b = twice(2);
xdebug_break();
echo $a + $b;
`;

Deno.test("an observer sees its halts, and the agent sees none of them", async () => {
  const lines = [];
  const observer = {
    bindings: () => [{ type: "call", name: "twice" }],
    onHalt: (halt) => void lines.push(halt.place.line),
  };
  await using php = await drive(SCRIPT, { observers: [observer] });
  assert.equal(await php.go(), "xdebug_break at 9");
  assert.deepEqual(lines, [3, 3, 9]);
  assert.equal(await php.go(), "ended");
});

Deno.test("a halt inside a call does not lose the step over that call", async () => {
  const observer = { bindings: () => [{ type: "call", name: "twice" }] };
  await using php = await drive(SCRIPT, { breakpoints: [":6"], observers: [observer] });
  await php.go();
  assert.equal(await php.go({ motion: "step_over" }), "step at 7");
});

Deno.test("the finest motion that anybody needs is taken", async () => {
  const lines = [];
  const observer = {
    motion: () => "step_into",
    onHalt: (halt) => void lines.push(halt.place.line),
  };
  await using php = await drive(SCRIPT, { breakpoints: [":6"], observers: [observer] });
  await php.go();
  assert.equal(await php.go({ motion: "step_over" }), "step at 7");
  assert.deepEqual(lines, [6, 3, 4, 7]);
});

Deno.test("a step that a breakpoint interrupted causes no stop later on", async () => {
  await using php = await drive(SCRIPT, { breakpoints: [":6", ":3 if $n === 1"] });
  await php.go();
  assert.equal(await php.go({ motion: "step_over" }), "breakpoint at 3, hit 1");
  assert.equal(await php.go(), "xdebug_break at 9");
});

Deno.test("observers hear of each resume, of each step's start, and of the stop", async () => {
  const heard = [];
  const observer = {
    onResume: () => heard.push("resume"),
    onStep: (halt) => void heard.push(`step ${halt.place.line}`),
    onStop: (halt) => void heard.push(`stop ${halt.place.line}`),
  };
  await using php = await drive(SCRIPT, { breakpoints: [":6"], observers: [observer] });
  await php.go();
  await php.go({ motion: "step_into", count: 3 });
  assert.deepEqual(heard, ["resume", "stop 6", "resume", "step 6", "step 3", "step 4", "stop 7"]);
});
