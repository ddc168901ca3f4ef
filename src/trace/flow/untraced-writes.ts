/** A `foreach` and `extract` write variables and leave no row. The source shows where they may have. */

import { toBytes } from "../../bytes.ts";
import { inOrderOfEvaluation } from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routines.ts";
import { entriesIn, entryNamed } from "../../php/value.ts";
import type { UntracedWrite } from "../answers/calls.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { type Body, bodyOf, isAssignment, lineOfEvent, spans } from "./body.ts";
import { leavesRow } from "./returns.ts";

const MAX_FILES = 40;
const EXTR_OVERWRITE = "0";

interface ScopeStatement {
  readonly body: Body;
  readonly statement: RoutineStatement;
}

/** The first one that follows `write` to a plain variable, before any other assignment to that. */
export async function untracedWriteAfter(
  trace: Trace,
  write: Assignment,
): Promise<UntracedWrite | undefined> {
  const { target: variable, frame, line } = write;
  if (!/^\$\w+$/.test(variable)) return undefined;
  const scope = await statementsOf(trace, scopeOf(trace, frame), { files: MAX_FILES });
  const start = scope.findLastIndex(({ body, statement }) =>
    body.frame === frame && spans(statement, line)
  );
  const later = start < 0 ? [] : scope.slice(start + 1);
  const next = later.findIndex((each) => assigns(each, variable));
  const between = next < 0 ? later : later.slice(0, next);
  for (const [index, each] of between.entries()) {
    const { body, statement } = each;
    const value = extractedValue(trace, each, variable);
    const isLoop = statement.kind === "foreach" && statement.alters.includes(variable);
    if (!value && !(isLoop && mayHaveTurned(trace, each))) continue;
    const inside = filesIncludedIn(trace, each);
    const isReadLater = between.slice(index + 1).some((other) =>
      !isWithin(other.statement, statement) && reads(other.statement, variable) &&
      !inside.some((file) => file === other.body.frame || trace.contains(file, other.body.frame))
    );
    const place = trace.place(body.file.path, statement.line);
    return { place, call: body.frame, code: statement.code, variable, value, isReadLater };
  }
  return undefined;
}

/** An included file shares the variables of the code that includes it. */
function scopeOf(trace: Trace, frame: number): number {
  const isShared = trace.callee(frame).kind === "include" && trace.isFromProject(frame);
  return isShared ? scopeOf(trace, trace.parent(frame)) : frame;
}

/** In the order of the source, each `include` followed by the statements of its file. */
async function statementsOf(
  trace: Trace,
  frame: number,
  left: { files: number },
): Promise<ScopeStatement[]> {
  const body = left.files-- > 0 ? await bodyOf(trace, frame) : undefined;
  if (!body) return [];
  const pending = new Set(includesOf(trace, body));
  const all: ScopeStatement[] = [];
  for (const statement of body.routine.statements) {
    all.push({ body, statement });
    for (const file of pending) {
      if (!spans(statement, trace.line(file))) continue;
      pending.delete(file);
      all.push(...await statementsOf(trace, file, left));
    }
  }
  return all;
}

function includesOf(trace: Trace, { events }: Body): number[] {
  return events.flatMap((event) =>
    !isAssignment(event) && trace.callee(event).kind === "include" && trace.isProject(event)
      ? event
      : []
  );
}

function filesIncludedIn(trace: Trace, { body, statement: loop }: ScopeStatement): number[] {
  const inner = body.routine.statements.filter((other) => isWithin(other, loop));
  return includesOf(trace, body).filter((file) =>
    inner.some((each) => spans(each, trace.line(file)))
  );
}

function isWithin({ parent }: RoutineStatement, head: RoutineStatement): boolean {
  return parent !== undefined && (parent === head || isWithin(parent, head));
}

function reads(statement: RoutineStatement, variable: string): boolean {
  return statement.reads.flatMap(inOrderOfEvaluation)
    .some((part) => part.kind === "variable" && part.name === variable);
}

function assigns({ body, statement }: ScopeStatement, variable: string): boolean {
  return statement.kind !== "foreach" &&
    body.events.some((event) =>
      isAssignment(event) && event.target === variable && spans(statement, event.line)
    );
}

function extractedValue(
  trace: Trace,
  { body, statement }: ScopeStatement,
  variable: string,
): UntracedWrite["value"] {
  const call = body.events.find((event): event is number =>
    !isAssignment(event) && trace.callee(event).name === "extract" &&
    spans(statement, trace.line(event))
  );
  if (!call || (trace.tracedArguments(call)[1] ?? EXTR_OVERWRITE) !== EXTR_OVERWRITE) {
    return undefined;
  }
  return entryNamed(entriesIn(trace.argument(call, 0)), toBytes(variable.slice(1)))?.value;
}

/** A loop whose turns would have left a row did not turn without one. */
function mayHaveTurned(trace: Trace, { body, statement: loop }: ScopeStatement): boolean {
  return body.routine.statements.every((other) =>
    other.parent !== loop || !leavesRow(trace, other) ||
    body.events.some((event) => spans(other, lineOfEvent(trace, event)))
  );
}
