/** Which statements of one call are worth showing, each with the lines that it needs. */

import { inOrderOfEvaluation } from "../../php/source/expressions.ts";
import { isInLoop, partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import type { Excerpt } from "../answers/call-view.ts";
import { type Body, lineOfEvent, spans, statementOf } from "../flow/body.ts";
import { mayHaveAborted, sureReturn } from "../flow/returns.ts";
import type { BodyEvent, Trace } from "../reader/trace.ts";
import type { RankedCall } from "./rank.ts";
import { LONG_STATEMENT, suspicionOf } from "./suspicion.ts";

/** A function with no more is shown whole. */
const FEW_STATEMENTS = 4;
/** Below this, a statement is more likely to mislead. */
const LEAST_WORTH = 0.05;
const ROUTINE = 0.03;
const TELLING = 8;
const SWITCH = 3;
/** The share of its function's best weight that any statement has, as it gives the context. */
const CONTEXT = 0.1;

/** A hook gives a callback only as many arguments as it was registered for. */
export function lacksArguments(trace: Trace, { frame, routine }: Body): boolean {
  return !trace.isFromProject(frame) &&
    trace.tracedArguments(frame).length < routine.parameters.length;
}

export function most({ weights }: RankedCall): number {
  return Math.max(...weights.values());
}

export function partsOfCall(
  trace: Trace,
  ranked: RankedCall,
  { isRoutine, focus, unrun }: {
    isRoutine: boolean;
    focus: readonly number[];
    unrun: ReadonlySet<RoutineStatement>;
  },
): Excerpt["parts"] {
  const { body, weights, telling, switches } = ranked;
  const { statements, declared, isClosure } = body.routine;
  const isFunction = trace.callee(body.frame).kind === "function";
  const lastEvent = body.events.at(-1);
  const result = trace.result(body.frame);
  const isAborted = result ? result.kind === "unset" : mayHaveAborted(trace, body);
  const reachedLine = lastEvent !== undefined && (isAborted || endedBefore(trace, body, lastEvent))
    ? lineOfEvent(trace, lastEvent)
    : Infinity;
  const exit = sureReturn(trace, body);
  const linesOf = (statement: RoutineStatement | undefined): number[] =>
    statement
      ? [
        ...linesOf(statement.parent),
        ...ownLines(trace, body, statement, { isTelling: telling.has(statement), focus }),
      ]
      : [];
  return statements.flatMap((statement, index) => {
    // One statement is enough to show that a stretch did not run.
    const isMoreUnrun = unrun.has(statement) && unrun.has(statements[index - 1] ?? statement);
    const givesContext = isFunction && earliestLineOf(statement) <= reachedLine && !isMoreUnrun;
    const weight = weights.get(statement) ?? (givesContext ? CONTEXT * most(ranked) : 0);
    const suspicion = lacksArguments(trace, body) || telling.has(statement)
      ? TELLING
      : switches.has(statement)
      ? SWITCH
      : weight && suspicionOf(trace, body, statement) * (isRoutine ? ROUTINE : 1);
    // A closure's line is often shown with the function around it.
    const worth = Math.sqrt(weight) * suspicion * (isClosure ? 0.6 : 1);
    if (worth < LEAST_WORTH) return [];
    const shown = isFunction && statements.length <= FEW_STATEMENTS
      ? statements.filter((each) => each === statement || !isAborted || each.line <= reachedLine)
      : withOnlyBody(statement, statements);
    // What did not run is read wrongly without the return that was taken.
    const way = exit && unrun.has(statement) ? [exit, ...shown] : shown;
    const named = new Set(way.flatMap(variablesAround));
    const lines = [
      ...declared.filter(({ name }) => named.has(name)).map(({ line }) => line),
      ...way.flatMap(linesOf),
    ];
    return {
      line: statement.line,
      lines,
      worth,
      isTelling: telling.has(statement) || suspicion > TELLING,
    };
  });
}

/** A head says little without its body, which is shown where it is one statement. */
function withOnlyBody(
  head: RoutineStatement,
  statements: readonly RoutineStatement[],
): RoutineStatement[] {
  const [inner, other] = statements.filter(({ parent }) => parent === head);
  return inner && !other ? [head, ...withOnlyBody(inner, statements)] : [head];
}

/** The variables that a statement and the heads around it name. */
function variablesAround(statement: RoutineStatement): string[] {
  const { targets, parent } = statement;
  const parts = [...partsRead(statement), ...targets.flatMap(inOrderOfEvaluation)];
  return [
    ...parts.flatMap((part) => part.kind === "variable" ? part.name : []),
    ...parent ? variablesAround(parent) : [],
  ];
}

/** A statement in a loop may have run in an earlier turn, before any line of that loop. */
function earliestLineOf(statement: RoutineStatement): number {
  return statement.parent && isInLoop(statement)
    ? earliestLineOf(statement.parent)
    : statement.line;
}

/** An `exit` stands right after the call's last event, in the same branch. */
function endedBefore(trace: Trace, { routine }: Body, lastEvent: BodyEvent): boolean {
  const last = statementOf(trace, routine, lastEvent);
  const next = last && routine.statements[routine.statements.indexOf(last) + 1];
  return next?.kind === "exit" && next.parent === last?.parent && next.isInElse === last?.isInElse;
}

/** Of a long statement, the first line and those in `focus`, or else those that did something. */
function ownLines(
  trace: Trace,
  { events }: Body,
  statement: RoutineStatement,
  { isTelling, focus }: { isTelling: boolean; focus: readonly number[] },
): number[] {
  const { line, endLine } = statement;
  if (endLine - line < (isTelling || hasCallsOnly(statement) ? 2 : 1) * LONG_STATEMENT) {
    return Array.from({ length: endLine - line + 1 }, (_, at) => line + at);
  }
  const focused = focus.filter((at) => at > line && at <= endLine);
  const active = events.map((event) => lineOfEvent(trace, event))
    .filter((at) => spans(statement, at));
  const shown = [...new Set([line, ...focused.length > 0 ? focused : active])]
    .slice(0, LONG_STATEMENT);
  return [...new Set([...shown, ...restOfTexts(statement, shown)])];
}

/** Any argument of a call, and any link of a chain, may be the wrong one. */
function hasCallsOnly({ reads }: RoutineStatement): boolean {
  return reads.every((read) =>
    read.kind === "call" &&
    read.args.every((part) => part.kind !== "literal" || part.closureOffset === undefined)
  );
}

/** A text of several lines, such as a query, says little by its first. */
function restOfTexts(statement: RoutineStatement, shown: readonly number[]): number[] {
  return partsRead(statement).flatMap(({ line, code }) =>
    shown.includes(line) && /^["'<]/.test(code)
      ? code.split("\n").slice(0, LONG_STATEMENT).map((_, at) => line + at)
      : []
  );
}
