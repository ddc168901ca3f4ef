import { type Lookup, lookUp, parsePath } from "./path.ts";
import { type Entry, isCompound, type Value } from "./value.ts";

export const ENTRIES_PER_PAGE = 50;
/** Even as `\xFF` throughout, this many bytes fit into one result. */
export const BYTES_PER_PAGE = 1800;

export interface View {
  readonly depth: number;
  /** From 1. */
  readonly page: number;
  /** Objects are read by their raw properties and static members, and not by their views. */
  readonly isRaw?: boolean;
}

/** One page of a value that was read from its start. */
export function pageOf(value: Value, page: number): Value {
  const cut = <T extends { slice(from: number, to: number): T }>(all: T, size: number): T =>
    all.slice((page - 1) * size, page * size);
  if (value.kind === "string") return { ...value, bytes: cut(value.bytes, BYTES_PER_PAGE) };
  if (!isCompound(value)) return value;
  const view = value.view?.kind === "array"
    ? { ...value.view, entries: cut(value.view.entries, ENTRIES_PER_PAGE) }
    : value.view;
  return { ...value, view, entries: cut(value.entries, ENTRIES_PER_PAGE) };
}

/** Looks a path up in variables that were read before. */
export function readCaptured(
  variables: readonly Entry[],
  name: string,
  { page, isRaw }: View,
): Lookup {
  const unmasked = variables.map((entry) => {
    const sensitive = entry.value.kind === "scalar" && entry.value.sensitive;
    return sensitive ? { ...entry, value: sensitive } : entry;
  });
  const found = lookUp(unmasked, parsePath(name), isRaw);
  return typeof found === "string" ? found : pageOf(found, page);
}
