/** The events that a project listener kept from reaching the later ones. */

import type { HookFiring } from "../answers/hook.ts";
import type { Trace } from "../reader/trace.ts";
import { callsMatching, hookThatCalled } from "./hook-names.ts";
import { hook } from "./hook.ts";

/** Each event's firings and listeners are searched for in the whole trace. */
const MAX_EVENTS = 3;
const MAX_LISTENERS_READ = 5000;

export async function stoppedEvents(trace: Trace): Promise<HookFiring[]> {
  const stopped: HookFiring[] = [];
  const routine = new Set(
    trace.frameworks.dispatchers.flatMap(({ stoppedByRoutine = [] }) => stoppedByRoutine),
  );
  const suspected = suspectedEvents(trace).difference(routine);
  for (const name of suspected.values().take(MAX_EVENTS)) {
    const { firings } = await hook(trace, { name });
    stopped.push(...firings.filter(({ callbacks }) => {
      const last = callbacks.at(-1);
      return last?.call.home?.isProject &&
        (last.stop === "returned false" || last.stop === "stopped propagation");
    }));
  }
  stopped.push(...await stoppedMiddleware(trace));
  return stopped.sort((a, b) => a.call.number - b.call.number);
}

/** A framework's middleware that threw, before the project's own could set up what it needed. */
async function stoppedMiddleware(trace: Trace): Promise<HookFiring[]> {
  const stacks = trace.frameworks.dispatchers.filter(({ kind }) => kind === "middleware");
  const mayHaveStopped = trace.throwMarks.length > 0 &&
    stacks.some(({ fires }) => !callsMatching(trace, fires).next().done);
  const { firings = [] } = mayHaveStopped ? await hook(trace, { name: "middleware" }) : {};
  const vendorOf = (name: string): string => name.replace(/\\.*/, "");
  return firings.flatMap((firing) => {
    const last = firing.callbacks.at(-1);
    if (last?.stop !== "threw" || last.call.home?.isProject) return [];
    const skipped = firing.skipped.filter((name) => vendorOf(name) !== vendorOf(last.call.name));
    return skipped.length > 0 ? { ...firing, skipped } : [];
  });
}

function suspectedEvents(trace: Trace): Set<string> {
  const stoppedByFalse = trace.frameworks.dispatchers.filter(({ stopsOnFalse }) => stopsOnFalse);
  const names = new Set<string>();
  const calledBack = trace.callsOf((callee) => trace.isProjectCallee(callee))
    .filter((call) => !trace.isFromProject(call)).take(MAX_LISTENERS_READ);
  for (const call of calledBack) {
    const name = trace.tracedResult(call) === "FALSE" &&
      hookThatCalled(trace, call, stoppedByFalse);
    if (name) names.add(name);
  }
  const stops = trace.callsOf(({ shortName }) => shortName === "stoppropagation");
  for (const stop of stops.take(MAX_LISTENERS_READ)) {
    for (const frame of trace.stack(trace.parent(stop))) {
      const name = hookThatCalled(trace, frame);
      if (name && trace.isProject(frame)) names.add(name);
      if (name) break;
    }
  }
  return names;
}
