import { sleep } from "../../src/deadline.ts";
import { connect } from "../support/client.ts";
import { output } from "../support/stack.ts";
import { REPOSITORY, XDBG } from "../support/xdbg.ts";
import { medians, timesFloor } from "./measure.ts";

/** Start-up and idle memory, beside an SDK server with no tools that is bundled the same way. */
export async function measureStart() {
  const bundle = await Deno.makeTempFile({ suffix: ".js" });
  await output([
    Deno.execPath(),
    "bundle",
    "--quiet",
    "--minify",
    "--output",
    bundle,
    "tests/bench/empty-server.ts",
  ], { cwd: REPOSITORY });
  const commands = [XDBG, [...XDBG.slice(0, -1), bundle]];
  const startTime = (command) => async () => {
    const start = performance.now();
    await using _server = await connect([], { command });
    return performance.now() - start;
  };
  // As a client leaves it: with the tools listed.
  const idleMegabytes = (command) => async () => {
    await using server = await connect([], { command });
    if (command === XDBG) await server.client.listTools();
    await sleep(300);
    return Number(await output(["ps", "-o", "rss=", "-p", `${server.pid}`])) / 1024;
  };
  const times = await medians({ warmUp: 3, rounds: 31 }, ...commands.map(startTime));
  const memory = await medians({ warmUp: 0, rounds: 7 }, ...commands.map(idleMegabytes));
  await Deno.remove(bundle);
  return [
    timesFloor("Start until initialize is answered", ...times, 1.25),
    timesFloor("Idle memory", ...memory, 1.25, "MB"),
  ];
}
