/** What a run's queries say together, which none of them says alone. */

import type { Place } from "../../../project/place.ts";
import type { Effect, EffectsReport, QueryFindings } from "../../api.ts";
import { withRole } from "./origin.ts";
import { missortedPageIn, shiftedPageIn } from "./paging.ts";
import { limitIn, wordsOf } from "./query-words.ts";

const MAX_MISSES = 3;
const TEXT_COLUMNS = withRole("textColumns");
/** How many conditions an empty result, a project line behind a query, and the page's own query count for. */
const BONUS = { isEmptyOrFull: 4, isOwn: 2, isMain: 6 };
/** A published plugin makes many queries for its own upkeep. */
const PUBLISHED_SHARE = 0.5;
const TRANSACTION_EDGE =
  /^\s*(begin|start\s+transaction|set\s[\w\s@.]*autocommit|commit|end|rollback(?!\s+to))\b/i;
const TRANSACTION_START =
  /^\s*((begin|start)[\w\s]*|set\s[\w\s@.]*autocommit\s*=\s*(0|off)\s*);?\s*$/i;
const PLAIN_END = /^\s*(commit|rollback)\s*;?\s*$/i;
const SETS_AUTOCOMMIT = /(^|;)\s*set\s[^;]*autocommit/i;
/** One call may send several statements, and MySQL commits before it changes a table. */
const LATER_END = /;\s*(commit|end|rollback)\b|^\s*(create|alter|drop|truncate|rename|lock)\b/i;
const WRITE = /^\s*(insert|update|delete|replace)\b/i;
const SAVEPOINT = /^\s*(release|rollback\s+to)?\s*savepoint\s+(\S+)/i;

/** Only `track` tells of the likely misses, so an untraced run is spared their ranking. */
export function findingsIn(
  { effects, limits }: Pick<EffectsReport, "effects" | "limits">,
  { isTraced }: { isTraced: boolean },
): QueryFindings {
  const succeeded = effects.filter(({ error }) => !error);
  const queries = succeeded.filter(({ kind }) => kind === "query");
  // A call of several statements may have committed before one of them failed.
  const mayHaveCommitted = effects.some(({ kind, text, error }) =>
    kind === "query" && error && /;\s*\S/.test(text) && /\b(auto)?commit\b/i.test(text)
  );
  // A query does not say which connection it went to.
  const isSeenWhole = limits.length === 0 && !mayHaveCommitted &&
    succeeded.filter(({ kind }) => kind === "connection").length < 2;
  return {
    openTransaction: isSeenWhole ? openTransactionIn(queries) : [],
    undone: isSeenWhole ? undoneIn(queries) : undefined,
    shiftedPage: shiftedPageIn(queries),
    missortedPage: missortedPageIn(queries),
    textComparison: textComparisonIn(queries),
    likelyMisses: isTraced ? likelyMissesIn(queries) : [],
  };
}

/** What began the transaction that is still open, and the queries within it. */
function lastTransactionIn(queries: readonly Effect[]): Effect[] {
  const last = queries.findLastIndex(({ text }) => TRANSACTION_EDGE.test(text));
  const [edge, ...later] = last < 0 ? [] : queries.slice(last);
  if (!edge || later.some(({ text }) => LATER_END.test(text))) return [];
  // While autocommit is off, the end of one transaction begins the next.
  const begin = PLAIN_END.test(edge.text)
    ? queries.findLast(({ text }) => SETS_AUTOCOMMIT.test(text))
    : edge;
  return begin && TRANSACTION_START.test(begin.text) ? [begin, ...later] : [];
}

function openTransactionIn(queries: readonly Effect[]): Effect[] {
  const [begin, ...later] = lastTransactionIn(queries);
  if (!begin || !later.some(({ text }) => WRITE.test(text))) return [];
  const savepoints = new Map<string, Effect>();
  for (const query of later) {
    const [, ending, name] = SAVEPOINT.exec(query.text) ?? [];
    if (name && ending) savepoints.delete(name);
    else if (name) savepoints.set(name, query);
  }
  return [begin, ...savepoints.values()];
}

