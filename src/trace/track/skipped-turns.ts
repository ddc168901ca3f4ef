/** A sum or a list that a loop makes lacks the items that a test in that loop turned away. */

import { toBytes } from "../../bytes.ts";
import { callsIn, isInLoop, type RoutineStatement } from "../../php/source/routine-statements.ts";
import type { SkippedTurns } from "../answers/track.ts";
import { type Body, bodyOf, isAssignment, spans } from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import { calledName } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { testsAround } from "./enclosing-tests.ts";

const FALSY = /^(FALSE|NULL|0|''|'0'|\[\])$/;

/** Of the tests before `statement` in its loop, the innermost that is one call and kept it from running. */
export async function skippedTurnsOf(
  trace: Trace,
  { frame }: Body,
  statement: RoutineStatement,
): Promise<SkippedTurns | undefined> {
  const body = isInLoop(statement) ? await bodyOf(trace, frame) : undefined;
  if (!body?.isWhole || trace.templateOf(body.file.path)) return undefined;
  for (const { head, isInElse } of await testsAround(trace, body, statement)) {
    const [test] = head.construct === "if" && isInLoop(head) ? head.reads : [];
    const isNegated = test?.kind === "operation" && test.operator === "!";
    const asked = isNegated ? test.operands[0] : test;
    const isOnlyOfName = asked?.kind === "call" &&
      callsIn(head).filter(({ name }) => name === asked.name).length === 1;
    if (!isOnlyOfName) continue;
    const calls = body.events.flatMap((event) =>
      !isAssignment(event) && spans(head, trace.line(event)) &&
        calledName(trace, event) === toBytes(asked.name)
        ? event
        : []
    );
    const skipped = calls.filter((call) => {
      const traced = trace.tracedResult(call);
      return traced !== undefined && FALSY.test(traced) !== (isNegated !== isInElse);
    });
    const [first] = skipped;
    if (first === undefined) continue;
    const call = describeCall(trace, first);
    return { code: head.code, count: skipped.length, total: calls.length, call };
  }
  return undefined;
}
