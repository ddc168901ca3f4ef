/** The project's statements that bear most on a symptom, with their values. */

import type { Expression } from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routines.ts";
import { mayBeCompiled } from "../../project/templates.ts";
import type { Excerpt } from "../answers/call-view.ts";
import { type Body, isAssignment, lineOfEvent, spans, statementOf } from "../flow/body.ts";
import { describeWithResult, isInLoop, surelyCalls, UNTRACED } from "../flow/returns.ts";
import { recordedLines } from "../questions/call-view.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { BodyEvent, Trace } from "../reader/trace.ts";
import { partsRead } from "./dependencies.ts";
import { type Clue, rankCalls, type RankedCall } from "./rank.ts";

const MAX_EXCERPTS = 40;
/** A function with no more is shown whole. */
const FEW_STATEMENTS = 4;
const LONG_STATEMENT = 5;
/** Below this, a statement is more likely to mislead. */
const LEAST_WORTH = 0.15;
/** The share of its function's best weight that any statement has, as it gives the context. */
const CONTEXT = 0.1;
/** PHP does something here that its reader often does not expect. */
const PITFALL_OPERATOR = /^(==|!=|<>|<=>|empty|bool|float)$/;
const PITFALL_CALL =
  /^(array_(merge|filter|unique|search|diff|slice|combine|flip)|unique|[uak]*r?sort|strtotime|preg_(match|replace|split)\w*|explode|sprintf|substr|str(i?pos)|[lr]?trim|round|intdiv|floor|stoppropagation)$/;
const CHANGES_DATE = /^(modify|add|sub|set|startof|endof|next|previous)/;

/** For each function its weightiest call. */
export async function excerptsFor(trace: Trace, clues: readonly Clue[]): Promise<Excerpt[]> {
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
      lines: lines.map((line) => {
        const statement = statements.find((each) => each.line === line.number);
        const isSkipped = statement !== undefined && wasSkipped(trace, ranked.body, statement);
        return { ...line, branch: statement?.branch, isSkipped };
      }),
      lastLine: statements.at(-1)?.line ?? 0,
      parts,
    });
  }
  return excerpts;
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

function most({ weights }: RankedCall): number {
  return Math.max(...weights.values());
}

function partsOfCall(trace: Trace, ranked: RankedCall): Excerpt["parts"] {
  const { body, weights } = ranked;
  const { statements, parameters, declarationLines, isClosure } = body.routine;
  const isFunction = trace.callee(body.frame).kind === "function";
  // A hook gives a callback only as many arguments as it was registered for.
  const lacksArguments = !trace.isFromProject(body.frame) &&
    trace.tracedArguments(body.frame).length < parameters.length;
  const lastEvent = body.events.at(-1);
  const reachedLine = lastEvent !== undefined && endedBefore(trace, body, lastEvent)
    ? lineOfEvent(trace, lastEvent)
    : Infinity;
  const linesOf = (statement: RoutineStatement | undefined): number[] =>
    statement ? [...linesOf(statement.parent), ...ownLines(trace, body, statement)] : [];
  return statements.flatMap((statement) => {
    const givesContext = isFunction && (statement.line <= reachedLine || isInLoop(statement));
    const weight = weights.get(statement) ?? (givesContext ? CONTEXT * most(ranked) : 0);
    const suspicion = lacksArguments ? 8 : weight && suspicionOf(trace, body, statement);
    // A closure's line is often shown with the function around it.
    const worth = Math.sqrt(weight) * suspicion * (isClosure ? 0.6 : 1);
    if (worth < LEAST_WORTH) return [];
    const inner = statements.filter(({ parent }) => parent === statement);
    const shown = isFunction && statements.length <= FEW_STATEMENTS
      ? statements
      : [statement, ...inner.length === 1 ? inner : []];
    return { line: statement.line, lines: [...declarationLines, ...shown.flatMap(linesOf)], worth };
  });
}

/** An `exit` stands right after the call's last event, in the same branch. */
function endedBefore(trace: Trace, { routine }: Body, lastEvent: BodyEvent): boolean {
  const last = statementOf(trace, routine, lastEvent);
  const next = last && routine.statements[routine.statements.indexOf(last) + 1];
  return next?.kind === "exit" && next.parent === last?.parent && next.isInElse === last?.isInElse;
}

/** Of a long statement, the first line and those that did something. */
function ownLines(trace: Trace, { events }: Body, statement: RoutineStatement): number[] {
  const { line, endLine } = statement;
  if (endLine - line < LONG_STATEMENT) {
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
  if (calls.some((call) => changesDate(trace, call)) && !parts.some(makesDate)) return 20;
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
