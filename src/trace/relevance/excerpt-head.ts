/** What an excerpt's head tells beside its call's own arguments. */

import type { Excerpt } from "../answers/call-view.ts";
import type { TracedCall } from "../answers/calls.ts";
import type { Body } from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_OTHERS = 3;
const MAX_EXAMINED = 50;
const PLAIN = /^('|-?\d)/;

/** A function that maps a few texts or numbers may be wrong for any of them, and not only in the call that is shown. */
export function otherCallsOf(trace: Trace, call: number): TracedCall[] {
  const callee = trace.callee(call);
  const plainArguments = (each: number): string =>
    trace.tracedArguments(each).filter((traced) => PLAIN.test(traced)).join("\t");
  const own = plainArguments(call);
  if (own === "" || trace.tracedResult(call) === undefined) return [];
  const calls = trace.callsOf((each) => each === callee).take(MAX_EXAMINED);
  const others = [...Map.groupBy(calls, plainArguments)].filter(([given]) => given !== own);
  return others.length > MAX_OTHERS
    ? []
    : others.map(([, [first = 0]]) => describeCall(trace, first));
}

/** The source of the defaults that a project line left in place, where they are plain and say something. */
export function defaultsUsed(trace: Trace, { frame, routine }: Body): Excerpt["defaults"] {
  const given = trace.isFromProject(frame) ? trace.tracedArguments(frame).length : Infinity;
  return routine.parameters.slice(given).flatMap(({ name, default: value }) =>
    value && !/^(null|\[\]|array\(\s*\)|''|"")$/i.test(value.code) ? { name, code: value.code } : []
  );
}
