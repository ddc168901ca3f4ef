/** Queries that take a result page by page, and pass rows over. */

import type { Effect, QueryFindings, ShiftedPage } from "../../api.ts";
import { limitIn, unquoted, wordsOf } from "./query-words.ts";

/** Such a column most often grows with the id. */
const TIME_COLUMN = /creat|date|time|_at$/;

/** Rows that leave a result move the later ones up, so the next OFFSET passes some over. */
export function shiftedPageIn(
  queries: readonly Effect[],
): ShiftedPage | undefined {
  const latest = new Map<string, { index: number; offset: number }>();
  for (const [index, page] of queries.entries()) {
    if (!/^\s*select\b.*\blimit\b/is.test(page.text)) continue;
    const words = wordsOf(page);
    const { at, offset = 0 } = limitIn(words) ?? {};
    const head = words.slice(0, at);
    const previous = latest.get(head.join(" "));
    latest.set(head.join(" "), { index, offset });
    if (!previous || offset <= previous.offset) continue;
    const shifts = queries.slice(previous.index, index).flatMap((write) =>
      shiftOf(write, head) ?? []
    );
    const [first] = shifts;
    if (first) return { page, offset, ...first, writes: shifts.length };
  }
  return undefined;
}

function shiftOf(
  write: Effect,
  select: readonly string[],
): { write: Effect; column: string | undefined } | undefined {
  if (write.rows === 0 || !/^\s*(update|delete)\b/i.test(write.text)) return undefined;
  const words = wordsOf(write);
  const isDelete = words[0] === "delete";
  const table = words[isDelete ? words.indexOf("from") + 1 : 1];
  if (!select.some((word, at) => word === table && /^(from|join)$/.test(select[at - 1] ?? ""))) {
    return undefined;
  }
  if (isDelete) return { write, column: undefined };
  const order = select.lastIndexOf("order");
  const tests = select.slice(select.indexOf("from"), order < 0 ? undefined : order);
  // A whole row that is saved again gets the very value that the query asks for.
  const isChanged = (name: string, value: string | undefined): boolean =>
    tests.includes(name) &&
    !tests.some((word, at) => word === name && tests[at + 1] === "=" && tests[at + 2] === value);
  const column = words.slice(0, words.includes("where") ? words.indexOf("where") : undefined)
    .find((word, at) => words[at + 1] === "=" && isChanged(word, words[at + 2]));
  return column === undefined ? undefined : { write, column };
}

/** A page that begins after the last id of the one before must be sorted by that id. */
export function missortedPageIn(queries: readonly Effect[]): QueryFindings["missortedPage"] {
  /** The words of the first page of each sorting. */
  const sortings = new Map<string, readonly string[]>();
  for (const page of queries) {
    if (!/^\s*select\b.*\border\s+by\b.*\blimit\b/is.test(page.text)) continue;
    const words = wordsOf(page);
    const order = words.lastIndexOf("order");
    const sorting = [page.origin.leads[0]?.line, ...words.slice(order)].join(" ");
    const firstPage = sortings.get(sorting);
    sortings.set(sorting, firstPage ?? words);
    const column = words[words[order + 3] === "." ? order + 4 : order + 2] ?? "";
    const tests = words.slice(words.lastIndexOf("where") + 1, order);
    const after = tests.findIndex((word, at) =>
      word === "id" && /^[<>]$/.test(tests[at + 1] ?? "") &&
      Number(unquoted(tests[at + 2])) > 1
    );
    const uses = (all: readonly string[]): number => all.filter((word) => word === column).length;
    // A query that tests the column too may well go on from both, unless the first page had that test.
    const isByBoth = firstPage ? uses(words) > uses(firstPage) : tests.includes(column);
    const isById = column === "id" || isByBoth || !/^[a-z_]/.test(column);
    const takesOne = limitIn(words)?.size === 1;
    if (after < 0 || isById || takesOne || page.origin.leads.length === 0) continue;
    if (firstPage || !TIME_COLUMN.test(column)) return { page, column };
  }
  return undefined;
}
