import { toText } from "../bytes.ts";
import { childPath, isPartial } from "./path.ts";
import { type Compound, type Entry, isCompound, UNSET, type Value } from "./value.ts";

export interface Change {
  readonly path: string;
  readonly before: Value;
  readonly after: Value;
}

/** When more of a value's own entries change than this, that is told as one change of the value. */
const MAX_CHANGED_ENTRIES = 6;

/** What differs between two readings of a frame. What only one of them read is no difference. */
export function changesBetween(before: readonly Entry[], after: readonly Entry[]): Change[] {
  if (before === after) return [];
  return pairs(before, after).flatMap(([name, old = UNSET, now = UNSET]) =>
    valueChanges(toText(name), old, now)
  );
}

export function valueChanges(path: string, before: Value, after: Value): Change[] {
  if (before === after) return [];
  const whole = [{ path, before, after }];
  if (!isCompound(before) || !isCompound(after)) return isSameLeaf(before, after) ? [] : whole;
  if (before.className !== after.className) return whole;
  const byEntry = pairs(before.entries, after.entries).map(([name, old, now]) => {
    const isUnknown = (!old && isPartial(before)) || (!now && isPartial(after));
    return isUnknown ? [] : valueChanges(childPath(path, after, name), old ?? UNSET, now ?? UNSET);
  });
  if (byEntry.filter((changes) => changes.length > 0).length > MAX_CHANGED_ENTRIES) return whole;
  const nested = byEntry.flat();
  const isUnexplained = nested.length === 0 &&
    (before.size !== after.size || isReordered(before, after));
  return isUnexplained ? whole : nested;
}

function isReordered(before: Compound, after: Compound): boolean {
  return before.kind === "array" &&
    before.entries.some(({ name }, index) => name !== (after.entries[index]?.name ?? name));
}

function isSameLeaf(before: Value, after: Value): boolean {
  if (before.kind === "scalar" && after.kind === "scalar") return before.text === after.text;
  if (before.kind === "string" && after.kind === "string") {
    return before.size === after.size && before.bytes === after.bytes;
  }
  if (before.kind === "unset" && after.kind === "unset") return true;
  return mayBeSameCase(before, after) || mayBeSameCase(after, before);
}

/** An enum case that was read too shallowly to know its name looks like an object. */
function mayBeSameCase(known: Value, unread: Value): boolean {
  return known.kind === "scalar" && unread.kind === "object" &&
    known.text.startsWith(`${unread.className}::`);
}

function nodesIn(value: Value): number {
  return isCompound(value)
    ? value.entries.reduce((sum, entry) => sum + nodesIn(entry.value), 1)
    : 1;
}

type Pair = [name: string, before: Value | undefined, after: Value | undefined];

function pairs(before: readonly Entry[], after: readonly Entry[]): Pair[] {
  const earlier = new Map(before.map(({ name, value }) => [name, value]));
  const paired = after.map(({ name, value }): Pair => {
    const old = earlier.get(name);
    earlier.delete(name);
    return [name, old, value];
  });
  return [...paired, ...[...earlier].map(([name, value]): Pair => [name, value, undefined])];
}

/** Counts the values that take new memory. */
export interface Meter {
  nodes: number;
}

const POINTERS_PER_NODE = 16;

/** `after`, built from the very objects of `before` wherever they are equal: only changes take memory. */
export function shareWith(
  before: readonly Entry[],
  after: readonly Entry[],
  meter: Meter,
): readonly Entry[] {
  let byName: Map<string, Entry> | undefined;
  const shared = after.map((entry, index) => {
    const old = before[index]?.name === entry.name
      ? before[index]
      : (byName ??= new Map(before.map((earlier) => [earlier.name, earlier]))).get(entry.name);
    const value = shareValue(old?.value ?? UNSET, entry.value, meter);
    return value === old?.value ? old : { name: old?.name ?? entry.name, value };
  });
  const isSame = shared.length === before.length && shared.every((entry, i) => entry === before[i]);
  if (!isSame) meter.nodes += shared.length / POINTERS_PER_NODE;
  return isSame ? before : shared;
}

function shareValue(before: Value, after: Value, meter: Meter): Value {
  if (before === after) return before;
  if (!isCompound(before) || !isCompound(after)) {
    if (before.kind === after.kind && isSameLeaf(before, after)) return before;
    meter.nodes += nodesIn(after);
    return after;
  }
  const entries = shareWith(before.entries, after.entries, meter);
  const isSame = entries === before.entries && before.size === after.size &&
    before.className === after.className;
  return isSame ? before : { ...after, entries };
}
