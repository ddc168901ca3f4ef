/** The `if` and `switch` statements that decide whether a statement runs. */

import { isInLoop, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { type Body, bodyOf, lineOfEvent, rewoundTo, spans, statementOf } from "../flow/body.ts";
import { truthOf } from "../flow/conditions.ts";
import { Operands } from "../flow/operands.ts";
import { leavesRow } from "../flow/returns.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_TESTS = 2;

export interface EnclosingTest {
  readonly body: Body;
  readonly head: RoutineStatement;
  /** The statement runs if the test is false. */
  readonly isInElse: boolean;
  /** It stands before the statement, and one of its branches leaves. */
  readonly isExit?: boolean;
}

/**
 * Innermost first, with the earlier ones that may leave before it, and on to those around the
 * `include` of its file. A loop ends the list.
 */
export async function testsAround(
  trace: Trace,
  body: Body,
  inner: RoutineStatement,
): Promise<EnclosingTest[]> {
  const { parent, isInElse } = inner;
  const exits = exitsBefore(body, inner);
  if (parent?.construct === "if" || parent?.construct === "switch") {
    return [...exits, { body, head: parent, isInElse }, ...await testsAround(trace, body, parent)];
  }
  if (parent) return exits;
  const { frame } = body;
  const includer = trace.callee(frame).kind === "include" && trace.isFromProject(frame) &&
    await bodyOf(trace, trace.parent(frame), trace.start(frame));
  const statement = includer && statementOf(trace, includer.routine, frame);
  return [...exits, ...includer && statement ? await testsAround(trace, includer, statement) : []];
}

function exitsBefore(body: Body, inner: RoutineStatement): EnclosingTest[] {
  const { statements } = body.routine;
  return statements.slice(0, statements.indexOf(inner)).toReversed().flatMap((head) => {
    const isSibling = head.construct === "if" && head.parent === inner.parent &&
      head.isInElse === inner.isInElse && head.branch === inner.branch;
    const exit = isSibling && statements.find((each) => each.parent === head && leaves(each));
    return exit ? { body, head, isInElse: !exit.isInElse, isExit: true } : [];
  });
}

function leaves({ kind, construct }: RoutineStatement): boolean {
  return /^(return|throw|exit)$/.test(kind) || construct === "continue" || construct === "break";
}

/**
 * Of the tests around a statement that did not run, those that may have kept it from running. A test
 * that went the other way hides those in it, and one that was reached clears those around it.
 */
export function decidingTests(
  trace: Trace,
  body: Body,
  tests: readonly EnclosingTest[],
): EnclosingTest[] {
  const open: EnclosingTest[] = [];
  // Its file ran, so the tests around the `include` were passed.
  for (const test of tests.filter((each) => each.body === body).toReversed()) {
    const { head, isInElse } = test;
    const wasReached = body.events.some((event) => spans(head, lineOfEvent(trace, event)));
    if (wasReached) open.length = 0;
    else if (body.isWhole && leavesRow(trace, head)) break;
    const truth = isInLoop(head) || head.construct !== "if"
      ? undefined
      : truthOf(new Operands(trace, rewoundTo(trace, body, head), head), head.reads[0]);
    if (truth === isInElse) return [test];
    if (truth === undefined) open.unshift(test);
  }
  return open.slice(0, MAX_TESTS);
}
