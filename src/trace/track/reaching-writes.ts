/** Which of the writes to a name can have given a read its value. */

import { type Bytes, toText } from "../../bytes.ts";
import { type AccessPath, pathOfWrite } from "../flow/access-path.ts";
import { type Body, routineOf } from "../flow/body.ts";
import { mayWriteGlobal } from "../flow/global-variables.ts";
import { writesOfOwner } from "../flow/static-owners.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { isCutValue, parseTracedValue } from "../reader/values.ts";
import { withoutOtherObjects } from "./holders.ts";
import type { Sought } from "./leads.ts";
import { leavesOf } from "./leaves.ts";

/** The latest writes that can have left the value, back to one that replaced it all. */
export function latestWrites(
  all: readonly Assignment[],
  name: Bytes,
  { needle }: Sought,
): Assignment[] {
  const writes: Assignment[] = [];
  for (const write of all.toReversed()) {
    const { root, keys } = pathOfWrite(write);
    const isWhole = write.operator === "=" && (keys.length > 0 ? keys.at(-1) : root) === name;
    const value = parseTracedValue(write.traced);
    const isOther = needle && write.operator === "=" && !needle.find(value) &&
      value.kind !== "array" && value.kind !== "object";
    // A write with another value was to another object, unless `+=` came after it.
    if (isOther && writes.length === 0) continue;
    writes.push(write);
    if (isWhole) break;
  }
  return writes;
}

/** Another class's `$this->name` is another property, unless it has the value, as a subclass's may. */
export function withoutNamesakes(
  writes: readonly Assignment[],
  file: string,
  { needle }: Sought,
): readonly Assignment[] {
  const isOfThis = ({ target }: Assignment): boolean => target.startsWith("$this->");
  if (!needle || !writes.some((write) => isOfThis(write) && write.file === file)) return writes;
  return writes.filter((write) =>
    !isOfThis(write) || write.file === file || write.operator !== "=" ||
    leavesOf(parseTracedValue(write.traced)).some(({ leaf, isInObject }) =>
      !isInObject && needle.find(leaf)
    )
  );
}

/** Of the writes to a name, those that the source does not rule out for the read of `path`. */
export async function writesThatReach(
  trace: Trace,
  writes: readonly Assignment[],
  { frame, file, routine, before }: Body,
  { root, keys, owner, isGlobal }: AccessPath,
): Promise<readonly Assignment[]> {
  const variable = toText(root);
  const isDeclared = keys.length === 0 && routine.declared.some(({ name }) => name === variable);
  if (isDeclared && !routine.globals.includes(variable)) {
    // A static variable is its function's own.
    return writes.filter((write) => trace.callee(write.frame) === trace.callee(frame));
  }
  if (isGlobal || isDeclared) {
    const routines = await Promise.all(writes.map((write) => routineOf(trace, write.frame)));
    return writes.filter((write, at) => mayWriteGlobal(trace, write, variable, routines[at]));
  }
  if (owner !== undefined) return await writesOfOwner(trace, writes, owner);
  const isProperty = writes.some(({ target }) => target.includes("->"));
  if (isProperty && keys.length > 0) {
    const isDirect = keys.length === 1 || root === "$this";
    return isDirect
      ? await withoutOtherObjects(trace, writes, { frame, variable: root, before })
      : writes;
  }
  // A closure has the value that the variable had where the closure was made.
  const isCopy = routine.isClosure && !routine.captures.includes(variable);
  const above = writes.filter((write) => write.file === file.path && write.line <= routine.line);
  return isCopy && above.length > 0 ? above : writes;
}

export function keysBelow(name: Bytes, { root, keys }: AccessPath): AccessPath["keys"] {
  return root === name ? keys : keys.slice(keys.lastIndexOf(name) + 1);
}

/** A write to one field of a record says nothing of another, whether the read names it or a later one does. */
export function isToOtherKey(
  written: AccessPath["keys"],
  read: AccessPath["keys"] = [],
  { traced }: Assignment,
  { key, needle, isInput }: Sought,
): boolean {
  if (written.some((each, at) => each !== undefined && (read[at] ?? each) !== each)) return true;
  const below = written.slice(read.length);
  // An operator's input has the key of its result, and any of its fields may have gone into that.
  if (key === undefined || isInput || read.includes(key)) return false;
  const isField = below.length > 0 &&
    below.every((each) => each !== undefined && each !== key && /^\D/.test(each));
  const value = parseTracedValue(traced);
  return isField && !isCutValue(value) && !traced.includes(key) && !needle?.findTraced(traced);
}
