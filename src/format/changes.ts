import type { Bytes } from "../bytes.ts";
import type { Change } from "../php/changes.ts";
import { stringLiteral } from "../php/literal.ts";
import type { Value } from "../php/value.ts";
import { formatGrowth } from "./growth.ts";
import { clip, firstRows, plural } from "./text.ts";
import { inline, SHORTEST_STRING, wholeCharacters } from "./value.ts";

const MAX_CHANGES_COMPARED = 50;
const INCIDENTAL_ALONE = 4;
/** A path with more parts leads into a vendor object's caches, which are no news beside a real change. */
const DEEPEST_INCIDENTAL = 3;
const PATHS_NAMED = 5;

/** A row for each change, those inside vendor objects last. The path `subject` is left out. */
export function formatChanges(
  all: readonly Change[],
  budget: number,
  subject?: string,
): string[] {
  const own = all.filter(({ isIncidental }) => !isIncidental);
  const incidental = all.filter(({ isIncidental, path }) =>
    isIncidental && (own.length === 0 || path.split("->").length <= DEEPEST_INCIDENTAL)
  );
  if (incidental.length === 0) return rowsOf(own, budget, subject);
  const most = own.length > 0 ? 0 : INCIDENTAL_ALONE;
  return [
    ...rowsOf(own, budget, subject),
    ...firstRows(
      rowsOf(incidental, budget, subject),
      most,
      (more) => `(${more} ${most > 0 ? "more " : ""}changes inside vendor objects)`,
    ),
  ];
}

function describeChange({ before, after, otherLine }: Change, budget: number): string {
  const text = formatGrowth(before, after, budget) ??
    focusOnDifference(before, after, budget).join(" → ");
  return otherLine ? `${text} (or by line ${otherLine})` : text;
}

/** A change in an object that several variables or properties share is told once. */
function rowsOf(changes: readonly Change[], budget: number, subject?: string): string[] {
  const rows = changes.slice(0, MAX_CHANGES_COMPARED).map((change) => ({
    path: change.path,
    text: describeChange(change, budget),
  }));
  if (rows.length < 2) {
    return rows.map(({ path, text }) => path === subject ? text : `${clip(path, 200)}: ${text}`);
  }
  const byOwner = Map.groupBy(
    rows,
    ({ path, text }) => `${/^.*->.*(->\w+->.*)$/.exec(path.slice(0, 200))?.[1] ?? path} ${text}`,
  );
  const distinct = [...byOwner.values()].flatMap(([first, ...same]) => {
    const others = same.length > 0 ? ` (and by ${plural(same.length, "other path")})` : "";
    return first ? [{ path: first.path, text: first.text + others }] : [];
  });
  // Values have no identity, so each path is named: the row then also holds for objects that are only alike.
  const byProperty = Map.groupBy(
    distinct,
    ({ path, text }) =>
      `${path === subject ? path : path.slice(Math.max(0, path.lastIndexOf("->")))} ${text}`,
  );
  const told = [...byProperty.values()].map((same) => {
    const paths = same.filter(({ path }) => path !== subject).map(({ path }) => clip(path, 200));
    const named = firstRows(paths, PATHS_NAMED, (more) => `${more} more`).join(", ");
    return `${named && `${named}: `}${same[0]?.text}`;
  });
  return [...told, ...changes.slice(MAX_CHANGES_COMPARED).map(({ path }) => clip(path, 200))];
}

/** Two long strings that begin alike are shown from where they part. */
export function focusOnDifference(before: Value, after: Value, budget: number): [string, string] {
  if (
    before.kind === "string" && after.kind === "string" &&
    Math.max(before.size, after.size) > budget / 2
  ) {
    let from = 0;
    while (from < before.bytes.length && before.bytes[from] === after.bytes[from]) from++;
    if (from < Math.min(before.size, after.size) && from === before.bytes.length) {
      return [`(${before.size} bytes)`, `(${after.size} bytes, alike in the first ${from})`];
    }
    from -= 10;
    while (isContinuation(before.bytes, from)) from--;
    if (from > SHORTEST_STRING) {
      const tail = ({ bytes, size }: typeof before): string => {
        const rest = wholeCharacters(
          bytes.slice(from, from + budget / 2),
          from + budget / 2 < size,
        );
        const literal = stringLiteral(rest);
        const end = from + rest.length < size ? "…" : "";
        return `${literal[0]}…${literal.slice(1, -1)}${end}${literal[0]} (${size} bytes)`;
      };
      return [tail(before), tail(after)];
    }
  }
  return [inline(before, budget / 2), inline(after, budget)];
}

function isContinuation(bytes: Bytes, index: number): boolean {
  return (bytes.charCodeAt(index) & 0xc0) === 0x80;
}
