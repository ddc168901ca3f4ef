/** Work that the project asked of a framework, and that a check of the framework's own dropped. */

import type { SilentFailure } from "../answers/failures.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

export function vetoedCalls(trace: Trace): SilentFailure[] {
  return trace.frameworks.vetoes.flatMap(({ check, meaning }) => {
    const refused = trace.callsNamed(check)
      .filter((call) => trace.tracedResult(call) === "FALSE");
    const sites = Map.groupBy(refused, (call) => trace.line(leadingCall(trace, call)));
    return [...sites.values()].map(([first = 0, ...others]) => ({
      call: describeCall(trace, first),
      count: others.length + 1,
      isGrave: true,
      fault: { kind: "veto", meaning },
    }));
  });
}
