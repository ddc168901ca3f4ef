import type { Bytes } from "../../bytes.ts";
import {
  type Compound,
  type Entry,
  entryNamed,
  isCompound,
  leafText,
  type Value,
} from "../../php/value.ts";

/** Where in a value a text stands. */
export interface Holding {
  readonly keys: readonly Bytes[];
  /** The string or number that holds it. */
  readonly leaf: Value;
  /** It lies in an object that has a class, which is seldom what a call is about. */
  readonly isInObject: boolean;
  /** The text is the last of `keys`, and `leaf` is that key. */
  readonly isKey?: boolean;
}

/** The strings and scalars in a value, with their keys. */
export function* leavesOf(
  value: Value,
  keys: Bytes[] = [],
  isInObject = false,
): Generator<Holding> {
  if (!isCompound(value)) return yield { keys, leaf: value, isInObject };
  const isInner = isInObject || (value.kind === "object" && value.className !== "stdClass");
  for (const entry of value.entries) {
    if (tellsPlaceInCode(value, entry)) continue;
    yield* leavesOf(entry.value, [...keys, entry.name], isInner);
  }
}

/** A model has its id among its attributes, and so at any depth. */
export function idOfRecord(record: Value): Bytes | undefined {
  return leafText(leavesOf(record).find(({ keys }) => /^id$/i.test(keys.at(-1) ?? ""))?.leaf);
}

/** A closure, an exception and a stack's frame hold their line, which is none of the run's data. */
function tellsPlaceInCode({ className, entries }: Compound, { name }: Entry): boolean {
  if (className === "Closure") return name === "name" || name === "line";
  return name === "line" && leafText(entryNamed(entries, "file")?.value)?.endsWith(".php") === true;
}
