import { Engine } from "../../src/dbgp/engine.ts";
import { locate } from "../../src/debugger/breakpoints/site.ts";
import { parseBreakpoint } from "../../src/debugger/breakpoints/spec.ts";
import { BreakpointStore, RunBreakpoints } from "../../src/debugger/breakpoints/store.ts";
import { EventQueue } from "../../src/debugger/events.ts";
import { Session } from "../../src/debugger/session/session.ts";
import { Codebase } from "../../src/project/codebase.ts";
import { Layout } from "../project/layout.ts";

/**
 * One session's driver and matcher on a real `php`, with no run, port or tool above them.
 * A breakpoint is a spec, or text that follows the script's name.
 */
export async function drive(script, { breakpoints = [], observers = [] }) {
  const layout = new Layout({ "main.php": script });
  const codebase = new Codebase(await layout.open(["--container-exec", ""]).project());
  const store = new BreakpointStore();
  for (const given of breakpoints) {
    const spec = typeof given === "string" ? parseBreakpoint(`main.php${given}`) : given;
    store.add(spec, await locate(spec.target, codebase));
  }
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const php = new Deno.Command("php", {
    args: [layout.path("main.php")],
    env: {
      XDEBUG_MODE: "debug",
      XDEBUG_SESSION: "1",
      XDEBUG_CONFIG: `client_host=127.0.0.1 client_port=${listener.addr.port}`,
    },
    stdout: "null",
    stderr: "null",
  }).spawn();
  const events = new EventQueue();
  const run = { breakpoints: new RunBreakpoints(store, {}), hasStepped: false };
  const session = new Session({
    ...{ id: 1, runNumber: 1, run, codebase, events, watches: new Set(), mayEvaluate: true },
    engine: await Engine.greet(await listener.accept()),
    observersFor: () => observers,
  });

  async function go(order = { motion: "run" }) {
    if (session.state.kind === "attaching") session.attach(order, () => {});
    else session.resume(order);
    await events.until(() => session.state.kind !== "running" || undefined, { timeoutMs: 30_000 });
    if (session.state.kind !== "paused") return session.state.kind;
    const { reason, place } = session.state.stop;
    return `${reason.kind} at ${place.line}${reason.hits ? `, hit ${reason.hits[0].hit}` : ""}`;
  }

  return {
    go,
    stats: (index) => run.breakpoints.stats(store.all()[index]),
    async allStops() {
      const stops = [];
      for (let stop; stops.length < 500 && (stop = await go()) !== "ended";) stops.push(stop);
      return stops;
    },
    async [Symbol.asyncDispose]() {
      await session.end({ kind: "detached" });
      await php.status;
      layout[Symbol.dispose]();
    },
  };
}
