/**
 * Ranks the project's statements by how much they bear on a symptom. Weight starts where the
 * symptom showed, and each statement passes it on to what it depended on.
 */

import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { mayBeCompiled } from "../../project/templates.ts";
import { type Body, bodyOf, offsetOfEvent, spans, statementOf } from "../flow/body.ts";
import { possibleReturns } from "../flow/returns.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { Dependencies, scaled, type WeightedPoint } from "./dependencies.ts";
import { ProjectCalls } from "./project-calls.ts";

/** A point of the run at which the symptom showed. `call` may be any call. */
export interface Clue extends WeightedPoint {
  /** Its own statement is the likely fault, and is shown whole. */
  readonly isTelling?: boolean;
}

export interface RankedCall {
  readonly body: Body;
  readonly weights: Map<RoutineStatement, number>;
  readonly telling: Set<RoutineStatement>;
  /** The statements that turned a flag, or had it turned. */
  readonly switches: Set<RoutineStatement>;
}

const PASSED_ON = 0.95;
const CALLEES_SHARE = 0.2;
const LEAST_WEIGHT = 0.0005;
const MAX_STEPS = 1500;

export async function rankCalls(trace: Trace, clues: readonly Clue[]): Promise<RankedCall[]> {
  if (clues.length === 0) return [];
  const graph = await ProjectCalls.read(trace, clues);
  const ranked = new Map<number, RankedCall | undefined>();
  const pending: Clue[] = scaled(
    clues.flatMap((clue) => {
      const call = graph.has(clue.call) ? clue.call : graph.callerOf(clue.call);
      return call ? { ...clue, call, line: call === clue.call ? clue.line : undefined } : [];
    }),
    1,
  );
  for (let step = 0; step < MAX_STEPS; step++) {
    const clue = pending.sort((a, b) => a.weight - b.weight).pop();
    if (!clue) break;
    const { isTelling, ...point } = clue;
    if (!ranked.has(point.call)) {
      const body = await bodyOf(trace, point.call);
      pending.push(...calleesOf(trace, graph, point));
      ranked.set(
        point.call,
        body && { body, weights: new Map(), telling: new Set(), switches: new Set() },
      );
    }
    const { body, weights, telling, switches } = ranked.get(point.call) ?? {};
    if (!body || !weights) continue;
    const statements = statementsAt(trace, body, point);
    const weight = point.weight / Math.max(1, statements.length);
    const next = statements.flatMap((statement) => {
      if (isTelling) telling?.add(statement);
      if (point.isSwitch) switches?.add(statement);
      const dependencies = new Dependencies(trace, graph, body, point, statement);
      const onlyPasses = point.argument &&
        dependencies.parts.every(({ kind }) => kind === "variable");
      weights.set(statement, (onlyPasses ? weight / 20 : weight) + (weights.get(statement) ?? 0));
      return scaled(dependencies.all(), PASSED_ON * weight, 1);
    });
    // A parameter or a promoted property is set by no statement, but by the caller.
    const caller = statements.length === 0 && !point.isFromAbove &&
      !mayBeCompiled(body.file.path) &&
      graph.callerOf(point.call);
    if (caller) next.push({ call: caller, offset: trace.start(point.call), weight });
    pending.push(...next.filter((each) => each.weight >= LEAST_WEIGHT));
  }
  return [...ranked.values()].flatMap((call) => call?.weights.size ? call : []);
}

/** Any statement of a function that matters may be shown, and so may what that calls. */
function calleesOf(trace: Trace, graph: ProjectCalls, { call, weight }: WeightedPoint): Clue[] {
  const calls = trace.callee(call).kind === "function" ? graph.childrenOf(call) : [];
  const lastCalls = new Map(
    calls.filter((each) => leadingCall(trace, each))
      .map((each) => [trace.callee(each), each]),
  );
  return sharing(
    [...lastCalls.values()].map((each) => ({
      call: each,
      offset: trace.end(each),
      isFromAbove: true,
    })),
    weight * CALLEES_SHARE,
  ).filter((clue) => clue.weight >= LEAST_WEIGHT);
}

function statementsAt(trace: Trace, body: Body, point: Clue): RoutineStatement[] {
  const { routine, events, frame } = body;
  const { line, offset } = point;
  const named = point.statement ??
    (line === undefined ? undefined : routine.statements.findLast((each) => spans(each, line)));
  if (named) return [named];
  const result = trace.result(frame);
  const hasEnded = offset >= trace.end(frame) - 1 && result?.kind !== "unset";
  const returns = hasEnded && result
    ? possibleReturns(trace, body).filter(({ reads }) => reads.length > 0)
    : [];
  if (returns.length > 0) return returns;
  const earlier = events.filter((event) => offsetOfEvent(trace, event) <= offset);
  // A function without a result is called for all that it does.
  const ran = (hasEnded ? earlier : earlier.slice(-1))
    .flatMap((event) => statementOf(trace, routine, event) ?? []);
  return [...new Set(ran)].slice(-10);
}

export function sharing(points: readonly Omit<Clue, "weight">[], weight: number): Clue[] {
  return points.map((point) => ({ ...point, weight: weight / points.length }));
}
