import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { eventually, isFree } from "../support/network.ts";
import { startStack } from "../support/stack.ts";
import { IN_WSL, startRelay, WINDOWS } from "./relay.ts";

const breakpoints = ["page.php:3"];
let stack;
Deno.test.beforeAll(async () => {
  stack = await startStack("local", { ini: `xdebug.client_host=${WINDOWS}` });
  await stack.write({ "page.php": "<?php\n$a = 1;\necho 'done';\n" });
});
Deno.test.afterAll(() => stack[Symbol.asyncDispose]());

const connect = () => stack.connect(["--dbg-host", "127.0.0.1"], { env: IN_WSL });

Deno.test("under WSL2 the port is forwarded before PHP starts, kept a while, and given back", async () => {
  await using xdbg = await connect();
  await using relay = startRelay(xdbg.pid);
  const isGivenBack = () => !relay.forwards(stack.dbgPort) && isFree(stack.dbgPort, "127.0.0.1");
  for (let round = 0; round < 3; round++) {
    has(await xdbg.call("request", { url: stack.url("page.php"), breakpoints }), "break at");
    has(await xdbg.call("run"), "done");
    assert.ok(!isFree(stack.dbgPort, "127.0.0.1"));
  }
  await xdbg.call("detach");
  assert.ok(isFree(stack.dbgPort, "127.0.0.1"));

  const first = await xdbg.call("run_command", {
    command: "php page.php; php page.php",
    breakpoints,
  });
  has(first, "break at");
  lacks(first, "client_host");
  await eventually(isGivenBack, "the IDE can have the port during a long pause");
  has(await xdbg.call("run"), "break at page.php:3");
  has(await xdbg.call("run"), "donedone");

  // The port is still being kept, which must not pass for a background listen.
  has(await xdbg.call("doctor", { url: stack.url("page.php") }), "for commands and for requests");
});

Deno.test("an IDE on Windows is named by the doctor, and commands go round it", async () => {
  await using xdbg = await connect();
  await using _relay = startRelay(xdbg.pid);
  const ide = Deno.listen({ hostname: WINDOWS, port: stack.dbgPort });
  const serving = (async () => {
    for await (const conn of ide) conn.close();
  })();
  try {
    has(await xdbg.call("run_command", { command: "php page.php", breakpoints }), "break at");
    await xdbg.call("run");
    has(await xdbg.call("doctor"), "another program answers there", "IDE on Windows");
  } finally {
    ide.close();
    await serving;
  }
});
