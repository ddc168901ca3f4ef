/** A trace has a row for an assignment that PHP then refused, and does not show most calls that threw. */

import { parseTarget } from "../reader/rows.ts";
import type { Assignment, Trace } from "../reader/trace.ts";

const MAX_EXAMINED = 200;
const SETTERS = /^(__set|offsetset|set)$/;

/** Marks those calls, and takes those assignments out of all that the trace gives but `refusedWrites`. */
export function applyThrows(trace: Trace): void {
  for (const { offset, line, property } of trace.throwMarks) {
    const call = trace.callAt(offset);
    markUnwound(trace, call, offset);
    const write = property ? assignmentJustBefore(trace, call, offset) : undefined;
    const keys = write?.line === line ? parseTarget(write.target) : undefined;
    const isNamed = keys?.root === `self::$${property}` ||
      keys?.keys.some(({ name }) => name === property);
    if (write && isNamed) trace.refuse(write);
  }
  const aborted = trace.callsOf(({ name, shortName }) =>
    SETTERS.test(shortName) && (shortName !== "set" || name.includes("::$"))
  ).filter((setter) => trace.result(setter)?.kind === "unset");
  for (const setter of aborted.take(MAX_EXAMINED)) {
    const write = assignmentJustBefore(trace, trace.parent(setter), trace.start(setter));
    const isItsValue = write?.traced === trace.tracedArguments(setter).at(-1);
    if (write?.line === trace.line(setter) && isItsValue) trace.refuse(write);
  }
}

/** A call that did nothing after the throw, and has no `catch`, was ended by it. */
function markUnwound(trace: Trace, innermost: number, offset: number): void {
  for (const call of trace.stack(innermost)) {
    const callee = trace.callee(call);
    const mayCatch = callee.kind !== "builtin" &&
      (!trace.source(callee.definition?.file ?? "") || trace.mentions(callee, /catch|finally/i));
    const wentOn = trace.childBefore(call, trace.end(call) - 1);
    const hasReturned = callee.kind !== "builtin" &&
      (trace.result(call)?.kind ?? "unset") !== "unset";
    if (mayCatch || hasReturned || callee.kind === "script") return;
    if (wentOn && trace.start(wentOn) >= offset) return;
    trace.markThrown(call);
  }
}

function assignmentJustBefore(trace: Trace, frame: number, offset: number): Assignment | undefined {
  const last = trace.body(frame, offset).reduce((_, event) => event, 0);
  return typeof last === "number" ? undefined : last;
}
