/** Project code that switched a framework's global state, and ended without switching it back. */

import type { StateSwitch } from "../../project/framework-calls.ts";
import type { SilentFailure } from "../answers/story.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_EXAMINED = 2000;

export function unrestoredSwitches(
  trace: Trace,
  switches: readonly StateSwitch[],
): SilentFailure[] {
  return switches.flatMap(({ switchers, restorers }) => {
    const callsNamed = (names: readonly string[]): number[] => [
      ...trace.callsOf(({ name }) => names.includes(name)).take(MAX_EXAMINED),
    ];
    const restored = callsNamed(restorers);
    const left = callsNamed(switchers).filter((call) => {
      const frame = trace.parent(call);
      // A script that ends there leaves nobody to mislead.
      const wentOn = trace.result(frame)?.kind !== "unset" && trace.after(frame) <= trace.count;
      return trace.isFromProject(call) && wentOn && restored.length < MAX_EXAMINED &&
        !restored.some((other) => other > call && trace.contains(frame, other));
    });
    return [...Map.groupBy(left, (call) => trace.line(call)).values()].map((same) => ({
      call: describeCall(trace, same.at(-1) ?? 0),
      count: 1,
      isGrave: true,
      lacks: restorers[0],
    }));
  });
}
