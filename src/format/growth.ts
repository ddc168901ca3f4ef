import type { Bytes } from "../bytes.ts";
import { valueChanges } from "../php/changes.ts";
import { type Compound, type Entry, entryNamed, type Value } from "../php/value.ts";
import { headOf, inline, inlineKey, SHORTEST_STRING } from "./value.ts";

type PhpString = Extract<Value, { kind: "string" }>;

/** What was added to the end of a string or an array, if that is all that is seen to have changed. */
export function formatGrowth(before: Value, after: Value, budget: number): string | undefined {
  if (before.kind === "string" && after.kind === "string") {
    return before.size > SHORTEST_STRING && after.size > before.size
      ? formatAppended(before, after, budget)
      : undefined;
  }
  if (before.kind !== "array" || after.kind !== "array") return undefined;
  return before.size > 0 && after.size > before.size
    ? formatAdded(before, after, budget)
    : undefined;
}

function formatAppended(before: PhpString, after: PhpString, budget: number): string | undefined {
  const common = Math.min(before.bytes.length, after.bytes.length);
  if (before.bytes.slice(0, common) !== after.bytes.slice(0, common)) return undefined;
  const [oldEnd, newEnd] = [endOf(before), endOf(after)];
  if (oldEnd === undefined || newEnd === undefined) return undefined;
  const added = after.size - before.size;
  const sizes = `(${before.size} → ${after.size} bytes)`;
  const kept = newEnd.slice(0, Math.max(0, newEnd.length - added));
  const overlap = Math.min(kept.length, oldEnd.length);
  if (overlap > 0 && kept.slice(-overlap) !== oldEnd.slice(-overlap)) return undefined;
  const quote = (bytes: Bytes, size: number): string =>
    inline({ kind: "string", bytes, size }, budget);
  if (overlap > 0) return `added ${quote(newEnd.slice(-added), added)} ${sizes}`;
  if (after.bytes.length > before.size) {
    return `added ${quote(after.bytes.slice(before.size), added)} ${sizes}`;
  }
  const end = newEnd.slice(-Math.floor(budget / 2)).replace(/^[\x80-\xbf]+/, "");
  return `now ends in ${quote(end, end.length)} ${sizes}`;
}

function endOf({ bytes, size, tail }: PhpString): Bytes | undefined {
  return bytes.length === size ? bytes : tail;
}

function formatAdded(before: Compound, after: Compound, budget: number): string | undefined {
  const isKept = before.entries.every(({ name, value }, index) => {
    const now = after.entries[index];
    return !now || (now.name === name && valueChanges("", value, now.value).length === 0);
  });
  const count = after.size - before.size;
  const ending = after.entries.length === after.size ? after.entries : after.tail ?? [];
  const added = after.entries.length > before.size
    ? after.entries.slice(before.size)
    : ending.slice(-count);
  const oldEnding = before.entries.length === before.size ? before.entries : before.tail ?? [];
  // In an array that was also reordered or spliced, what is at the end is not what is new.
  const isMoved = oldEnding.some(({ name, value }) => {
    const now = entryNamed(ending, name);
    return now && (added.includes(now) || valueChanges("", value, now.value).length > 0);
  });
  if (!isKept || isMoved || added.length === 0) return undefined;
  const name = after.className && `${headOf(after, { isNested: true })} `;
  return `added ${listOf(added, count, budget)} (${name}${before.size} → ${after.size} entries)`;
}

function listOf(added: readonly Entry[], count: number, budget: number): string {
  const parts: string[] = [];
  let left = budget;
  for (const { name, value } of added) {
    const part = `${inlineKey(name)} => ${
      inline(value, left / Math.min(added.length, 2), { isNested: true })
    }`;
    if (parts.length > 0 && part.length > left) break;
    parts.push(part);
    left -= part.length + 2;
  }
  return `[${
    [...parts, ...parts.length < count ? [`…${count - parts.length} more`] : []].join(", ")
  }]`;
}
