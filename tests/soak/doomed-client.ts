// An MCP client to be killed: it makes the calls that it is given, and prints xdbg's pid and each result.
import { connect } from "../support/client.ts";

const { args, cwd, calls } = JSON.parse(Deno.args[0]);
const xdbg = await connect(args, { cwd });
for (const [name, given] of calls) {
  console.log(JSON.stringify({ pid: xdbg.pid, text: await xdbg.call(name, given) }));
}
setTimeout(() => Deno.exit(1), 60_000);
await xdbg.closed;
Deno.exit(0);
