/** A listener that was added twice, as by hand and by discovery, does its work twice. */

import type { SilentFailure } from "../answers/failures.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { firingThatCalled } from "./hook-names.ts";

const MAX_LISTENERS_READ = 5000;

export function doubledListeners(trace: Trace): SilentFailure[] {
  const byClass = trace.frameworks.dispatchers.filter(({ addsByClass }) => addsByClass);
  const listeners = trace.callsOf((callee) =>
    /::(handle|__invoke)$/.test(callee.name) && trace.isProjectCallee(callee)
  ).filter((call) => !trace.isFromProject(call)).take(MAX_LISTENERS_READ);
  const firings = Map.groupBy(listeners, (call) => {
    const firing = firingThatCalled(trace, call, byClass);
    return firing ? `${firing.call} ${trace.callee(call).name}` : call;
  });
  const seconds = [...firings.values()].flatMap(([, second]) => second ?? []);
  return [...Map.groupBy(seconds, (call) => trace.callee(call)).values()].map((
    [first = 0, ...others],
  ) => ({
    call: describeCall(trace, first),
    count: others.length + 1,
    isGrave: true,
    fault: { kind: "doubled" },
  }));
}
