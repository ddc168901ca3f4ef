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
  return switches.flatMap((rule) => {
    const names = [...rule.switchers, ...rule.restorers];
    const turns = [...trace.callsOf(({ name }) => names.includes(name)).take(MAX_EXAMINED)];
    const left = turns.length < MAX_EXAMINED
      ? turns.filter((call) => isLeftSwitched(trace, call, turns, rule))
      : [];
    return [...Map.groupBy(left, (call) => trace.line(call)).values()].map((same) => ({
      call: describeCall(trace, same.at(-1) ?? 0),
      count: 1,
      isGrave: true,
      lacks: rule.restorers[0],
    }));
  });
}

/** `turns` are all the calls that switch or restore. */
function isLeftSwitched(
  trace: Trace,
  call: number,
  turns: readonly number[],
  { switchers, readers }: StateSwitch,
): boolean {
  const switches = (other: number): boolean => switchers.includes(trace.callee(other).name);
  if (!switches(call) || !trace.isFromProject(call) || trace.tracedResult(call) === "FALSE") {
    return false;
  }
  const frame = trace.parent(call);
  // A generator goes on in a later call. Another kind of switch may be the way back.
  const own = turns.filter((other) => trace.callee(trace.parent(other)) === trace.callee(frame));
  const isUndone = own.some((other) =>
    trace.callee(other) !== trace.callee(call) && (other > call || switches(other))
  );
  const next = turns.find((other) => other >= trace.after(call)) ?? Infinity;
  if (isUndone || next < trace.after(frame)) return false;
  return trace.callsOf(({ name }) => readers?.test(name) ?? true).some((reader) =>
    reader >= trace.after(frame) && reader < next && trace.isFromProject(reader)
  );
}
