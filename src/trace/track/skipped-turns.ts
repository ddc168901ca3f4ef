/** A sum or a list that a loop makes lacks the items that a test in that loop turned away. */

import { toBytes } from "../../bytes.ts";
import {
  callsIn,
  isInLoop,
  partsRead,
  type RoutineStatement,
} from "../../php/source/routine-statements.ts";
import type { SkippedTurns } from "../answers/track.ts";
import {
  type Body,
  bodyOf,
  isAssignment,
  offsetOfEvent,
  spans,
  statementOf,
} from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import { calledName } from "../reader/magic-calls.ts";
import type { BodyEvent, Trace } from "../reader/trace.ts";
import { testsAround } from "./enclosing-tests.ts";

const FALSY = /^(FALSE|NULL|0|''|'0'|\[\])$/;

/** Of the tests before `statement` in its loop, the innermost that is one call and kept it from running. */
export async function skippedTurnsOf(
  trace: Trace,
  { frame, before }: Body,
  statement: RoutineStatement,
): Promise<SkippedTurns | undefined> {
  const body = isInLoop(statement) ? await bodyOf(trace, frame) : undefined;
  if (!body?.isWhole || trace.templateOf(body.file.path)) return undefined;
  const tests = await testsAround(trace, body, statement);
  if (tests.length === 0) return undefined;
  const events = eventsOfSum(trace, body, statement, before);
  for (const { head, isInElse } of tests) {
    const [test] = head.construct === "if" && isInLoop(head) ? head.reads : [];
    const isNegated = test?.kind === "operation" && test.operator === "!";
    const asked = isNegated ? test.operands[0] : test;
    const isOnlyOfName = asked?.kind === "call" &&
      callsIn(head).filter(({ name }) => name === asked.name).length === 1;
    if (!isOnlyOfName) continue;
    const calls = events.flatMap((event) =>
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

/**
 * The events since the variable was last started anew, and until it next is. None if a second
 * statement in a loop added to it, since that may have taken the items which the first did not.
 */
function eventsOfSum(
  trace: Trace,
  { routine, events }: Body,
  adder: RoutineStatement,
  point: number,
): readonly BodyEvent[] {
  const variable = (adder.targets[0]?.code ?? adder.alters[0] ?? "").replace(/\[.*/s, "");
  const writes = events.filter(isAssignment)
    .filter(({ target }) => target.replace(/\[.*/s, "") === variable)
    .map((write) => ({ write, statement: statementOf(trace, routine, write) }))
    .filter(({ statement }) => statement !== adder);
  const starts = writes.filter(({ write, statement }) =>
    write.operator === "=" && !write.target.endsWith("[]") && statement &&
    partsRead(statement).every(({ code }) => code !== variable)
  );
  const wholeStarts = starts.filter(({ write }) => write.target === variable)
    .map(({ write }) => write.offset);
  const from = wholeStarts.findLast((offset) => offset < point) ?? 0;
  const to = wholeStarts.find((offset) => offset >= point) ?? Infinity;
  const isWithin = (offset: number): boolean => from < offset && offset < to;
  const hasSecondAdder = writes.some((each) =>
    isWithin(each.write.offset) && !starts.includes(each) &&
    (!each.statement || isInLoop(each.statement))
  );
  return hasSecondAdder ? [] : events.filter((event) => isWithin(offsetOfEvent(trace, event)));
}
