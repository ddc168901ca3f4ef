/** The project's statements that bear most on a symptom, with their values. */

import { inOrderOfEvaluation } from "../../php/source/expressions.ts";
import { referenceLoopBefore } from "../../php/source/loop-items.ts";
import { isInLoop, partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { parameterNames } from "../../php/source/routines.ts";
import { mayBeCompiled } from "../../project/templates.ts";
import type { Excerpt } from "../answers/call-view.ts";
import type { RunText } from "../answers/track.ts";
import { type Body, lineOfEvent, spans, statementOf } from "../flow/body.ts";
import { describeWithResult, mayHaveAborted, sureReturn } from "../flow/returns.ts";
import { unrunStatements } from "../flow/unrun.ts";
import { recordedLines } from "../questions/call-view.ts";
import { registrationOf } from "../questions/hook-registrations.ts";
import { describeCall } from "../reader/describe.ts";
import { isModelUpkeep } from "../reader/own-calls.ts";
import { isRepeatedResult } from "../reader/repeated-result.ts";
import type { BodyEvent, Trace } from "../reader/trace.ts";
import { cacheHitIn } from "./cache-clues.ts";
import { type Clue, rankCalls, type RankedCall } from "./rank.ts";
import { defaultsUsed, otherCallsOf } from "./excerpt-head.ts";
import { isRoutineCall } from "./routine-calls.ts";
import { changesGivenDateIn, LONG_STATEMENT, suspicionOf } from "./suspicion.ts";

const MAX_EXCERPTS = 40;
/** A function with no more is shown whole. */
const FEW_STATEMENTS = 4;
/** Below this, a statement is more likely to mislead. */
const LEAST_WORTH = 0.05;
const LEAST_SHARE = 0.02;
const TELLING = 8;
const SWITCH = 3;
/** The share of its function's best weight that any statement has, as it gives the context. */
const CONTEXT = 0.1;

export interface ExcerptContext {
  readonly inputs: readonly RunText[];
  /** Otherwise a function that the script's end cut off, as a router's, is only its frame. */
  readonly asksWhyItEnded: boolean;
  readonly tracked: string | undefined;
}

/** For each function its weightiest call. */
export async function excerptsFor(
  trace: Trace,
  clues: readonly Clue[],
  { inputs, asksWhyItEnded, tracked }: ExcerptContext,
): Promise<Excerpt[]> {
  const calls = (await rankCalls(trace, clues)).sort((a, b) => most(b) - most(a))
    .filter(({ body }) =>
      !mayBeCompiled(body.file.path) && !isModelUpkeep(trace, body.frame) &&
      !addedNothing(trace, body.frame) &&
      (clues.some(({ call }) => call === body.frame) || !onlyStartsFramework(trace, body.frame))
    );
  const excerpts: Excerpt[] = [];
  for (const [ranked, ...others] of Map.groupBy(calls, ({ body }) => body.routine).values()) {
    if (!ranked || excerpts.length === MAX_EXCERPTS) break;
    const { frame, routine } = ranked.body;
    const call = await describeWithResult(trace, frame);
    const isFrame = !asksWhyItEnded && call.isAborted && !call.hasThrown &&
      clues.every((clue) => clue.call !== frame);
    const isRoutine = isFrame || isRoutineCall(trace, ranked.body, inputs);
    const naming = (trace.source(ranked.body.file.path)?.range(routine.line, routine.endLine) ?? [])
      .filter(({ text }) => tracked && text.includes(`'${tracked}'`)).map(({ number }) => number);
    const focus = [...naming, ...clues.flatMap(({ call, line }) => call === frame && line || [])];
    const unrun = unrunStatements(trace, ranked.body);
    const parts = partsOfCall(trace, ranked, { isRoutine, focus, unrun });
    if (parts.length === 0) continue;
    const twin = others.map(({ body }) => body.frame).find((other) =>
      isRepeatedResult(trace, frame, other) &&
      !trace.hasSameArguments(other, frame)
    );
    const lines = (await recordedLines(trace, ranked.body))
      .filter(({ number }) => parts.some((part) => part.lines.includes(number)));
    excerpts.push({
      call,
      parameters: parameterNames(routine),
      twin: twin === undefined ? undefined : describeCall(trace, twin),
      otherCalls: twin === undefined ? otherCallsOf(trace, frame) : [],
      defaults: defaultsUsed(trace, ranked.body),
      addedBy: lacksArguments(trace, ranked.body) ? await registrationOf(trace, frame) : undefined,
      lines: lines.map((line) => {
        const statement = routine.statements.find((each) => each.line === line.number);
        const isSkipped = statement !== undefined && unrun.has(statement);
        const changesGivenDate = statement !== undefined &&
          changesGivenDateIn(trace, ranked.body, statement);
        const referenceLine = statement && referenceLoopBefore(routine, statement)?.line;
        const isCacheHit = line.values.some(({ call, count }) =>
          call && count === 1 && cacheHitIn(trace, call)
        );
        return {
          ...line,
          branch: statement?.branch,
          isSkipped,
          changesGivenDate,
          isCacheHit,
          referenceLine,
        };
      }),
      lastLine: routine.statements.at(-1)?.line ?? 0,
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

/** A library asked the project for a part of a query, and got none. */
function addedNothing(trace: Trace, call: number): boolean {
  return trace.frameworks.queryFilters.some(({ method }) =>
    method === trace.callee(call).shortName
  ) &&
    trace.tracedResult(call) === "''";
}

/** A hook gives a callback only as many arguments as it was registered for. */
function lacksArguments(trace: Trace, { frame, routine }: Body): boolean {
  return !trace.isFromProject(frame) &&
    trace.tracedArguments(frame).length < routine.parameters.length;
}

function most({ weights }: RankedCall): number {
  return Math.max(...weights.values());
}

function partsOfCall(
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
      : weight && suspicionOf(trace, body, statement) * (isRoutine ? 0.1 : 1);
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
