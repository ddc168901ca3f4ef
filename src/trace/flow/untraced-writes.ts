/** A `foreach` and `extract` write variables and leave no row. The source shows where they may have. */

import { toBytes, toText } from "../../bytes.ts";
import { inOrderOfEvaluation } from "../../php/source/expressions.ts";
import { loopItemAround } from "../../php/source/loop-items.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import type { UntracedWrite } from "../answers/calls.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { type Body, bodyOf, isAssignment, lineOfEvent, spans } from "./body.ts";
import { pathOfWrite } from "./access-path.ts";
import { extractedBy } from "./alias-writes.ts";
import { leavesRow } from "./returns.ts";

const MAX_FILES = 40;
const MAX_TEMPLATES = 20;

interface ScopeStatement {
  readonly body: Body;
  readonly statement: RoutineStatement;
}

/** The first one that follows `write`, before any other assignment to its variable. */
export async function untracedWriteAfter(
  trace: Trace,
  write: Assignment,
): Promise<UntracedWrite | undefined> {
  const { target, frame, line } = write;
  const variable = toText(pathOfWrite(write).root);
  if (!/^\$\w+$/.test(variable)) return undefined;
  const scope = await statementsOf(trace, scopeOf(trace, frame), { files: MAX_FILES });
  const start = scope.findLastIndex(({ body, statement }) =>
    body.frame === frame && spans(statement, line)
  );
  const own = scope[start]?.statement;
  const isReference = own !== undefined && loopItemAround(own, variable)?.isReference === true;
  if (!own || (target !== variable && !isReference)) return undefined;
  // Another loop by reference binds the variable anew, and so writes into nothing.
  const later = scope.slice(start + 1);
  const rebound = later.findIndex(({ statement: { item } }) =>
    isReference && item?.name === variable && item.isReference
  );
  const found = firstAmong(trace, rebound < 0 ? later : later.slice(0, rebound), variable);
  if (found || isReference) return found && { ...found, isReference };
  // A template gets the variables of its controller under the same names.
  const templates = trace.callsOf(({ kind, definition }) =>
    kind === "include" && trace.templateOf(definition?.file ?? "") !== undefined
  ).filter((call) => trace.start(call) > write.offset).take(MAX_TEMPLATES);
  for (const template of templates) {
    const inTemplate = firstAmong(
      trace,
      await statementsOf(trace, template, { files: 1 }),
      variable,
    );
    if (inTemplate) return inTemplate;
  }
  return undefined;
}

function firstAmong(
  trace: Trace,
  later: readonly ScopeStatement[],
  variable: string,
): UntracedWrite | undefined {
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
    const code = place.compiled ? trace.source(place.path)?.line(place.line) ?? "" : statement.code;
    return { place, call: body.frame, code, variable, value, isReadLater, isReference: false };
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
  if (statement.kind === "unset") return statement.targets.some(({ code }) => code === variable);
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
  return call ? extractedBy(trace, call, toBytes(variable)) : undefined;
}

/** A loop whose turns would have left a row did not turn without one. */
function mayHaveTurned(trace: Trace, { body, statement: loop }: ScopeStatement): boolean {
  return body.routine.statements.every((other) =>
    other.parent !== loop || !leavesRow(trace, other) ||
    body.events.some((event) => spans(other, lineOfEvent(trace, event)))
  );
}
