/** A trace has no row for a branch. A statement that would have left a row, and left none, tells. */

import { isInLoop, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { sharesVariables } from "../../php/source/routines.ts";
import type { Trace } from "../reader/trace.ts";
import { type Body, lineOfEvent, lineOfLastEvent, rewoundTo, spans } from "./body.ts";
import { truthOf } from "./conditions.ts";
import { Operands } from "./operands.ts";
import { leavesRow, makesCall, possibleReturns, sureReturn } from "./returns.ts";

/** These cannot keep the next statement from running, but by a throw. */
const GOES_ON = /^(expressionstatement|echo|inline|unset)$/;

/** The statements that surely did not run in a call. */
export function unrunStatements(trace: Trace, body: Body): Set<RoutineStatement> {
  const { statements, isGenerator } = body.routine;
  const unrun = new Set<RoutineStatement>();
  if (!body.isWhole || isGenerator || statements.some(({ construct }) => construct === "goto")) {
    return unrun;
  }
  const lines = [...new Set(body.events.map((event) => lineOfEvent(trace, event)))];
  const withRows = new Set(statements.filter((each) => lines.some((line) => spans(each, line))));
  const reached = reachedBy(withRows, statements);
  const isCertainlyMissing = missingRowTest(trace, body);
  const exit = sureReturn(trace, body);
  const hasFinally = statements.some(({ branch }) => branch === "finally");
  const takenBranches = branchesTaken(withRows);
  /** These did not run to their end, so neither did the rest of their block. */
  const unfinished: RoutineStatement[] = [];
  for (const [index, statement] of statements.entries()) {
    if (reached.has(statement) || statement === exit) continue;
    const { parent, isInElse } = statement;
    const isAfterExit = exit && !hasFinally && !isInLoop(exit) && index > statements.indexOf(exit);
    const isInOtherBranch = parent?.construct === "if" && !isInLoop(parent) &&
      (takenBranches.get(parent) ?? branchByValues(trace, body, parent)) === !isInElse;
    const isCutOff = isAfterExit || isInOtherBranch || parent && unrun.has(parent) ||
      unfinished.some((earlier) => leadsTo(earlier, statement));
    if (isCutOff || isCertainlyMissing(statement)) unrun.add(statement);
    if (!isCutOff && leavesRow(trace, statement)) unfinished.push(statement);
  }
  for (const [index, statement] of [...statements.entries()].reverse()) {
    const next = statements[index + 1];
    const goesOn = statement.kind !== "throw" && statement.kind !== "exit" &&
      GOES_ON.test(statement.construct) && statement.tryLine === undefined;
    const isBeforeUnrun = next && goesOn && unrun.has(next) && leadsTo(statement, next);
    if (isBeforeUnrun && !reached.has(statement) && isCertainlyMissing(next)) unrun.add(statement);
  }
  return unrun;
}

/** The statements that have rows, and those through which alone they can be reached. */
function reachedBy(
  withRows: ReadonlySet<RoutineStatement>,
  statements: readonly RoutineStatement[],
): Set<RoutineStatement> {
  const reached = new Set(withRows);
  /** For each block, its earliest statement so far that was reached. */
  const firsts: RoutineStatement[] = [];
  for (const statement of statements.toReversed()) {
    const next = firsts.findIndex((later) => leadsTo(statement, later));
    if (next >= 0) reached.add(statement);
    if (!reached.has(statement)) continue;
    firsts[next < 0 ? firsts.length : next] = statement;
    if (statement.parent) reached.add(statement.parent);
  }
  return reached;
}

/** For a statement without a row: whether it never began, and was not merely cut off by a throw. */
function missingRowTest(trace: Trace, body: Body): (statement: RoutineStatement) => boolean {
  const hasReturned = trace.hasSurelyReturned(body.frame);
  const last = body.events.at(-1);
  const lastLine = lineOfLastEvent(trace, body);
  const wasCutOff = typeof last === "number" && trace.hasSurelyThrown(last) &&
    trace.hasSurelyThrown(body.frame);
  const returns = possibleReturns(trace, body);
  const hasFinally = body.routine.statements.some(({ branch }) => branch === "finally");
  return (statement) => {
    const isPassed = lastLine > statement.endLine;
    if (statement.kind === "return" && isPassed) return !isInLoop(statement) && !hasFinally;
    const needsRow = statement.tryLine === undefined
      ? leavesRow(trace, statement)
      : makesCall(statement);
    return needsRow &&
      (hasReturned || isPassed || wasCutOff || returns.some(({ line }) => line < statement.line));
  };
}

/** For each `if` with rows in one of its branches alone: whether that is the `else`. */
function branchesTaken(ran: Iterable<RoutineStatement>): Map<RoutineStatement, boolean | "both"> {
  const taken = new Map<RoutineStatement, boolean | "both">();
  for (const statement of ran) {
    for (let inner = statement; inner.parent; inner = inner.parent) {
      // A row on the line of the head may be the head's.
      if (inner.line <= inner.parent.endLine) continue;
      const known = taken.get(inner.parent) ?? inner.isInElse;
      taken.set(inner.parent, known === inner.isInElse ? known : "both");
    }
  }
  return taken;
}

/** Whether the values that the trace holds send an `if` to its `else`. */
function branchByValues(trace: Trace, body: Body, head: RoutineStatement): boolean | undefined {
  // Any call may have changed a variable that is shared, or that belongs to a file's top level.
  const isShared = trace.callee(body.frame).kind !== "function" || sharesVariables(body.routine);
  if (isShared || !trace.hasAssignments) return undefined;
  const truth = truthOf(new Operands(trace, rewoundTo(trace, body, head), head), head.reads[0]);
  return truth === undefined ? undefined : !truth;
}

/** Whether `later` can be reached only through `earlier`. */
function leadsTo(earlier: RoutineStatement, later: RoutineStatement): boolean {
  return earlier.parent === later.parent && earlier.isInElse === later.isInElse &&
    earlier.branch === later.branch && !/^(catch|finally)$/.test(later.branch ?? "") &&
    (earlier.tryLine === undefined || earlier.tryLine === later.tryLine);
}
