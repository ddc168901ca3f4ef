/** Project code that switched a framework's global state, and ended without switching it back. */

import { callsIn, isInLoop } from "../../php/source/routine-statements.ts";
import type { StateSwitch } from "../../project/framework-calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { routineOf, statementOf } from "../flow/body.ts";
import { operandsAt } from "../flow/operands.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { quotedCall } from "./quoted-statements.ts";
import { siteKey } from "./repeats.ts";

const MAX_EXAMINED = 2000;

export async function unrestoredSwitches(trace: Trace): Promise<SilentFailure[]> {
  const found: SilentFailure[] = [];
  for (const rule of trace.frameworks.switches) {
    const names = [...rule.switchers, ...rule.restorers];
    const all = [...trace.callsNamed(names).take(MAX_EXAMINED)];
    const vain = await restorersOfOwnQuery(trace, all, rule);
    const turns = all.filter((call) => !vain.includes(call));
    const left = all.length < MAX_EXAMINED
      ? turns.filter((call) => isLeftSwitched(trace, call, turns, rule))
      : [];
    for (const call of new Map(left.map((call) => [siteKey(trace, call), call])).values()) {
      const restorer = await lackingRestorer(trace, call, rule);
      if (!restorer) continue;
      const fault = { kind: "unrestored", restorer } as const;
      const own = vain.filter((other) => trace.parent(other) === trace.parent(call)).slice(-1);
      const lines = await Promise.all(own.map((other) => quotedCall(trace, other)));
      found.push({ call: describeCall(trace, call), count: 1, isGrave: true, fault, lines });
    }
  }
  return found;
}

/** `$query->reset_postdata()` after a loop over that same query goes back to its last post. */
async function restorersOfOwnQuery(
  trace: Trace,
  turns: readonly number[],
  { restorers, mainReceiver }: StateSwitch,
): Promise<number[]> {
  const vain: number[] = [];
  const methods = turns.filter((call) =>
    mainReceiver && trace.isFromProject(call) && trace.callee(call).name.includes("::")
  );
  const receiverOf = async (call: number): Promise<string | undefined> =>
    (await operandsAt(trace, call))?.expressionOf(call)?.receiver?.code;
  for (const [index, call] of methods.entries()) {
    const before = methods[index - 1];
    if (!restorers.includes(trace.callee(call).name) || !before) continue;
    const receiver = trace.parent(before) === trace.parent(call) && await receiverOf(call);
    if (receiver && receiver !== mainReceiver && receiver === await receiverOf(before)) {
      vain.push(call);
    }
  }
  return vain;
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
