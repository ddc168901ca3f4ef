/** What makes a statement likely to be wrong, whatever the symptom. */

import type { Expression } from "../../php/source/expressions.ts";
import { referenceLoopBefore } from "../../php/source/loop-items.ts";
import { isInLoop, partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { type Body, isAssignment, spans } from "../flow/body.ts";
import { UNTRACED } from "../flow/returns.ts";
import { changesDate } from "../questions/changed-dates.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { defaultsUsed } from "./excerpt-head.ts";

export const LONG_STATEMENT = 5;
/** PHP does something here that its reader often does not expect. */
const PITFALL_OPERATOR = /^(==|!=|<>|<=>|empty|bool|float)$/;
/** A list of states in the source often lacks one that was added later. */
const TESTS_LIST = /^((or|and)?where)?(not)?in$|^in_array$/;
const PITFALL_CALL =
  /^(array_(merge|replace|filter|unique|search|diff|slice|combine|flip)(_recursive)?|iterator_to_array|unique|sync|[uak]*r?sort|strtotime|preg_(match|replace|split)\w*|substr|str(i?pos)|round|intdiv|floor|stoppropagation)$/;

/** How likely a statement is to be wrong. One that only hands values on seldom is. */
export function suspicionOf(trace: Trace, body: Body, statement: RoutineStatement): number {
  const parts = partsRead(statement);
  const calls = body.events.flatMap((event) =>
    isAssignment(event) || !spans(statement, trace.line(event)) ? [] : event
  );
  // An excerpt would show only its first line.
  const isPlainList = statement.endLine - statement.line >= LONG_STATEMENT &&
    calls.every((call) => trace.callee(call).shortName === "__construct");
  const onlyPrintsPage = parts.length > 0 &&
    parts.every((part) => part.kind === "call" && trace.frameworks.pageLoops.includes(part.name));
  if (isPlainList || onlyPrintsPage || calls.some((call) => !leadingCall(trace, call))) return 0;
  if (changesGivenDateIn(trace, body, statement) || referenceLoopBefore(body.routine, statement)) {
    return 20;
  }
  const isUnion = body.events.some((event) =>
    isAssignment(event) && spans(statement, event.line) && event.operator === "+=" &&
    event.traced.startsWith("[")
  );
  const leavesLoop = statement.kind === "return" && isInLoop(statement);
  const readsDefault = defaultsUsed(trace, body).some(({ name }) =>
    parts.some(({ code }) => code === name)
  );
  if (parts.some(isPitfall) || isUnion || leavesLoop || readsDefault) return 3;
  const computes = parts.some((part) =>
    part.kind === "operation" || part.kind === "choice" ||
    part.kind === "call" && part.name !== "__construct" && UNTRACED.test(part.name)
  );
  if (computes || statement.kind === "condition") return 1.3;
  const isSkippedCall = calls.length === 0 && parts.some(({ kind }) => kind === "call");
  if (isSkippedCall || calls.some((call) => !trace.isProject(call))) return 1;
  return calls.length > 0 || statement.kind === "foreach" ? 0.5 : 0.3;
}

/** The statement changes a date that it has not made or copied itself. */
export function changesGivenDateIn(
  trace: Trace,
  { events }: Body,
  statement: RoutineStatement,
): boolean {
  return !partsRead(statement).some(makesDate) &&
    events.some((event) =>
      !isAssignment(event) && spans(statement, trace.line(event)) && changesDate(trace, event)
    );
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
    (PITFALL_CALL.test(part.name) || part.name === "in_array" && part.args.length < 3 ||
      TESTS_LIST.test(part.name) && part.args.some(isFixedList) ||
      /^[lr]?trim$/.test(part.name) && part.args.length > 1);
}

function isFixedList(part: Expression): boolean {
  return part.kind === "constant" || part.kind === "array" && part.items.length > 1 &&
      part.items.every(({ value }) => value.kind === "literal" || value.kind === "constant");
}
