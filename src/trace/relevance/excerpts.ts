/** The project's statements that bear most on a symptom, with their values. */

import { referenceLoopBefore } from "../../php/source/loop-items.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { parameterNames } from "../../php/source/routines.ts";
import { mayBeCompiled } from "../../project/templates.ts";
import type { Excerpt, ExcerptLine, ViewedLine } from "../answers/call-view.ts";
import type { RunText } from "../answers/track.ts";
import { type Body, spans } from "../flow/body.ts";
import { describeWithResult } from "../flow/returns.ts";
import { unrunStatements } from "../flow/unrun.ts";
import { recordedLines } from "../questions/call-view.ts";
import { registrationOf } from "../questions/hook-registrations.ts";
import { describeCall } from "../reader/describe.ts";
import { isModelUpkeep } from "../reader/own-calls.ts";
import { isRepeatedResult } from "../reader/repeated-result.ts";
import type { Trace } from "../reader/trace.ts";
import { Searches } from "../track/searches.ts";
import { cacheHitIn } from "./cache-clues.ts";
import { type Clue, rankCalls } from "./rank.ts";
import { constantsOn } from "./excerpt-constants.ts";
import { defaultsUsed, otherCallsOf } from "./excerpt-head.ts";
import { lacksArguments, most, partsOfCall } from "./excerpt-parts.ts";
import { isRoutineCall } from "./routine-calls.ts";
import { changesGivenDateIn } from "./suspicion.ts";

const MAX_EXCERPTS = 40;
const LEAST_SHARE = 0.02;
/** The value of a property costs a search of the trace, so only the weightiest functions get those. */
const WITH_PROPERTIES = 12;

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
      (clues.some(({ call, line, statement }) => call === body.frame && (line ?? statement)) ||
        !onlyStartsFramework(trace, body.frame))
    );
  const excerpts: Excerpt[] = [];
  const searches = new Searches(trace, []);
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
    const lines = (await recordedLines(
      trace,
      ranked.body,
      excerpts.length < WITH_PROPERTIES ? searches : undefined,
    ))
      .filter(({ number }) => parts.some((part) => part.lines.includes(number)));
    excerpts.push({
      call,
      parameters: parameterNames(routine),
      twin: twin === undefined ? undefined : describeCall(trace, twin),
      otherCalls: twin === undefined ? otherCallsOf(trace, frame) : [],
      defaults: defaultsUsed(trace, ranked.body),
      addedBy: lacksArguments(trace, ranked.body) ? await registrationOf(trace, frame) : undefined,
      lines: await Promise.all(lines.map((line) => annotated(trace, ranked.body, line, unrun))),
      lastLine: routine.statements.at(-1)?.line ?? 0,
      parts,
    });
  }
  return withoutLesserParts(excerpts);
}

async function annotated(
  trace: Trace,
  body: Body,
  line: ViewedLine,
  unrun: ReadonlySet<RoutineStatement>,
): Promise<ExcerptLine> {
  const { routine } = body;
  const statement = routine.statements.find((each) => each.line === line.number);
  const running = routine.statements.filter((each) => spans(each, line.number) && !unrun.has(each));
  return {
    ...line,
    branch: statement?.branch,
    isSkipped: statement !== undefined && unrun.has(statement),
    constants: await constantsOn(trace, body, running, line.number),
    changesGivenDate: statement !== undefined && changesGivenDateIn(trace, body, statement),
    isCacheHit: line.values.some(({ call, count }) =>
      call && count === 1 && cacheHitIn(trace, call)
    ),
    referenceLine: statement && referenceLoopBefore(routine, statement)?.line,
  };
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
