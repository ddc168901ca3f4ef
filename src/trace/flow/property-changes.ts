/** An `unset`, a sort and a write through a reference change a property, and leave no row with its name. */

import { type Bytes, toText } from "../../bytes.ts";
import { alteredArguments } from "../../php/source/by-reference.ts";
import { inOrderOfEvaluation } from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { leafText } from "../../php/value.ts";
import type { Trace } from "../reader/trace.ts";
import { type Body, bodyOf, routineOf } from "./body.ts";

export interface PropertyChange {
  readonly body: Body;
  readonly statement: RoutineStatement;
}

/** The statements that may have done so, in the project's functions that ran below `frame` after `since`. */
export async function untracedChanges(
  trace: Trace,
  { frame, before }: Pick<Body, "frame" | "before">,
  name: Bytes,
  since: number,
): Promise<PropertyChange[]> {
  const calls = trace.callsOf(
    (callee) => callee.kind === "function" && trace.isProjectCallee(callee),
    { from: frame + 1, to: trace.after(frame) },
  ).filter((call) => since < trace.end(call) && trace.start(call) < before);
  const changes: PropertyChange[] = [];
  for (const [callee, call] of new Map(calls.map((each) => [trace.callee(each), each]))) {
    const statement = trace.mentions(callee, toText(name)) &&
      (await routineOf(trace, call))?.statements.findLast((each) => mayChange(each, name));
    const body = statement && await bodyOf(trace, call);
    if (statement && body) changes.push({ body, statement });
  }
  return changes;
}

function mayChange(statement: RoutineStatement, name: Bytes): boolean {
  const { kind, item, isReference, reads, targets } = statement;
  const subjects = kind === "unset"
    ? targets
    : isReference || item?.isReference
    ? reads
    : reads.flatMap(inOrderOfEvaluation).flatMap(alteredArguments);
  return subjects.flatMap(inOrderOfEvaluation).some((part) =>
    part.kind === "member" && part.isProperty && part.key?.kind === "literal" &&
    leafText(part.key.value) === name
  );
}
