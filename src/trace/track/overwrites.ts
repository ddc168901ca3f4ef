/** Finds the assignments that replaced a value which held the text. */

import { type Bytes, toBytes, toText } from "../../bytes.ts";
import { rootVariable } from "../../php/source/expressions.ts";
import { loopItemAround } from "../../php/source/loop-items.ts";
import { isInLoop } from "../../php/source/routine-statements.ts";
import { leafText, type Value } from "../../php/value.ts";
import { type AccessPath, pathOfWrite } from "../flow/access-path.ts";
import { bodyOf, isAssignment, routineOf, statementOf } from "../flow/body.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { isCutValue, parseTracedValue } from "../reader/values.ts";
import { type Altered, valueAt } from "./alterations.ts";
import { type HeldRow, holdingIn, type Searches } from "./leads.ts";
import type { Needle } from "./needle.ts";
import { isEngineWrite, isTurnOfTemplateLoop } from "./template-engine.ts";

const SETS = /^(__set|offsetset|set|(force)?fill|update|merge|put)/;

/** Two variables may name one object, but two arrays with a key in common are still two. */
function mayBeSameHolder(trace: Trace, first: Assignment, later: Assignment): boolean {
  if (later.target.startsWith("$this->") && isOtherObject(trace, first, later)) return false;
  const isShared = ({ target }: Assignment): boolean => /->|::/.test(target);
  const isProperty = /->\w+$/.test(later.target);
  return isProperty || first.target === later.target || isShared(first) && isShared(later);
}

/** `later` writes to `$this` in a new object's constructor, or in a class that is unrelated to that of `first`. */
function isOtherObject(trace: Trace, first: Assignment, later: Assignment): boolean {
  const isMaking = trace.callee(later.frame).shortName === "__construct";
  if (
    isMaking && !trace.contains(later.frame, first.frame) &&
    !trace.contains(first.frame, later.frame)
  ) return true;
  const parents = trace.files[0]?.parents;
  const lineageOf = ({ frame }: Assignment): string[] => {
    const names = trace.callee(frame).name.split("::").slice(0, -1);
    for (let parent; (parent = parents?.get(names.at(-1) ?? ""));) names.push(parent);
    return names;
  };
  const [own, other] = [lineageOf(first), lineageOf(later)];
  return first.target.startsWith("$this->") && own.length > 0 && other.length > 0 &&
    !own.includes(other[0] ?? "") && !other.includes(own[0] ?? "");
}

