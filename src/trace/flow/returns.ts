/** A trace has no row for `return`. The source and the call's last events often settle it. */

import { type Expression, partsOf } from "../../php/source/expressions.ts";
import { isInLoop, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { leafText, type Value } from "../../php/value.ts";
import type { TracedCall } from "../answers/calls.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { pathOfWrite } from "./access-path.ts";
import { isArithmetic, numberOf } from "./arithmetic.ts";
import {
  type Body,
  bodyOf,
  isAssignment,
  lineOfLastEvent,
  offsetOfEvent,
  rewound,
  spans,
  statementOf,
} from "./body.ts";
import { truthOf } from "./conditions.ts";
import { Operands } from "./operands.ts";

/** PHP compiles these to opcodes, so they may run and leave no row. */
export const UNTRACED =
  /^(is_(null|bool|long|int|integer|float|double|string|array|object|resource|scalar|numeric)|count|sizeof|strlen|in_array|array_key_exists|array_slice|defined|get_class|get_called_class|gettype|func_\w+|(int|float|double|str|bool)val|chr|ord|sprintf|__construct)$/;

/** These leave no row for a file that is loaded already. */
const LOADS_ONCE = /^(include|require)_once$/;

/** These evaluate all their operands. */
const EAGER = /^([-+*\/%.!<>]|[=!]==?|[<>]=)$/;

/** These evaluate their first operand, and perhaps no other. */
const SHORT_CIRCUIT = /^(&&|\|\||and|or)$/;

export function surelyCalls(expression: Expression): boolean {
  if (expression.code.includes("?->")) return false;
  const parts = partsOf(expression);
  const [first] = parts;
  switch (expression.kind) {
    case "call":
      // PHP may be set to compile no assertions.
      if (expression.name === "assert" && !expression.isMethod) return false;
      return expression.isMethod || parts.some(surelyCalls) ||
        !UNTRACED.test(expression.name) && !LOADS_ONCE.test(expression.name);
    case "choice":
      return first !== undefined && surelyCalls(first);
    case "operation":
      return SHORT_CIRCUIT.test(expression.operator)
        ? first !== undefined && surelyCalls(first)
        : EAGER.test(expression.operator) && parts.some(surelyCalls);
    default:
      return parts.some(surelyCalls);
  }
}

/** Every exception has a constructor, which other classes may lack. */
export function makesCall({ kind, reads, isOptional }: RoutineStatement): boolean {
  return !isOptional &&
    reads.some((read) =>
      surelyCalls(read) || kind === "throw" && read.kind === "call" && read.name === "__construct"
    );
}

export function leavesRow(trace: Trace, statement: RoutineStatement): boolean {
  const { kind, targets, isOptional } = statement;
  const assigns = kind === "other" && targets.length > 0 && !isOptional;
  return (trace.hasAssignments && assigns) || makesCall(statement);
}

/** The statements that must have run if `statement` did, as far as they stand before it. */
function before(body: Body, statement: RoutineStatement): RoutineStatement[] {
  const { statements } = body.routine;
  const { parent, isInElse, tryLine } = statement;
  // The cases of a switch share its head, and do not run one after the other.
  const siblings = parent?.construct === "switch" ? [] : statements
    .slice(0, statements.indexOf(statement))
    .filter((other) => other.parent === parent && other.isInElse === isInElse)
    // A throw may cut a `try` short, and a `catch` runs only then.
    .filter((other) => (other.tryLine ?? tryLine) === tryLine && other.branch !== "catch");
  return parent ? [...before(body, parent), parent, ...siblings] : siblings;
}

function isSameScalar(a: Value, b: Value): boolean {
  const [first, second] = [leafText(a), leafText(b)];
  if (first === undefined || second === undefined) return a.kind === b.kind;
  // A declared return type converts numbers and strings.
  return first === second || Number(first) === Number(second);
}

/** An `if` after the call's last event chose the other way, or an earlier `return`. */
function isRuledOut(
  trace: Trace,
  body: Body,
  statement: RoutineStatement,
  lastLine: number,
): boolean {
  const { statements } = body.routine;
  const truth = (head: RoutineStatement): boolean | undefined =>
    head.construct === "if" && head.endLine >= lastLine && !isInLoop(head)
      ? truthOf(new Operands(trace, body, head), head.reads[0])
      : undefined;
  const around = new Set<RoutineStatement>();
  for (let inner = statement; inner.parent; inner = inner.parent) {
    if (truth(inner.parent) === inner.isInElse) return true;
    around.add(inner.parent);
  }
  return before(body, statement).some((head) =>
    !around.has(head) &&
    statements.some((other) =>
      other.kind === "return" && other.parent === head && truth(head) === !other.isInElse
    )
  );
}

/** The statement's last call did not return, or PHP threw in the statement itself. */
function threwSinceLastEvent(trace: Trace, body: Body, statement: RoutineStatement): boolean {
  const last = body.events.at(-1);
  const isOwnCall = typeof last === "number" && spans(statement, trace.line(last));
  const since = last === undefined ? trace.start(body.frame) : offsetOfEvent(trace, last);
  const hasThrown = isOwnCall && trace.result(last)?.kind === "unset" ||
    trace.throwMarks.some(({ offset, line }) =>
      offset > since && spans(statement, line) && trace.callAt(offset) === body.frame
    );
  // A later turn may have come to the same statement, and left no row.
  return hasThrown && (!isInLoop(statement) || leavesRow(trace, statement));
}

/** A declared `int` cuts a fraction off, so only a difference of one or more counts. */
function givesOtherNumber(trace: Trace, body: Body, statement: RoutineStatement): boolean {
  const [read] = statement.reads;
  // A `finally` may have changed the operands since.
  if (!read || !isArithmetic(read) || lineOfLastEvent(trace, body) > statement.endLine) {
    return false;
  }
  const result = Number(leafText(trace.result(body.frame)) ?? NaN);
  return Math.abs(numberOf(new Operands(trace, body, statement), read) - result) >=
    Math.max(1, Math.abs(result) / 1e9);
}

/** The last write to the variable set one of its entries, so it is an array or an object. */
function wasWrittenInto({ events, routine }: Body, { kind, code }: Expression): boolean {
  const write = events.filter(isAssignment).findLast((each) => pathOfWrite(each).root === code);
  return kind === "variable" && write !== undefined && pathOfWrite(write).keys.length > 0 &&
    !routine.statements.some(({ alters }) => alters.includes(code));
}

function neverGivesNull({ reads: [read] }: RoutineStatement): boolean {
  return read?.kind === "operation" && EAGER.test(read.operator);
}

/** The `return` statements by which the call may have ended. */
export function possibleReturns(trace: Trace, body: Body): RoutineStatement[] {
  if (trace.isSuspended(body.frame)) return [];
  const returns = body.routine.statements.filter(({ kind }) => kind === "return");
  const last = body.events.at(-1);
  const lastRun = last === undefined ? undefined : statementOf(trace, body.routine, last);
  const hasThrown = (statement: RoutineStatement): boolean =>
    statement.tryLine !== undefined && threwSinceLastEvent(trace, body, statement);
  if (lastRun?.kind === "return" && !hasThrown(lastRun)) return [lastRun];
  // A `finally` runs after the `return` in its `try`.
  const held = last !== undefined && lastRun?.branch === "finally"
    ? possibleReturns(trace, rewound(trace, body, offsetOfEvent(trace, last))).filter(({ line }) =>
      line < lastRun.line
    )
    : [];
  const lastLine = lineOfLastEvent(trace, body);
  const result = trace.result(body.frame);
  return returns.filter((statement) => {
    if (givesOtherNumber(trace, body, statement)) return false;
    if (trace.tracedResult(body.frame) === "NULL" && neverGivesNull(statement)) return false;
    if (held.includes(statement)) return true;
    if (hasThrown(statement)) return false;
    if (statement.line < lastLine && !isInLoop(statement) || leavesRow(trace, statement)) {
      return false;
    }
    const needed = before(body, statement);
    if (needed.some((other) => other.line > lastLine && leavesRow(trace, other))) return false;
    if (isRuledOut(trace, body, statement, lastLine)) return false;
    const [read] = statement.reads;
    const known = read && new Operands(trace, body, statement).valueOf(read);
    if (!result || !read) return true;
    if (trace.tracedResult(body.frame) === "NULL" && wasWrittenInto(body, read)) return false;
    if (read.kind === "array") return result.kind === "array";
    return !known || known.asOf !== undefined || isSameScalar(known.value, result);
  });
}

/** The `return` by which the call ended, if no other and no other end is possible. */
export function sureReturn(trace: Trace, body: Body): RoutineStatement | undefined {
  const [exit, other] = possibleReturns(trace, body);
  const result = trace.result(body.frame);
  if (!exit || other || result?.kind === "unset") return undefined;
  if (result) return exit;
  // Where the caller ignores the result, the call may also have thrown, or run off its end.
  const { statements } = body.routine;
  const last = body.events.at(-1);
  const lastLine = lineOfLastEvent(trace, body);
  if (typeof last === "number" && !trace.hasSurelyReturned(last)) return undefined;
  const rest = statements.filter(({ line }) => line >= lastLine);
  const wall = rest.findIndex((each) =>
    !each.parent && !each.branch && each.tryLine === undefined && each.line > lastLine &&
    leavesRow(trace, each)
  );
  const mayAbort = rest.slice(0, wall).some((each) =>
    (each.kind === "throw" || each.kind === "exit") && !leavesRow(trace, each)
  );
  return wall > rest.indexOf(exit) && !mayAbort ? exit : undefined;
}

/** The result of a call whose caller ignored it, if only one is possible. */
async function inferResult(trace: Trace, call: number): Promise<Value | undefined> {
  const body = await bodyOf(trace, call);
  if (!body || body.routine.isGenerator || mayHaveAborted(trace, body)) return undefined;
  const returns = possibleReturns(trace, body);
  const last = body.routine.statements.at(-1);
  const lastEvent = body.events.at(-1);
  const isSettled = lastEvent !== undefined &&
    statementOf(trace, body.routine, lastEvent)?.kind === "return";
  // Without a final `return`, the call may also have run off its end.
  if (!isSettled && (last?.kind !== "return" || last.parent)) return undefined;
  // An object is recorded as it was then, and any later write or call may have changed it.
  const mayBeStale = (value: Value | undefined): boolean =>
    value?.kind === "array"
      ? value.entries.some((entry) => mayBeStale(entry.value))
      : value?.kind === "object" &&
        body.events.some((event) =>
          isAssignment(event) ? event.target.includes("->") : trace.isProject(event)
        );
  const values = returns.map((statement) => {
    const [read] = statement.reads;
    const known = read && new Operands(trace, body, statement).valueOf(read);
    return known?.asOf === undefined && !mayBeStale(known?.value) ? known?.value : undefined;
  });
  const [first] = values;
  const isAgreed = first && first.kind !== "unset" &&
    values.every((value) =>
      value === first || value?.kind === "scalar" && isSameScalar(value, first)
    );
  return isAgreed ? first : undefined;
}

/** A throw leaves no row either, and no result where the caller ignores it. */
export function mayHaveAborted(trace: Trace, { events, routine }: Body): boolean {
  const last = events.at(-1);
  if (last === undefined) return false;
  if (statementOf(trace, routine, last)?.kind === "throw") return true;
  return typeof last === "number" && trace.result(last)?.kind === "unset";
}

/** A call with its result, also where that has to be inferred. */
export async function describeWithResult(trace: Trace, call: number): Promise<TracedCall> {
  const described = describeCall(trace, call);
  if (described.result || described.isAborted || trace.callee(call).kind !== "function") {
    return described;
  }
  const result = await inferResult(trace, call);
  return result ? { ...described, result, isResultInferred: true } : described;
}
