import assert from "node:assert/strict";
import { connect, ON_DEMAND, Project, SUPERVISE } from "./harness.ts";

Deno.test("with Xdebug's variables set, each new server dials the debugger", async () => {
  using project = new Project();
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const dialled = async () => {
    using connection = await listener.accept();
    let init = "";
    for await (const chunk of connection.readable.values({ preventCancel: true })) {
      init += new TextDecoder().decode(chunk);
      if (init.includes("</init>")) break;
    }
    return Number(init.match(/appid="(\d+)"/)[1]);
  };
  const first = dialled();
  await using session = await connect(project, [...SUPERVISE, ...ON_DEMAND], {
    XDEBUG_MODE: "debug",
    XDEBUG_SESSION: "1",
    XDEBUG_CONFIG: `client_host=127.0.0.1 client_port=${listener.addr.port}`,
  });
  assert.equal(await first, (await session.call("echo")).pid);
  const [second] = await Promise.all([dialled(), session.restart()]);
  assert.notEqual(second, await first);
  assert.equal(second, (await session.call("echo")).pid);
});
