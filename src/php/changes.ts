import { toText } from "../bytes.ts";
import { childPath, isPartial } from "./path.ts";
import { type Compound, type Entry, entryNamed, isCompound, UNSET, type Value } from "./value.ts";

export interface Change {
  readonly path: string;
  readonly before: Value;
  readonly after: Value;
  /** It lies in a vendor object's own properties, such as a counter or a cache. */
  readonly isIncidental?: boolean;
  /** The line of a loop's head that ran before the next halt too, and may have made it instead. */
  readonly otherLine?: number;
}

/** When more of a value's own entries change than this, that is told as one change of the value. */
const MAX_CHANGED_ENTRIES = 6;

/** What differs between two readings of a frame. What only one of them read is no difference. */
export function changesBetween(before: readonly Entry[], after: readonly Entry[]): Change[] {
  if (before === after) return [];
  return pairs(before, after).filter(([, old, now]) => old !== now)
    .flatMap(([name, old = UNSET, now = UNSET]) => valueChanges(toText(name), old, now));
}

export function valueChanges(path: string, before: Value, after: Value): Change[] {
  if (before === after) return [];
  const whole = [{ path, before, after }];
  if (!isCompound(before) || !isCompound(after)) return isSameLeaf(before, after) ? [] : whole;
  if (before.className !== after.className) return whole;
  if (before.view && after.view) {
    const { sources = [] } = after.view;
    // Of the other properties, those that the framework keeps for itself are never news.
    const others = after.entries.flatMap(({ name, value, isQuiet }) => {
      const old = isQuiet || sources.includes(name) ? undefined : entryNamed(before.entries, name);
      return old && after.viewClass && !after.isVendor
        ? valueChanges(childPath(path, after, name), old.value, value)
        : [];
    });
    const changes = [...viewChanges(path, before.view, after.view), ...others];
    const telling = after.view.telling?.map((name) => childPath(path, after, name)) ?? [];
    return after.view.isVendor
      ? changes.map((change) => telling.includes(change.path) ? change : asIncidental(change))
      : changes;
  }
  // An object that was read for its view cannot be compared with one that was not opened.
  if (before.view || after.view) return [];
  const changes = entryChanges(path, before, after);
  // A library's date, such as Carbon, is a value and no service.
  const isService = after.isVendor && !entryNamed(after.entries, "timezone_type");
  return isService ? changes.map(asIncidental) : changes;
}

function asIncidental(change: Change): Change {
  return { ...change, isIncidental: true };
}

function viewChanges(path: string, before: Compound, after: Compound): Change[] {
  const changes = entryChanges(path, before, after);
  if (before.isStateUnread || after.isStateUnread) return changes;
  const isDirty = ({ entries }: Compound): boolean => entries.some(({ original }) => original);
  const plain = /^not (loaded|open)$/.exec(before.state ?? after.state ?? "")?.[1] ?? "as stored";
  const stateOf = (view: Compound): Value => ({
    kind: "scalar",
    text: `(${view.state ?? (isDirty(view) ? "dirty" : plain)})`,
  });
  const hasNewState = before.state !== after.state ||
    (changes.length === 0 && isDirty(before) && !isDirty(after));
  if (!hasNewState || changes.some((change) => change.path === path)) return changes;
  return [{ path, before: stateOf(before), after: stateOf(after) }, ...changes];
}

function entryChanges(path: string, before: Compound, after: Compound): Change[] {
  const whole = [{ path, before, after }];
  const byEntry = pairs(before.entries, after.entries).map(([name, old, now]) => {
    const isUnknown = (!old && isPartial(before)) || (!now && isPartial(after));
    return isUnknown ? [] : valueChanges(childPath(path, after, name), old ?? UNSET, now ?? UNSET);
  });
  const changed = byEntry.filter((changes) => changes.some(({ isIncidental }) => !isIncidental));
  if (changed.length > MAX_CHANGED_ENTRIES) return whole;
  const nested = byEntry.flat();
  // A long array grows where its first entries do not show it.
  const hasGrownUnseen = after.kind === "array" && after.size > before.size && after.tail &&
    after.entries.length <= before.size;
  const isUnexplained = hasGrownUnseen ||
    (nested.length === 0 && (before.size !== after.size || isReordered(before, after)));
  return isUnexplained ? [...whole, ...nested] : nested;
}

function isReordered(before: Compound, after: Compound): boolean {
  return before.kind === "array" &&
    before.entries.some(({ name }, index) => name !== (after.entries[index]?.name ?? name));
}

function isSameLeaf(before: Value, after: Value): boolean {
  if (before.kind === "scalar" && after.kind === "scalar") return before.text === after.text;
  if (before.kind === "string" && after.kind === "string") {
    return before.size === after.size && before.bytes === after.bytes &&
      (!before.tail || !after.tail || before.tail === after.tail);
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
  if (before.length === after.length && after.every(({ name }, at) => name === before[at]?.name)) {
    return after.map(({ name, value }, at) => [name, before[at]?.value, value]);
  }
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
    if (old === entry) return entry;
    const value = shareValue(old?.value ?? UNSET, entry.value, meter);
    const isSame = value === old?.value && !old.original === !entry.original;
    return isSame ? old : { ...entry, name: old?.name ?? entry.name, value };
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
  return shareCompound(before, after, meter);
}

function shareCompound(before: Compound, after: Compound, meter: Meter): Compound {
  const entries = shareWith(before.entries, after.entries, meter);
  const view = before.view && after.view
    ? shareCompound(before.view, after.view, meter)
    : after.view;
  const isSame = entries === before.entries && view === before.view && before.size === after.size &&
    before.className === after.className && before.state === after.state &&
    before.isStateUnread === after.isStateUnread &&
    before.tail?.at(-1)?.name === after.tail?.at(-1)?.name;
  return isSame ? before : { ...after, entries, ...view && { view } };
}
