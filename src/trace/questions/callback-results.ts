/** A library goes by what a callback gives, also where its author gave that no thought. */

import type { SilentFailure } from "../answers/failures.ts";
import { type Body, bodyOf, lineOfLastEvent, spans } from "../flow/body.ts";
import { Operands } from "../flow/operands.ts";
import { possibleReturns } from "../flow/returns.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import { calledName } from "../reader/magic-calls.ts";
import { projectCallsBelow } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { quotedLine } from "../track/literals.ts";
import { firingThatCalled, namesOfFiring } from "./hook-names.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

const MAX_EXAMINED = 5000;

/** A filter's callback without a `return` gives null, which takes the value's place. */
export async function emptiedFilters(trace: Trace): Promise<SilentFailure[]> {
  const filters = trace.frameworks.dispatchers.filter(({ kind }) => kind === "filter");
  const calls = trace.callsOf((callee) =>
    callee.kind === "function" && trace.isProjectCallee(callee)
  ).filter((call) => !trace.isFromProject(call)).take(MAX_EXAMINED)
    .filter((call) => trace.tracedResult(call) === "NULL").flatMap((call) => {
      const firing = firingThatCalled(trace, call, filters);
      const given = firing && trace.tracedArguments(firing.call)[1];
      const hook = firing && namesOfFiring(trace, firing.call, firing.dispatcher)[0];
      return hook && !/^(NULL|FALSE|''|)$/.test(given ?? "") ? [{ call, hook }] : [];
    });
  const found: SilentFailure[] = [];
  for (const { call, hook, count } of firstOfEach(calls, ({ call }) => trace.callee(call))) {
    const body = await bodyWithoutReturn(trace, call);
    if (!body) continue;
    const { file, routine, frame } = body;
    const fault = {
      kind: "emptiedFilter",
      hook,
      place: trace.place(file.path, routine.line),
    } as const;
    // The last line that ran, and the one after it, are the way out that lacks its `return`.
    const last = routine.statements.findLastIndex((each) =>
      spans(each, lineOfLastEvent(trace, body))
    );
    const lines = (last < 0 ? [] : routine.statements.slice(last, last + 2))
      .filter(({ kind }) => kind !== "return")
      .map(({ line, code }) => ({ place: trace.place(file.path, line), code }));
    found.push({ call: describeCall(trace, frame), count, isGrave: true, fault, lines });
  }
  return found;
}

/** The call that gave nothing: this one, or the one whose result it handed on. */
async function bodyWithoutReturn(trace: Trace, call: number): Promise<Body | undefined> {
  const body = await bodyOf(trace, call);
  const [exit, other] = body
    ? possibleReturns(trace, body).filter(({ reads }) => reads.length > 0)
    : [];
  if (!body || !exit) return body;
  const inner = !other && exit.reads[0] && new Operands(trace, body, exit).callOf(exit.reads[0]);
  return inner && trace.isProject(inner) ? await bodyWithoutReturn(trace, inner) : undefined;
}

/** A loop method ends at a callback's `false`, which an arrow function gives without meaning to. */
export async function stoppedLoops(trace: Trace): Promise<SilentFailure[]> {
  const loops = trace.callsNamed(trace.frameworks.stoppableLoops)
    .filter((loop) => trace.isFromProject(loop) || isForwarded(trace, loop)).take(MAX_EXAMINED)
    .map((loop) => ({
      call: leadingCall(trace, loop) || loop,
      callbacks: turnsOf(trace, loop),
    }))
    .filter(({ callbacks }) => trace.tracedResult(callbacks.at(-1) ?? 0) === "FALSE");
  const found: SilentFailure[] = [];
  const firsts = firstOfEach(loops, ({ call }) => siteKey(trace, call));
  for (const { call, callbacks, count } of firsts) {
    const body = await bodyOf(trace, callbacks.at(-1) ?? 0);
    const [exit] = body ? possibleReturns(trace, body) : [];
    // A `return` that spells out a test or `false` is meant to stop the loop.
    const isMeant = exit?.code.startsWith("return") && exit.reads[0]?.kind !== "call";
    if (!body || !exit || isMeant || exit.reads[0]?.kind === "literal") continue;
    const place = trace.place(body.file.path, exit.line);
    found.push({
      call: describeCall(trace, call),
      count,
      isGrave: true,
      fault: { kind: "stoppedLoop", turn: callbacks.length },
      lines: [quotedLine(trace, place)],
    });
  }
  return found;
}

/** `Order::each()` reaches the query's own `each` through magic methods. */
function isForwarded(trace: Trace, loop: number): boolean {
  const asked = leadingCall(trace, loop);
  return calledName(trace, asked) === trace.callee(loop).shortName;
}

/** The calls of a loop's callback. A query's loop also runs project code as it makes its models. */
function turnsOf(trace: Trace, loop: number): number[] {
  const calls = [...projectCallsBelow(trace, loop)];
  const callback = trace.callee(calls.at(-1) ?? 0);
  return calls.filter((call) => trace.callee(call) === callback);
}
