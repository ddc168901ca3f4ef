import assert from "node:assert/strict";
import { connect as connectDebugger, has } from "../support/client.ts";
import { freePort } from "../support/network.ts";
import { connect, ON_DEMAND, Project, SUPERVISE } from "./harness.ts";

Deno.test("the supervised server is debugged with listen, as the docs say", async () => {
  using project = new Project();
  const port = freePort();
  const patient = ["--grace", "3600", "--start-timeout", "0"];
  await using session = await connect(project, [...SUPERVISE, ...ON_DEMAND, ...patient], {
    XDEBUG_MODE: "debug",
    XDEBUG_SESSION: "1",
    XDEBUG_CONFIG: `client_host=127.0.0.1 client_port=${port}`,
  });
  await using xdbg = await connectDebugger([
    "--local-root",
    project.root,
    "--container-exec",
    "",
    "--dbg-port",
    `${port}`,
  ]);
  await xdbg.call("set_breakpoint", { file: "bin/debug-mcp", match: "switch ($tool)" });
  await xdbg.call("listen", { background: true });
  await session.restart();
  const answer = session.call("echo", "hello");
  has(await xdbg.call("wait"), "break at", '"hello"');
  const pid = Number(await xdbg.call("eval", { expression: "getmypid()" }));
  has(await xdbg.call("detach"), "detached");
  assert.equal((await answer).pid, pid);
});
