/** The project's statements that bear most on a symptom, with their values. */

import type { Expression } from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routines.ts";
import type { HookDispatcher } from "../../project/dispatcher.ts";
import { mayBeCompiled } from "../../project/templates.ts";
import type { Excerpt } from "../answers/call-view.ts";
import { type Body, isAssignment, lineOfEvent, spans, statementOf } from "../flow/body.ts";
import {
  describeWithResult,
  isInLoop,
  mayHaveAborted,
  surelyCalls,
  UNTRACED,
} from "../flow/returns.ts";
import { recordedLines } from "../questions/call-view.ts";
import { registrationOf } from "../questions/hook-registrations.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { BodyEvent, Trace } from "../reader/trace.ts";
import { isDistinctive, leafText, leavesOf } from "../track/needle.ts";
import { partsRead } from "./dependencies.ts";
import { type Clue, rankCalls, type RankedCall } from "./rank.ts";

const MAX_EXCERPTS = 40;
/** A function with no more is shown whole. */
const FEW_STATEMENTS = 4;
const LONG_STATEMENT = 5;
/** Below this, a statement is more likely to mislead. */
const LEAST_WORTH = 0.15;
const LEAST_SHARE = 0.08;
/** The share of its function's best weight that any statement has, as it gives the context. */
const CONTEXT = 0.1;
/** PHP does something here that its reader often does not expect. */
const PITFALL_OPERATOR = /^(==|!=|<>|<=>|empty|bool|float)$/;
const PITFALL_CALL =
  /^(array_(merge|filter|unique|search|diff|slice|combine|flip)|unique|[uak]*r?sort|strtotime|preg_(match|replace|split)\w*|explode|sprintf|substr|str(i?pos)|[lr]?trim|round|intdiv|floor|stoppropagation)$/;
const PERMITS =
  /^(can|allows?|grants?|isgranted|authorize|voteonattribute|has_?(permission|role|access))$/;
const READS_SETTING = /^get$|(setting|config|option)$/;
const CHANGES_DATE = /^(modify|add|sub|set|startof|endof|next|previous)/;

/** For each function its weightiest call. */
export async function excerptsFor(
  trace: Trace,
  clues: readonly Clue[],
  dispatchers: readonly HookDispatcher[],
): Promise<Excerpt[]> {
  const calls = (await rankCalls(trace, clues)).sort((a, b) => most(b) - most(a))
    .filter(({ body }) =>
      !mayBeCompiled(body.file.path) &&
      (clues.some(({ call }) => call === body.frame) || !onlyStartsFramework(trace, body.frame))
    );
  const excerpts: Excerpt[] = [];
  for (const [ranked, ...others] of Map.groupBy(calls, ({ body }) => body.routine).values()) {
    if (!ranked || excerpts.length === MAX_EXCERPTS) break;
    const { frame, routine: { statements, parameters } } = ranked.body;
    const parts = partsOfCall(trace, ranked);
    if (parts.length === 0) continue;
    const twin = others.map(({ body }) => body.frame).find((other) =>
      trace.tracedResult(other) === trace.tracedResult(frame) &&
      !/^(TRUE|FALSE|NULL|)$/.test(trace.tracedResult(frame) ?? "") &&
      trace.tracedArguments(other).join() !== trace.tracedArguments(frame).join()
    );
    const lines = (await recordedLines(trace, ranked.body))
      .filter(({ number }) => parts.some((part) => part.lines.includes(number)));
    excerpts.push({
      call: await describeWithResult(trace, frame),
      parameters: parameters.map(({ name }) => name),
      twin: twin === undefined ? undefined : describeCall(trace, twin),
      addedBy: lacksArguments(trace, ranked.body)
        ? await registrationOf(trace, frame, dispatchers)
        : undefined,
      lines: lines.map((line) => {
        const statement = statements.find((each) => each.line === line.number);
        const isSkipped = statement !== undefined && wasSkipped(trace, ranked.body, statement);
        const changesGivenDate = statement !== undefined &&
          changesGivenDateIn(trace, ranked.body, statement);
        return { ...line, branch: statement?.branch, isSkipped, changesGivenDate };
      }),
      lastLine: statements.at(-1)?.line ?? 0,
      parts,
    });
  }
  return withoutLesserParts(excerpts);
}

