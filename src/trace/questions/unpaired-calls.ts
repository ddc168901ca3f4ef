/** Project functions that left early, between a call that switches something and the one that undoes it. */

import type { CallExpression } from "../../php/source/expressions.ts";
import { callsIn, type RoutineStatement } from "../../php/source/routine-statements.ts";
import type { SilentFailure, SilentFault } from "../answers/failures.ts";
import { bodyOf, isAssignment, statementOf } from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import type { Callee } from "../reader/call-index.ts";
import type { Trace } from "../reader/trace.ts";
import { siteKey } from "./repeats.ts";

const MAX_EXAMINED = 200;
/** For the start of a name, those of the names that undo its call. */
const UNDOERS: Readonly<Record<string, readonly string[]>> = {
  suspend: ["resume", "restore"],
  pause: ["resume"],
  disable: ["enable"],
  enable: ["disable"],
  activate: ["deactivate"],
  deactivate: ["activate"],
  freeze: ["unfreeze", "thaw"],
  push: ["pop"],
  lock: ["unlock"],
  acquire: ["release"],
  mute: ["unmute"],
  unguard: ["reguard"],
  enter: ["leave", "exit"],
  remove_filter: ["add_filter"],
  remove_action: ["add_action"],
  add_filter: ["remove_filter"],
  add_action: ["remove_action"],
};
/** These are undone by another call of themselves, with the earlier setting. */
const SETS_BACK = /^(date_default_timezone_set|set_?locale|ini_set|chdir|bcscale|error_reporting)$/;

function undoersOf({ shortName }: Callee): string[] {
  if (SETS_BACK.test(shortName)) return [shortName];
  return Object.entries(UNDOERS).flatMap(([start, undoers]) =>
    shortName.startsWith(start) ? undoers.map((name) => name + shortName.slice(start.length)) : []
  );
}

export async function unpairedCalls(trace: Trace): Promise<SilentFailure[]> {
  const bySite = new Map<string, SilentFailure>();
  const calls = trace.callsOf((callee) => undoersOf(callee).length > 0)
    .filter((call) => trace.isFromProject(call) && mayUndo(trace, call));
  for (const call of calls.take(MAX_EXAMINED)) {
    const fault = await skippedUndoer(trace, call);
    if (!fault) continue;
    const site = siteKey(trace, call);
    const known = bySite.get(site) ??
      { call: describeCall(trace, call), count: 0, isGrave: true, fault };
    bySite.set(site, { ...known, count: known.count + 1 });
  }
  return [...bySite.values()];
}

/** Most such calls add a hook for good, and their caller's text shows that without being parsed. */
function mayUndo(trace: Trace, call: number): boolean {
  const { file = "", endLine = 0 } = trace.callee(trace.parent(call)).definition ?? {};
  const rest = trace.source(file)?.lines.slice(trace.line(call), endLine).join().toLowerCase();
  return undoersOf(trace.callee(call)).some((name) => rest?.includes(name));
}

/** The call that stands after `call` in the same block, and was not made. */
async function skippedUndoer(trace: Trace, call: number): Promise<SilentFault | undefined> {
  const frame = trace.parent(call);
  const body = await bodyOf(trace, frame);
  const statement = body && statementOf(trace, body.routine, call);
  const { isAborted, hasThrown } = describeCall(trace, frame);
  // An `exit` ends all that the state could matter to, and so does the end of the trace.
  const goesOn = isAborted ? hasThrown : trace.after(frame) <= trace.count;
  if (!body?.isWhole || !statement || !goesOn || body.routine.isGenerator) return undefined;
  const names = undoersOf(trace.callee(call));
  const own = callsIn(statement).find(({ name }) => name === trace.callee(call).shortName);
  // A call whose result is used may have declined, as a lock that is taken does.
  const isUsed = statement.kind !== "other" || statement.targets.length > 0;
  if (!own || own !== statement.reads[0] || isUsed) return undefined;
  const wasUndone = body.events.some((event) =>
    !isAssignment(event) && event > call && names.includes(trace.callee(event).shortName)
  );
  if (wasUndone) return undefined;
  const undoer = body.routine.statements.filter((later) => followsInBlock(later, statement))
    .flatMap(callsIn).find((other) => names.includes(other.name) && isOnSame(own, other));
  if (!undoer || undoer.name === own.name && !setsBack(own, undoer, body.routine.statements)) {
    return undefined;
  }
  if (isUndoneElsewhere(trace, call, names)) return undefined;
  const restorer = undoer.writtenName ?? undoer.name;
  return { kind: "unrestored", restorer, line: trace.place(body.file.path, undoer.line).line };
}

/** A helper or an outer `finally` undid it, before anything switched it again. */
function isUndoneElsewhere(trace: Trace, call: number, names: readonly string[]): boolean {
  const own = trace.callee(call);
  const [subject] = trace.tracedArguments(call);
  const [next] = trace.callsOf(
    (callee) => callee === own || names.includes(callee.shortName),
    { from: trace.after(call) },
  ).filter((other) => [undefined, subject].includes(trace.tracedArguments(other)[0]));
  return next !== undefined && trace.callee(next) !== own;
}

/** A literal that a given value follows is a default and its override. */
function setsBack(
  first: CallExpression,
  second: CallExpression,
  statements: readonly RoutineStatement[],
): boolean {
  const setting = second.args.at(-1)?.code;
  return first.args.at(-1)?.kind !== "literal" ||
    statements.some(({ line, targets }) => line <= first.line && targets[0]?.code === setting);
}

function followsInBlock(later: RoutineStatement, first: RoutineStatement): boolean {
  return later.line > first.line && later.parent === first.parent && later.branch === first.branch;
}

function isOnSame(a: CallExpression, b: CallExpression): boolean {
  return a.receiver?.code === b.receiver?.code &&
    (b.args.length === 0 || a.args[0]?.code === b.args[0]?.code ||
      a.name === b.name && b.args.length === 1);
}
