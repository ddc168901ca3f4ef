/** Finds the writes, anywhere in the run, that replaced a key or property which held the text. */

import type { Bytes } from "../../bytes.ts";
import { entriesIn, entryNamed, textOf, type Value } from "../../php/value.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import { withParents } from "../reader/class-parents.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { isCutValue, parseTracedValue } from "../reader/values.ts";
import type { Altered } from "./alterations.ts";
import { type HeldRow, holdingIn } from "./leads.ts";
import type { Searches } from "./searches.ts";
import type { Needle } from "./needle.ts";
import { isEngineWrite } from "./template-engine.ts";

/** Each name costs a search of the whole trace. */
const MAX_NAMES = 2;
const FIELD_NAME = /^[a-z_]\w*$/i;
const SETS = /^(__set|offsetset|set|(force)?fill|update|merge|put)/;

/** For the first fields that were assigned the text: the next assignment of another value to that name. */
export async function overwritesOfFields(
  searches: Searches,
  needle: Needle,
  rows: readonly HeldRow[],
): Promise<Altered[]> {
  const { trace } = searches;
  const found: Altered[] = [];
  for (const [name, { row, before }] of fieldsAssigned(trace, needle, rows)) {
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

function fieldsAssigned(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): Map<Bytes, { row: HeldRow; before: Value }> {
  const fields = new Map<Bytes, { row: HeldRow; before: Value }>();
  for (const row of rows.filter(({ kind }) => kind === "assignment")) {
    const isLed = trace.isProject(row.call) || leadingCall(trace, row.call) > 0;
    const holding = isLed ? holdingIn(trace, needle, row) : undefined;
    if (holding?.keys.length !== 0 || isEngineWrite(trace, row)) continue;
    const name = pathOfWrite(trace.assignment(row.offset, row.call)).keys.at(-1) ?? "";
    if (FIELD_NAME.test(name) && !fields.has(name)) fields.set(name, { row, before: holding.leaf });
    if (fields.size === MAX_NAMES) break;
  }
  return fields;
}

/** A library's setter met the text under a key, for which project code had given it another value. */
export function overwritesBySetter(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): Altered[] {
  return rows.values().flatMap((row) => {
    const setter = leadingCall(trace, row.call);
    if (!setter || trace.isProject(setter) || !SETS.test(trace.callee(setter).shortName)) return [];
    const holding = holdingIn(trace, needle, row);
    const key = holding?.keys.at(-1) ?? "";
    // Further down, an object with such a field may be any other.
    const isOfOther = holding?.isInObject && trace.parent(row.call) !== setter;
    if (!holding || isOfOther || !FIELD_NAME.test(key)) return [];
    const [first, second] = trace.arguments(setter);
    const after = textOf(first) === key ? second : entryNamed(entriesIn(first), key)?.value;
    const [offset, before] = [trace.end(setter), holding.leaf];
    return after && !needle.find(after) && !isCutValue(after)
      ? [{ call: setter, offset, keepsText: false, key, before, after }]
      : [];
  }).take(1).toArray();
}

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
  const lineageOf = ({ frame }: Assignment): string[] => {
    const names = trace.callee(frame).name.split("::").slice(0, -1);
    const owner = names.pop();
    return owner === undefined ? [] : [...names, ...withParents(trace, owner)];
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

/** The call that gave an assignment its value had been given the text. */
function isMadeOfText(trace: Trace, needle: Needle, write: Assignment): boolean {
  const call = trace.childBefore(write.frame, write.offset);
  return call !== undefined && trace.line(call) === write.line &&
    trace.tracedResult(call) === write.traced &&
    trace.tracedArguments(call).some((traced) => needle.findTraced(traced)?.keys.length === 0);
}
