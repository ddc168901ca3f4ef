import { connect, Project, SUPERVISE } from "../supervise/harness.ts";
import { median } from "./measure.ts";

interface Measurement {
  name: string;
  ours: number;
  floor?: number;
  unit: string;
  limit: string;
  ok: boolean;
}

const PHP_ALONE = ["php", "bin/debug-mcp"];
const WARM_UP_CALLS = 300;
const CALLS = 2000;
const RESTARTS = 21;

/** What `xdbg supervise` costs, beside the same PHP server with nothing in between. */
export async function measureSupervise(): Promise<Measurement[]> {
  using project = new Project();
  const call = await measureCalls(project);
  const restart = await measureRestarts(project);
  return [
    {
      name: "supervise: a call",
      ...call,
      unit: "ms",
      limit: "floor + 1 ms",
      ok: call.ours - call.floor <= 1,
    },
    {
      name: "supervise: a call across a restart",
      ours: restart,
      floor: await measureColdStarts(project),
      unit: "ms",
      limit: "200 ms",
      ok: restart <= 200,
    },
  ];
}

/** The two take turns, so that both meet the same load on the machine. */
async function measureCalls(project: Project): Promise<{ ours: number; floor: number }> {
  await using supervised = await connect(project, [...SUPERVISE, "--restart-every", "0"]);
  await using direct = await connect(project, PHP_ALONE);
  const ours = [];
  const floor = [];
  for (let index = 0; index < WARM_UP_CALLS + CALLS; index++) {
    ours.push((await timeCall(supervised)).ms);
    floor.push((await timeCall(direct)).ms);
  }
  return { ours: median(ours.slice(WARM_UP_CALLS)), floor: median(floor.slice(WARM_UP_CALLS)) };
}

/** Calls follow each other without a pause, so a new server's first has waited out the restart. */
async function measureRestarts(project: Project): Promise<number> {
  await using session = await connect(project, [...SUPERVISE, "--restart-every", "0.1"]);
  const delays = [];
  let previous = await timeCall(session);
  for (const deadline = Date.now() + 60_000; delays.length < RESTARTS;) {
    if (Date.now() > deadline) throw new Error(`Too few restarts:\n${session.log}`);
    const next = await timeCall(session);
    if (next.pid !== previous.pid) delays.push(next.ms);
    previous = next;
  }
  return median(delays);
}

/** No restart can beat starting PHP, the handshake and one call. */
async function measureColdStarts(project: Project): Promise<number> {
  const times = [];
  for (let index = 0; index < RESTARTS; index++) {
    const start = performance.now();
    await using session = await connect(project, PHP_ALONE);
    await session.call("echo");
    times.push(performance.now() - start);
  }
  return median(times);
}

async function timeCall(session): Promise<{ ms: number; pid: number }> {
  const start = performance.now();
  const { pid } = await session.call("echo", "hello");
  return { ms: performance.now() - start, pid };
}
