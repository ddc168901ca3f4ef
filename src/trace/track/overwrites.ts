/** Finds the assignments that replaced a value which held the text. */

import { toBytes, toText } from "../../bytes.ts";
import { inOrderOfEvaluation, rootVariable } from "../../php/source/expressions.ts";
import { loopItemAround } from "../../php/source/loop-items.ts";
import { isInLoop } from "../../php/source/routine-statements.ts";
import { leafText, type Value } from "../../php/value.ts";
import { type AccessPath, pathOfWrite } from "../flow/access-path.ts";
import { isAssignment, offsetOfEvent, routineOf, statementOf } from "../flow/body.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { isCutValue, parseTracedValue } from "../reader/values.ts";
import { type Altered, valueAt } from "./alterations.ts";
import { overwritesBySetter, overwritesOfFields } from "./field-overwrites.ts";
import type { HeldRow } from "./leads.ts";
import type { Searches } from "./searches.ts";
import type { Needle } from "./needle.ts";
import { isEngineWrite, isTurnOfTemplateLoop } from "./template-engine.ts";

const MAX_VARIABLES = 31;

/** Later assignments that replaced what a project's variable, key or property held. */
export async function overwritesOf(
  searches: Searches,
  needle: Needle,
  rows: readonly HeldRow[],
): Promise<Altered[]> {
  const { trace } = searches;
  const variables = rows.values().filter((row) =>
    row.kind !== "result" && trace.isProject(row.call) && !isEngineWrite(trace, row)
  ).take(MAX_VARIABLES);
  const local: Altered[] = [];
  for (const row of variables) local.push(...await overwriteInCall(trace, needle, row));
  const assigned = [
    ...local,
    ...(await overwritesOfFields(searches, needle, rows))
      .filter((field) => !local.some(({ offset }) => offset === field.offset)),
  ];
  return assigned.length > 0 ? assigned : overwritesBySetter(trace, needle, rows);
}

/** The first assignment in the row's own call that replaced the variable or parameter which the row gave the text. */
async function overwriteInCall(trace: Trace, needle: Needle, row: HeldRow): Promise<Altered[]> {
  const first = row.kind === "assignment" ? trace.assignment(row.offset, row.call) : undefined;
  const { root, keys: base } = first ? pathOfWrite(first) : {
    root: toBytes((await routineOf(trace, row.call))?.parameters[row.position]?.name ?? ""),
    keys: [],
  };
  const whole = first ? parseTracedValue(first.traced) : trace.argument(row.call, row.position);
  for (const event of trace.body(row.call)) {
    if (!isAssignment(event) || event.offset <= row.offset || event.operator !== "=") continue;
    const { root: other, keys } = pathOfWrite(event);
    const replaced = other === root && heldUnder(keys, base, whole, needle);
    if (!replaced) continue;
    if (await isTurnOfTemplateLoop(trace, event) || await onlyMovesOn(trace, event)) return [];
    if (first && await isReused(trace, needle, first, event)) return [];
    const { keys: held, leaf } = replaced;
    const { file, line, offset, target, traced } = event;
    const value = parseTracedValue(traced);
    const kept = needle.find(value)?.leaf;
    if (kept ? leafText(kept) === leafText(leaf) : isCutValue(value)) return [];
    // The same line is the next turn of a loop, unless it computes its key and has come to the same one again.
    const isCollision = line === first?.line && keys.length > 0 &&
      !await writesIntoLoopItem(trace, event) &&
      trace.source(file)?.line(line).includes(toText(keys.at(-1) ?? "")) === false;
    if (line <= (first?.line ?? 0) && !isCollision) return [];
    return [{
      call: row.call,
      offset,
      keepsText: !!kept,
      key: isCollision ? toBytes(target) : held.at(-1),
      before: leaf,
      after: kept ?? valueAt(value, held.slice(keys.length).flatMap((key) => key ?? [])),
      write: { file, line, isGuess: false },
    }];
  }
  return [];
}

/** Where the text lay in what a write to `keys` replaces. `value` was given to the keys `base` of the same variable. */
function heldUnder(
  keys: AccessPath["keys"],
  base: AccessPath["keys"],
  value: Value | undefined,
  needle: Needle,
): { keys: AccessPath["keys"]; leaf: Value } | undefined {
  if (keys.some((key, index) => key === undefined || index < base.length && key !== base[index])) {
    return undefined;
  }
  const below = keys.slice(base.length).flatMap((key) => key ?? []);
  const holding = needle.find(valueAt(value, below));
  return holding && { keys: [...base, ...below, ...holding.keys], leaf: holding.leaf };
}

/** `$node = $node[$key]` walks down a structure, and a `foreach` has its own copy of its subject. */
async function onlyMovesOn(trace: Trace, write: Assignment): Promise<boolean> {
  const routine = await routineOf(trace, write.frame);
  const statement = routine && statementOf(trace, routine, write);
  const [target, read] = [statement?.targets[0], statement?.reads[0]];
  if (target?.kind !== "variable") return false;
  for (let loop = statement?.parent; loop; loop = loop.parent) {
    if (loop.kind === "foreach" && loop.reads[0]?.code === target.name) return true;
  }
  return read?.kind === "member" && rootVariable(read) === target.name &&
    statement !== undefined && isInLoop(statement);
}

/** `$value = $in['note']` was handed on, and the same variable then served for `$in['email']`. */
async function isReused(
  trace: Trace,
  needle: Needle,
  first: Assignment,
  later: Assignment,
): Promise<boolean> {
  const wasHandedOn = trace.body(first.frame, later.offset).some((event) =>
    offsetOfEvent(trace, event) > first.offset &&
    (isAssignment(event)
      ? [event.traced]
      : trace.isProject(event)
      ? trace.tracedArguments(event)
      : [])
      .some((traced) => needle.findTraced(traced))
  );
  const routine = wasHandedOn && /^\$\w+$/.test(later.target) &&
    await routineOf(trace, first.frame);
  const [before, after] = [first, later].map((write) =>
    ((routine && statementOf(trace, routine, write) || undefined)?.reads ?? [])
      .flatMap(inOrderOfEvaluation).flatMap((part) => "name" in part ? part.name : []).join()
  );
  return before !== "" && before === after;
}

/** Each turn of the loop has another item under that name. */
async function writesIntoLoopItem(trace: Trace, write: Assignment): Promise<boolean> {
  const routine = await routineOf(trace, write.frame);
  const statement = routine && statementOf(trace, routine, write);
  return Boolean(statement && loopItemAround(statement, toText(pathOfWrite(write).root)));
}