/** Room that is left over is no reason to show what is far less likely than the best. */
function withoutLesserParts(excerpts: readonly Excerpt[]): Excerpt[] {
  const best = Math.max(...excerpts.flatMap(({ parts }) => parts.map(({ worth }) => worth)));
  return excerpts.map((excerpt) => ({
    ...excerpt,
    parts: excerpt.parts.filter(({ worth }) => worth >= best * LEAST_SHARE),
  }));
}

/** A front controller, or a file that it includes, gives most of the run to a framework that calls the project. */
function onlyStartsFramework(trace: Trace, call: number): boolean {
  const { kind } = trace.callee(call);
  if (kind === "include") return onlyStartsFramework(trace, trace.parent(call));
  return kind === "script" &&
    trace.children(call).some((child) =>
      trace.callee(child).kind === "function" && !trace.isProject(child) &&
      trace.after(child) - child > (trace.after(call) - call) / 3 &&
      trace.callsOf((callee) => trace.isProjectCallee(callee)).some((own) =>
        trace.contains(child, own)
      )
    );
}

/** A call leaves a row, so without one it was not made. A throw may have cut in after the last row. */
function wasSkipped(trace: Trace, body: Body, statement: RoutineStatement): boolean {
  const { kind, reads, line } = statement;
  const lines = body.events.map((event) => lineOfEvent(trace, event));
  const hasReturned = (trace.result(body.frame)?.kind ?? "unset") !== "unset";
  return kind !== "condition" && reads.some(surelyCalls) && body.isWhole &&
    !lines.some((each) => spans(statement, each)) &&
    (hasReturned || (lines.at(-1) ?? 0) > line);
}

/** A hook gives a callback only as many arguments as it was registered for. */
function lacksArguments(trace: Trace, { frame, routine }: Body): boolean {
  return !trace.isFromProject(frame) &&
    trace.tracedArguments(frame).length < routine.parameters.length;
}

function most({ weights }: RankedCall): number {
  return Math.max(...weights.values());
}

function partsOfCall(trace: Trace, ranked: RankedCall): Excerpt["parts"] {
  const { body, weights, telling } = ranked;
  const { statements, declarationLines, isClosure } = body.routine;
  const isFunction = trace.callee(body.frame).kind === "function";
  const isRoutine = didAsAsked(trace, body);
  const lastEvent = body.events.at(-1);
  const result = trace.result(body.frame);
  const isAborted = result ? result.kind === "unset" : mayHaveAborted(trace, body);
  const reachedLine = lastEvent !== undefined && (isAborted || endedBefore(trace, body, lastEvent))
    ? lineOfEvent(trace, lastEvent)
    : Infinity;
  const linesOf = (statement: RoutineStatement | undefined): number[] =>
    statement
      ? [...linesOf(statement.parent), ...ownLines(trace, body, statement, telling.has(statement))]
      : [];
  return statements.flatMap((statement) => {
    const givesContext = isFunction && earliestLineOf(statement) <= reachedLine;
    const weight = weights.get(statement) ?? (givesContext ? CONTEXT * most(ranked) : 0);
    const isTelling = telling.has(statement);
    const suspicion = lacksArguments(trace, body) || isTelling
      ? 8
      : weight && suspicionOf(trace, body, statement) * (isRoutine ? 0.2 : 1);
    // A closure's line is often shown with the function around it.
    const worth = Math.sqrt(weight) * suspicion * (isClosure ? 0.6 : 1);
    if (worth < LEAST_WORTH) return [];
    const inner = statements.filter(({ parent }) => parent === statement);
    const shown = isFunction && statements.length <= FEW_STATEMENTS
      ? statements.filter((each) => each === statement || !isAborted || each.line <= reachedLine)
      : [statement, ...inner.length === 1 ? inner : []];
    const lines = [...declarationLines, ...shown.flatMap(linesOf)];
    return { line: statement.line, lines, worth, isTelling };
  });
}

/** A statement in a loop may have run in an earlier turn, before any line of that loop. */
function earliestLineOf(statement: RoutineStatement): number {
  return statement.parent && isInLoop(statement)
    ? earliestLineOf(statement.parent)
    : statement.line;
}

