/** Which part of a statement a point of the run is about. */

import type { Expression } from "../../php/source/expressions.ts";
import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import type { CallPoint } from "../answers/calls.ts";
import { type Body, offsetOfEvent, rewound } from "../flow/body.ts";
import { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";

export interface StatementPoint extends CallPoint {
  readonly line?: number;
  /** The question is why it ran at all, more than what its values were. */
  readonly isAboutCourse?: boolean;
  /** Of all that the statement reads, only this argument of one of its calls matters. */
  readonly argument?: { readonly call: number; readonly position: number };
}

/** The argument that was asked about. In an array, the item on the point's line or the call under way. */
export function partThatMatters(
  trace: Trace,
  body: Body,
  { argument, offset, line }: StatementPoint,
  statement: RoutineStatement,
): Expression | undefined {
  const [read] = statement.reads;
  const items = read?.kind === "array" ? read.items.map(({ value }) => value) : [];
  const [item, other] = items.filter((each) => each.line === line && line !== statement.line);
  if (item && !other && !argument) return item;
  const call = argument?.call ??
    (items[0] && body.events.find((event) => offsetOfEvent(trace, event) === offset));
  const passing = typeof call === "number"
    ? new Operands(trace, rewound(trace, body, offset), statement, call).expressionOf(call)
    : undefined;
  if (!argument) return passing;
  return passing?.isPositional ? passing.args[argument.position] : undefined;
}

/** A call whose result is not used is made for what it does to the object that it is given. */
export function onlyActsOn(statement: RoutineStatement, variable: string): boolean {
  return statement.kind === "other" && statement.targets.length === 0 &&
    statement.reads[0]?.kind === "call" &&
    partsRead(statement).some(({ code }) => code === variable);
}