/** A vendor call was told to set this field, which is none of those that it keeps for itself. */
function sets(trace: Trace, call: number, field: Bytes): boolean {
  const { shortName } = trace.callee(call);
  return SETS.test(shortName) &&
    (shortName.endsWith(field.replaceAll("_", "").toLowerCase()) ||
      trace.tracedArguments(call).some((traced) => traced.includes(`'${field}'`)));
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

/** Each turn of the loop has another item under that name. */
async function writesIntoLoopItem(trace: Trace, write: Assignment): Promise<boolean> {
  const routine = await routineOf(trace, write.frame);
  const statement = routine && statementOf(trace, routine, write);
  return Boolean(statement && loopItemAround(statement, toText(pathOfWrite(write).root)));
}

/** The call that gave an assignment its value had been given the text. */
function isMadeOfText(trace: Trace, needle: Needle, write: Assignment): boolean {
  const call = trace.childBefore(write.frame, write.offset);
  return call !== undefined && trace.line(call) === write.line &&
    trace.tracedResult(call) === write.traced &&
    trace.tracedArguments(call).some((traced) => needle.findTraced(traced)?.keys.length === 0);
}

/** Later assignments that replaced what a project's variable, key or property held. */
export async function overwritesOf(
  searches: Searches,
  needle: Needle,
  rows: readonly HeldRow[],
): Promise<Altered[]> {
  const { trace } = searches;
  const found: Altered[] = [];
  const names = new Map<Bytes, { row: HeldRow; before: Value }>();
  const frames = new Set<number>();
  for (const row of rows) {
    const isOwn = row.kind !== "result" && trace.isProject(row.call);
    const isKept = row.kind === "assignment" && (isOwn || leadingCall(trace, row.call) > 0);
    const holding = isOwn || isKept ? holdingIn(trace, needle, row) : undefined;
    if (!holding || isEngineWrite(trace, row)) continue;
    const write = row.kind === "assignment"
      ? pathOfWrite(trace.assignment(row.offset, row.call))
      : undefined;
    const name = holding.keys.length === 0 ? write?.keys.at(-1) : undefined;
    if (name && /^[a-z_]\w*$/i.test(name) && !names.has(name)) {
      names.set(name, { row, before: holding.leaf });
    }
    if (!isOwn || frames.size > 30 || frames.has(row.offset)) continue;
    frames.add(row.offset);
    const root = write?.root ??
      toBytes((await bodyOf(trace, row.call, 0))?.routine.parameters[row.position]?.name ?? "");
    const whole = write
      ? parseTracedValue(trace.assignment(row.offset, row.call).traced)
      : trace.argument(row.call, holding.position);
    const firstLine = write ? trace.assignment(row.offset, row.call).line : 0;
    for (const event of trace.body(row.call)) {
      if (!isAssignment(event) || event.offset <= row.offset || event.operator !== "=") continue;
      const { root: other, keys } = pathOfWrite(event);
      const replaced = other === root && heldUnder(keys, write?.keys ?? [], whole, needle);
      if (!replaced) continue;
      if (await isTurnOfTemplateLoop(trace, event) || await onlyMovesOn(trace, event)) break;
      const { keys: held, leaf } = replaced;
      const value = parseTracedValue(event.traced);
      const after = valueAt(value, held.slice(keys.length).flatMap((key) => key ?? []));
      const kept = needle.find(value)?.leaf;
      const isSame = kept && leafText(kept) === leafText(leaf);
      // The same line is the next turn of a loop.
      // Unless it computes its key, and has come to the same one again.
      const isCollision = event.line === firstLine && keys.length > 0 &&
        !await writesIntoLoopItem(trace, event) &&
        trace.source(event.file)?.line(event.line).includes(toText(keys.at(-1) ?? "")) === false;
      if (!isSame && (event.line > firstLine || isCollision) && (kept || !isCutValue(value))) {
        const { file, line, offset } = event;
        const write = { file, line, isGuess: false };
        found.push({
          call: row.call,
          offset,
          keepsText: !!kept,
          key: isCollision ? toBytes(event.target) : held.at(-1),
          before: leaf,
          after: kept ?? after,
          write,
        });
      }
      break;
    }
  }
  for (const [name, { row, before }] of [...names].slice(0, 2)) {
    const first = trace.assignment(row.offset, row.call);
    const origin = (frame: number, line: number): number =>
      trace.isProject(frame) ? line : trace.line(leadingCall(trace, frame));
    const later = (await searches.writesNamed(name))?.find((write) =>
      write.offset > row.offset && write.operator === "=" &&
      pathOfWrite(write).keys.at(-1) === name &&
      ![0, origin(row.call, first.line)].includes(origin(write.frame, write.line)) &&
      (trace.isProject(write.frame)
        ? mayBeSameHolder(trace, first, write) || isMadeOfText(trace, needle, write)
        : write.target === first.target && sets(trace, leadingCall(trace, write.frame), name)) &&
      !needle.findTraced(write.traced)
    );
    if (!later || found.some(({ offset }) => offset === later.offset)) continue;
    const { frame: call, offset, file, line, traced } = later;
    found.push({
      call,
      offset,
      keepsText: false,
      key: name,
      before,
      after: parseTracedValue(traced),
      write: { file, line, isGuess: !isMadeOfText(trace, needle, later) },
    });
  }
  return found;
}
