/** What each of two compared runs did where they part. */

import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import type { BranchSide } from "../answers/comparison.ts";
import { type Body, bodyOf, isAssignment, offsetOfEvent } from "../flow/body.ts";
import { sureReturn } from "../flow/returns.ts";
import type { BodyEvent, Trace } from "../reader/trace.ts";
import { valuesOfStatement } from "../track/explain-statement.ts";
import { Searches } from "../track/searches.ts";
import { codeAt } from "../track/literals.ts";

export type Both<T> = readonly [T, T];

/** The runs parted between the lines of `stretch`, so a condition there decided it. */
export async function sideOf(
  trace: Trace,
  frame: number,
  event: BodyEvent | undefined,
  stretch: { from: number; to: number },
): Promise<BranchSide> {
  const isOwn = trace.isProject(frame);
  const place = event === undefined
    ? undefined
    : isAssignment(event)
    ? trace.place(event.file, event.line)
    : isOwn
    ? trace.site(event)
    : trace.home(event);
  const name = event === undefined
    ? ""
    : isAssignment(event)
    ? event.target
    : trace.callee(event).name;
  const next = place && { place, code: isOwn && codeAt(trace, place) || name };
  const before = event === undefined ? undefined : offsetOfEvent(trace, event);
  const body = isOwn ? await bodyOf(trace, frame, before) : undefined;
  const heads =
    body?.routine.statements.filter(({ kind, line, endLine }) =>
      (kind === "condition" || kind === "foreach") && endLine >= stretch.from && line <= stretch.to
    ) ?? [];
  const around = body?.routine.statements.find(({ line }) => line === stretch.to)?.parent;
  const head = heads.find((each) => each === around) ?? heads.at(-1);
  return { call: frame, next, condition: body && head && await conditionOf(trace, body, head) };
}

async function conditionOf(
  trace: Trace,
  body: Body,
  head: RoutineStatement,
): Promise<BranchSide["condition"]> {
  const values = await valuesOfStatement(new Searches(trace, []), { body }, head);
  return { ...values, place: trace.place(body.file.path, head.line) };
}

/** If the two calls surely left by different `return`s. The condition around the earlier one decided it. */
export async function sidesAtReturns(
  traces: Both<Trace>,
  calls: Both<number>,
): Promise<Both<BranchSide> | undefined> {
  const [first, second] = await Promise.all(traces.map(async (trace, side) => {
    const body = await bodyOf(trace, calls[side] ?? 0);
    const exit = body && !trace.home(body.frame)?.compiled && sureReturn(trace, body);
    return exit ? { trace, body, exit } : undefined;
  }));
  if (!first || !second || first.exit.line === second.exit.line) return undefined;
  const head = (first.exit.line < second.exit.line ? first : second).exit.parent;
  const describe = async ({ trace, body, exit }: typeof first): Promise<BranchSide> => {
    const own = head && body.routine.statements.find(({ line }) => line === head.line);
    return {
      call: body.frame,
      next: { place: trace.place(body.file.path, exit.line), code: exit.code },
      condition: own && await conditionOf(trace, body, own),
    };
  };
  return [await describe(first), await describe(second)];
}