/** It said whether it applies, read a setting, let a user in, or found the record that it was asked for. Such a call is seldom at fault. */
function didAsAsked(trace: Trace, { frame, routine }: Body): boolean {
  const { shortName } = trace.callee(frame);
  const result = trace.result(frame);
  if (shortName.startsWith("supports")) return true;
  if (PERMITS.test(shortName)) return trace.tracedResult(frame) === "TRUE";
  if (READS_SETTING.test(shortName) && routine.statements.length === 1) {
    return trace.tracedResult(frame) !== "NULL";
  }
  const fields = result?.kind === "object" ? [...leavesOf(result)] : [];
  const asked = trace.arguments(frame).filter(({ kind }) => kind !== "object")
    .flatMap((value) => [...leavesOf(value)]).flatMap(({ leaf }) => leafText(leaf) ?? [])
    .filter(isDistinctive);
  return fields.some(({ keys }) => keys.at(-1) === "id") &&
    fields.some(({ leaf }) => asked.includes(leafText(leaf) ?? ""));
}

/** An `exit` stands right after the call's last event, in the same branch. */
function endedBefore(trace: Trace, { routine }: Body, lastEvent: BodyEvent): boolean {
  const last = statementOf(trace, routine, lastEvent);
  const next = last && routine.statements[routine.statements.indexOf(last) + 1];
  return next?.kind === "exit" && next.parent === last?.parent && next.isInElse === last?.isInElse;
}

/** Of a long statement, the first line and those that did something. */
function ownLines(
  trace: Trace,
  { events }: Body,
  statement: RoutineStatement,
  isTelling: boolean,
): number[] {
  const { line, endLine } = statement;
  if (endLine - line < (isTelling ? 2 : 1) * LONG_STATEMENT) {
    return Array.from({ length: endLine - line + 1 }, (_, at) => line + at);
  }
  const active = events.map((event) => lineOfEvent(trace, event))
    .filter((at) => spans(statement, at));
  return [...new Set([line, ...active])].slice(0, LONG_STATEMENT);
}

/** How likely a statement is to be wrong. One that only hands values on seldom is. */
function suspicionOf(trace: Trace, body: Body, statement: RoutineStatement): number {
  const parts = partsRead(statement);
  const calls = body.events.flatMap((event) =>
    isAssignment(event) || !spans(statement, trace.line(event)) ? [] : event
  );
  const isPlainList = calls.length === 0 && statement.endLine - statement.line >= LONG_STATEMENT;
  if (isPlainList || calls.some((call) => !leadingCall(trace, call))) return 0;
  if (changesGivenDateIn(trace, body, statement)) return 20;
  const isUnion = body.events.some((event) =>
    isAssignment(event) && spans(statement, event.line) && event.operator === "+=" &&
    event.traced.startsWith("[")
  );
  const leavesLoop = statement.kind === "return" && isInLoop(statement);
  if (parts.some(isPitfall) || isUnion || leavesLoop) return 3;
  const computes = parts.some((part) =>
    part.kind === "operation" || part.kind === "choice" ||
    part.kind === "call" && part.name !== "__construct" && UNTRACED.test(part.name)
  );
  if (computes || statement.kind === "condition") return 1.3;
  const isSkippedCall = calls.length === 0 && parts.some(({ kind }) => kind === "call");
  if (isSkippedCall || calls.some((call) => !trace.isProject(call))) return 1;
  return calls.length > 0 || statement.kind === "foreach" ? 0.5 : 0.3;
}

/** The statement changes a date that it has not made or copied itself. */
function changesGivenDateIn(trace: Trace, { events }: Body, statement: RoutineStatement): boolean {
  return !partsRead(statement).some(makesDate) &&
    events.some((event) =>
      !isAssignment(event) && spans(statement, trace.line(event)) && changesDate(trace, event)
    );
}

export function changesDate(trace: Trace, call: number): boolean {
  return CHANGES_DATE.test(trace.callee(call).shortName.replace(/^__call$/, "add")) &&
    /^class (\S+\\)?(DateTime|Carbon) /.test(trace.tracedResult(call) ?? "");
}

function makesDate(part: Expression): boolean {
  return part.kind === "operation" ? part.operator === "clone" : part.kind === "call" &&
    (/^(copy|clone)$/.test(part.name) ||
      !part.receiver && /^(__construct|parse|now|today|(date_)?create\w*)$/.test(part.name) &&
        !part.code.includes("DateInterval"));
}

function isPitfall(part: Expression): boolean {
  if (part.kind === "operation") return PITFALL_OPERATOR.test(part.operator);
  return part.kind === "call" &&
    (PITFALL_CALL.test(part.name) || part.name === "in_array" && part.args.length < 3);
}
