/** Project code that switched a framework's global state, and ended without switching it back. */

import { inOrderOfEvaluation } from "../../php/source/expressions.ts";
import type { StateSwitch } from "../../project/framework-calls.ts";
import type { SilentFailure } from "../answers/story.ts";
import { routineOf } from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_EXAMINED = 2000;

export async function unrestoredSwitches(
  trace: Trace,
  switches: readonly StateSwitch[],
): Promise<SilentFailure[]> {
  const found: SilentFailure[] = [];
  for (const rule of switches) {
    const names = [...rule.switchers, ...rule.restorers];
    const turns = [...trace.callsOf(({ name }) => names.includes(name)).take(MAX_EXAMINED)];
    const left = turns.length < MAX_EXAMINED
      ? turns.filter((call) => isLeftSwitched(trace, call, turns, rule))
      : [];
    for (const call of new Map(left.map((call) => [trace.line(call), call])).values()) {
      const lacks = rule.mayStay ? await restorerNamedBy(trace, call, rule) : rule.restorers[0];
      if (lacks) found.push({ call: describeCall(trace, call), count: 1, isGrave: true, lacks });
    }
  }
  return found;
}

/** The restorer that the function which made `call` has in its source. */
async function restorerNamedBy(
  trace: Trace,
  call: number,
  { restorers }: StateSwitch,
): Promise<string | undefined> {
  const { statements = [] } = await routineOf(trace, trace.parent(call)) ?? {};
  const parts = statements.flatMap(({ reads }) => reads.flatMap(inOrderOfEvaluation));
  return restorers.map((name) => name.replace(/.*::/, ""))
    .find((name) => parts.some((part) => part.kind === "call" && part.name === name));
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
