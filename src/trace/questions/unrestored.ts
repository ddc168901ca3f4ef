/** Project code that switched a framework's global state, and ended without switching it back. */

import { callsIn, isInLoop } from "../../php/source/routine-statements.ts";
import type { StateSwitch } from "../../project/framework-calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { routineOf, statementOf } from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { siteKey } from "./repeats.ts";

const MAX_EXAMINED = 2000;

export async function unrestoredSwitches(trace: Trace): Promise<SilentFailure[]> {
  const found: SilentFailure[] = [];
  for (const rule of trace.frameworks.switches) {
    const names = [...rule.switchers, ...rule.restorers];
    const turns = [...trace.callsOf(({ name }) => names.includes(name)).take(MAX_EXAMINED)];
    const left = turns.length < MAX_EXAMINED
      ? turns.filter((call) => isLeftSwitched(trace, call, turns, rule))
      : [];
    for (const call of new Map(left.map((call) => [siteKey(trace, call), call])).values()) {
      const restorer = await lackingRestorer(trace, call, rule);
      if (!restorer) continue;
      const fault = { kind: "unrestored", restorer } as const;
      found.push({ call: describeCall(trace, call), count: 1, isGrave: true, fault });
    }
  }
  return found;
}

/** `undefined` where the source shows that the state is meant to stay as `call` left it. */
async function lackingRestorer(
  trace: Trace,
  call: number,
  { restorers, mayStay, mainReceiver }: StateSwitch,
): Promise<string | undefined> {
  const routine = await routineOf(trace, trace.parent(call));
  const statement = routine && statementOf(trace, routine, call);
  const isMain = mainReceiver && statement &&
    callsIn(statement).some(({ receiver }) => receiver?.code === mainReceiver);
  // A function that takes its caller's query one step on leaves the rest to that caller.
  const isStep = mainReceiver && statement && !isInLoop(statement) &&
    callsIn(statement).some(({ receiver }) =>
      routine.parameters.some(({ name }) => name === receiver?.code)
    );
  if (isMain || isStep) return undefined;
  if (!mayStay) return restorers[0];
  // A restorer's name above the call is that of a switch which the call itself undoes.
  const named = routine?.statements.filter(({ line }) => line > trace.line(call))
    .flatMap(callsIn).map(({ name }) => name);
  return restorers.map((name) => name.replace(/.*::/, "")).find((name) => named?.includes(name));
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
