/** A trace names a closure by its lines, so those that share a line read as one. The source tells them apart. */

import { callsIn } from "../../php/source/routine-statements.ts";
import { routinesIn, type RoutineSummary } from "../../php/source/routines.ts";
import type { Callee } from "../reader/call-index.ts";
import { calledName } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { closuresFitting, routineOf } from "./body.ts";
import { surelyCalls } from "./returns.ts";

const CLOSURE_WORDS = /\b(fn|function)\b.*\b(fn|function)\b/i;

/** Gives each such closure a callee of its own. A call that is in doubt keeps the shared one. */
export async function separateClosures(trace: Trace): Promise<void> {
  const shared = new Map<Callee, RoutineSummary[]>();
  for (const callee of trace.callees) {
    const { shortName, definition } = callee;
    if (shortName !== "{closure}" || !definition || !trace.isProjectCallee(callee)) continue;
    const source = trace.source(definition.file);
    // Most lines have one closure, and need no parsing.
    if (!source || !CLOSURE_WORDS.test(source.line(definition.line))) continue;
    const fitting = closuresFitting(await routinesIn(source), definition);
    if (fitting.length > 1) shared.set(callee, fitting);
  }
  const separate = new Map<RoutineSummary, Callee>();
  const passed = new Map<number, RoutineSummary[]>();
  const ordinals = new Map<number, number>();
  for (const call of trace.callsOf((callee) => shared.has(callee))) {
    await trace.giveWay();
    const callee = trace.callee(call);
    const all = shared.get(callee) ?? [];
    const taker = trace.stack(call).find((frame) => frame !== call && trace.isFromProject(frame)) ??
      0;
    if (!passed.has(taker)) passed.set(taker, await closuresPassedTo(trace, taker, ordinals));
    const given = all.filter((closure) => passed.get(taker)?.includes(closure));
    const [only, other] = given.length === 1 && !trace.isProject(trace.parent(call))
      ? given
      : all.filter((closure) => mayHaveRun(trace, call, closure));
    if (!only || other) continue;
    if (!separate.has(only)) separate.set(only, { ...callee, startOffset: only.startOffset });
    trace.setCallee(call, separate.get(only) ?? callee);
  }
}

/** The closures that stand in the brackets of a project's call. */
async function closuresPassedTo(
  trace: Trace,
  call: number,
  ordinals: Map<number, number>,
): Promise<RoutineSummary[]> {
  const caller = trace.parent(call);
  const { definition } = trace.callee(caller);
  const [routine, source] = [await routineOf(trace, caller), trace.source(definition?.file ?? "")];
  if (!call || !routine || !source) return [];
  const [name, line] = [calledName(trace, call), trace.line(call)];
  const written = routine.statements.filter((each) => each.line <= line && line <= each.endLine)
    .flatMap(callsIn).filter((each) => each.name === name);
  // `->map(…)->map(…)` makes its calls in the order of the source.
  const earlier = written.length < 2 ? 0 : ordinalOf(trace, call, ordinals);
  const isSure = written.every((each) => each.line === written[0]?.line);
  const starts = (isSure ? written[earlier % written.length]?.args ?? [] : [])
    .map((argument) => argument.kind === "literal" ? argument.closureOffset : undefined);
  return (await routinesIn(source)).filter(({ startOffset }) => starts.includes(startOffset));
}

/** How many calls of that name its caller had made on that line. `known` gets all of the caller's at once. */
function ordinalOf(trace: Trace, call: number, known: Map<number, number>): number {
  const counts = new Map<string, number>();
  for (const sibling of known.has(call) ? [] : trace.children(trace.parent(call))) {
    const key = `${trace.line(sibling)} ${calledName(trace, sibling)}`;
    const earlier = counts.get(key) ?? 0;
    known.set(sibling, earlier);
    counts.set(key, earlier + 1);
  }
  return known.get(call) ?? 0;
}

/** What a call did first rules out the closures that do no such thing. */
function mayHaveRun(trace: Trace, call: number, { statements }: RoutineSummary): boolean {
  const names = statements.flatMap(callsIn).map(({ name }) => name);
  const made = trace.children(call).map((child) => calledName(trace, child))
    .find((name) => !/^(__|offset|loadclass$|\{closure)/.test(name));
  return made === undefined
    ? !statements.some(({ reads, parent }) => !parent && reads.some(surelyCalls))
    : names.includes(made) || names.includes("");
}