function undoneIn(queries: readonly Effect[]): QueryFindings["undone"] {
  const end = queries.findLastIndex(({ text, origin }) =>
    /^\s*rollback\s*;?\s*$/i.test(text) && origin.leads.length > 0
  );
  const rollback = queries[end];
  const writes = rollback ? writesOfOpenTransaction(queries.slice(0, end)) : [];
  return rollback && writes.length > 0 ? { rollback, writes } : undefined;
}

function writesOfOpenTransaction(queries: readonly Effect[]): Effect[] {
  return lastTransactionIn(queries).filter(({ text, rows }) => WRITE.test(text) && rows !== 0);
}

/** As text, '9' is more than '52'. Days and timestamps have one length, and so compare rightly. */
function textComparisonIn(queries: readonly Effect[]): QueryFindings["textComparison"] {
  for (const query of queries) {
    const { leads, isMainQuery, isPublished } = query.origin;
    const isOwn = isMainQuery || leads.length > 0 && !isPublished;
    if (!isOwn || !TEXT_COLUMNS.some((column) => query.text.includes(column))) continue;
    const words = wordsOf(query);
    const at = words.findIndex((word, at) =>
      TEXT_COLUMNS.includes(word) && /^([<>]=?|between)$/.test(words[at + 1] ?? "") &&
      /^'[1-9]\d{0,6}(\.\d+)?'$/.test(words[at + 2] ?? "")
    );
    if (at >= 0) {
      return { query, test: words.slice(at, at + (words[at + 1] === "between" ? 5 : 3)).join(" ") };
    }
  }
  return undefined;
}

/** Each condition or join may leave a row out. A look-up that found its one row has missed none. */
function likelyMissesIn(queries: readonly Effect[]): Effect[] {
  const reads = queries.filter((query) =>
    /^\s*select\b/i.test(query.text) &&
    (query.rows !== 1 || asksForList(query) && !asksById(query)) &&
    !query.origin.isForSetting
  );
  const sites = Map.groupBy(
    reads,
    ({ origin: { place, leads } }) => keyOfPlaces([place, ...leads]),
  );
  const scored = [...sites.values()].flatMap((same) => {
    const query = same.find(({ rows }) => rows === 0) ?? same[0];
    if (!query) return [];
    const conditions = wordsOf(query).filter((word) => /^(where|and|join|having)$/.test(word));
    const { leads, isMainQuery, isPublished } = query.origin;
    // The main query is followed by others, for its terms and its count.
    const isMain = isMainQuery && conditions.length > 2;
    // A library's own look for a first row only asks whether there is any.
    const isEmpty = query.rows === 0 && !/\blimit 0, ?1\s*$/i.test(query.text);
    const size = limitIn(wordsOf(query))?.size ?? 0;
    const isFull = size > 1 && query.rows === size;
    const score = conditions.length + (isEmpty || isFull ? BONUS.isEmptyOrFull : 0) +
      (leads.length > 0 ? BONUS.isOwn : isMain ? BONUS.isMain : 0);
    return { query, score: isPublished ? score * PUBLISHED_SHARE : score };
  }).sort((a, b) => b.score - a.score);
  const least = Math.max(2, (scored[0]?.score ?? 0) * 0.4);
  // The queries that follow a better one from the same line only fetch what belongs to its rows.
  const lines = Map.groupBy(
    scored.filter(({ score }) => score >= least),
    ({ query: { origin } }) =>
      origin.leads.length === 0 && !origin.isMainQuery ? origin : keyOfPlaces(origin.leads),
  );
  return lines.values().flatMap(([best]) => best ? [best.query] : []).take(MAX_MISSES).toArray();
}

function keyOfPlaces(places: readonly Place[]): string {
  return places.map(({ path, line }) => `${path}:${line}`).join();
}

function asksById(query: Effect): boolean {
  const words = wordsOf(query);
  return !words.includes("join") &&
    words.some((word, at) =>
      word === "id" && words[at + 1] === "=" && /^'?\d/.test(words[at + 2] ?? "")
    );
}

/** It joins or sorts its rows, or takes a page of them, and not just the first. */
function asksForList(query: Effect): boolean {
  const words = wordsOf(query);
  const limit = limitIn(words);
  return limit ? limit.size > 1 : words.includes("order") || words.includes("join");
}
