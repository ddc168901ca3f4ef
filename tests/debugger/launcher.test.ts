import assert from "node:assert/strict";
import { Debugger } from "../../src/debugger/debugger.ts";
import { Log } from "../../src/host/log.ts";
import { Layout } from "../project/layout.ts";
import { freePort } from "../support/network.ts";

Deno.test("a launch that is cancelled while it is prepared starts nothing", async () => {
  using layout = new Layout({ "main.php": "<?php\necho 1;\n" });
  const workspace = layout.open(["--container-exec", "", "--dbg-port", `${freePort()}`]);
  const xdbg = new Debugger({ workspace, log: new Log({ level: "error", mask: String }) });
  const cancelling = new AbortController();
  const trigger = {
    kind: "command",
    // The launcher reads the command only once it has begun to prepare the run.
    get command() {
      cancelling.abort();
      return "php main.php";
    },
  };
  try {
    await assert.rejects(
      xdbg.launch({ trigger }, { timeoutMs: 30_000, signal: cancelling.signal }),
      /cancelled, and nothing was started/,
    );
    assert.deepEqual(xdbg.runs(), []);
  } finally {
    await xdbg.close();
  }
});
