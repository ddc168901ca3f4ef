import assert from "node:assert/strict";
import { Debugger } from "../../src/debugger/debugger.ts";
import { Log } from "../../src/host/log.ts";
import { Layout } from "../project/layout.ts";
import { freePort } from "../support/network.ts";

const WAIT = { timeoutMs: 30_000 };
const SCRIPT = `<?php
function half($n) {
    $half = $n / 2;
    return $half;
}
half(8);
echo $missing;
try { throw new DomainException("handled"); } catch (Exception $e) { half(2); }
echo "paused here";
throw new LogicException("the end");
`;

Deno.test("all collectors work in one run beside a breakpoint, and report plain data before its end", async () => {
  using layout = new Layout({ "main.php": SCRIPT });
  const workspace = layout.open(["--container-exec", "", "--dbg-port", `${freePort()}`]);
  const xdbg = new Debugger({ workspace, log: new Log({ level: "error", mask: String }) });
  try {
    const first = await xdbg.launch({
      trigger: { kind: "command", command: "php -d error_reporting=-1 main.php" },
      breakpoints: ["main.php:9"],
      log: ["main.php:4 {$half}"],
      record: "half",
      profile: { kind: "coverage" },
    }, WAIT);
    const early = xdbg.currentRun().reports;
    assert.equal(first.stop.place.line, 9);
    assert.deepEqual(early.log.lines.map(({ cells }) => cells[0].value.text), ["4", "1"]);
    assert.deepEqual(early.steps.recording.steps.map(({ place }) => place.line), [3, 4, 3, 4]);
    assert.deepEqual(early.warnings.map(({ place }) => place.line), [7]);
    assert.deepEqual(early.throws.records.map(({ thrown }) => thrown.message), ["handled"]);

    const last = await xdbg.control.resume({ motion: "run" }, WAIT);
    assert.equal(last.run.reports.throws.postMortem.cause.thrown.message, "the end");
    assert.equal(last.run.reports.profile.profile.files.length, 1);
    assert.equal(early.throws.records.length, 1);
    // A function, a promise or a socket anywhere in an event would make this throw.
    for (const data of [first, early, last]) assert.ok(structuredClone(data));
  } finally {
    await xdbg.close();
  }
});
