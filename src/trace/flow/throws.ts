/** A trace has a row for an assignment that PHP then refused, and does not show most calls that threw. */

import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { parseTarget } from "../reader/rows.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import type { ThrowMark } from "../trace-file.ts";
import { routineOf, spans } from "./body.ts";

const MAX_EXAMINED = 200;
const SETTERS = /^(__set|offsetset|set)$/;

/** Marks those calls, and takes those assignments out of all that the trace gives but `refusedWrites`. */
export async function applyThrows(trace: Trace): Promise<void> {
  for (const mark of trace.throwMarks) {
    const { offset, line, property } = mark;
    const call = trace.callAt(offset);
    await markUnwound(trace, call, mark);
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

/** Marks the calls that a throw ended, from the innermost on, until one may have caught it. */
async function markUnwound(trace: Trace, innermost: number, mark: ThrowMark): Promise<void> {
  let { line } = mark;
  for (const call of trace.stack(innermost)) {
    const callee = trace.callee(call);
    const isBuiltin = callee.kind === "builtin";
    const hasReturned = !isBuiltin && trace.hasSurelyReturned(call);
    if (hasReturned || callee.kind === "script") return;
    if (!isBuiltin && await mayCatch(trace, call, line)) return;
    const last = trace.childBefore(call, trace.end(call) - 1);
    const wentOn = last !== undefined && trace.start(last) >= mark.offset;
    if (wentOn && !trace.mentions(callee, /finally/i)) return;
    trace.markThrown(call);
    line = trace.line(call);
  }
}

async function mayCatch(trace: Trace, call: number, line: number): Promise<boolean> {
  const callee = trace.callee(call);
  if (!trace.source(callee.definition?.file ?? "")) return true;
  // Most functions have no `try`, and need no parsing.
  if (!trace.mentions(callee, /catch|finally/i)) return false;
  const statements = (await routineOf(trace, call))?.statements ?? [];
  const here = statements.filter((statement) => spans(statement, line));
  const isInFinally = ({ branch, parent }: RoutineStatement): boolean =>
    branch === "finally" || parent !== undefined && isInFinally(parent);
  return here.length === 0 ||
    here.some(({ tryLine }) => tryLine !== undefined) && trace.mentions(callee, /catch/i) ||
    statements.some((statement) => statement.kind === "return" && isInFinally(statement));
}

function assignmentJustBefore(trace: Trace, frame: number, offset: number): Assignment | undefined {
  const last = trace.body(frame, offset).reduce((_, event) => event, 0);
  return typeof last === "number" ? undefined : last;
}
