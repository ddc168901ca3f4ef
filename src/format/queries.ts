/** What single queries say about a status, a tracked text or a lost write. */

import type { Effect, EffectsReport } from "../debugger/api.ts";
import { type EffectGroup, effectRow, formatOrigin, grouped } from "./effects.ts";

const SELECTS_SHOWN = 3;
const TRANSACTION_EDGE =
  /^\s*(begin|start\s+transaction|set\s+autocommit|commit|end|rollback(?!\s+to))\b/i;
const TRANSACTION_START = /^\s*((begin|start)[\w\s]*|set\s+autocommit\s*=\s*(0|off)\s*);?\s*$/i;
/** One call may send several statements, and MySQL commits before it changes a table. */
const LATER_END = /;\s*(commit|end|rollback)\b|^\s*(create|alter|drop|truncate|rename|lock)\b/i;

export function formatEmptyQuery(query: Effect): string {
  return `the query before it found no row: ${effectRow({ first: query, all: [query] }, 240)}`;
}

/** A tracked value that went into an UPDATE reads as saved, so one that changed nothing is news. */
export function formatIdleUpdates({ effects }: EffectsReport, tracked: string): string[] {
  const idle = effects.filter(({ kind, text, values = [], rows, error }) =>
    kind === "query" && rows === 0 && !error && /^\s*update\b/i.test(text) &&
    [text, ...values].some((part) => part.includes(tracked))
  );
  return grouped(idle).slice(0, 2).map((group) => `changed no row: ${effectRow(group, 160)}`);
}

/** The project's own reads, for a text that one of them should have fetched. */
export function formatOwnSelects({ effects }: EffectsReport): string[] {
  const selects = grouped(
    effects.filter(({ kind, text, origin }) =>
      kind === "query" && /^\s*select\b/i.test(text) && origin.leads.length > 0 &&
      !origin.isForSetting
    ),
  );
  if (selects.length === 0 || selects.length > SELECTS_SHOWN) return [];
  return [
    "The project's queries that could have fetched it:",
    ...selects.map((group) => effectRow(withoutColumns(group), 240)),
  ];
}

function withoutColumns({ first, all }: EffectGroup): EffectGroup {
  const text = briefSelect(first.text);
  return {
    first: { ...first, text },
    all: all.map((each) => each.text === first.text ? { ...each, text } : each),
  };
}

/** What a query chooses by says more than its list of columns. */
export function briefSelect(sql: string): string {
  return sql.replace(/\s+/g, " ").trim().replace(/^(select) .{60,}? (from) /i, "$1 … $2 ");
}

/** A script that ends within a transaction loses its writes without a word. */
export function formatOpenTransaction({ effects, limits }: EffectsReport): string | undefined {
  const queries = effects.filter(({ kind, error }) => kind === "query" && !error);
  const last = queries.findLastIndex(({ text }) => TRANSACTION_EDGE.test(text));
  const [edge, ...later] = last < 0 ? [] : queries.slice(last);
  const hasWritten = later.some(({ text }) => /^\s*(insert|update|delete|replace)\b/i.test(text));
  // A query does not say which connection it went to.
  const isSeenWhole = limits.length === 0 && !later.some(({ text }) => LATER_END.test(text)) &&
    effects.filter(({ kind, error }) => kind === "connection" && !error).length < 2;
  return edge && TRANSACTION_START.test(edge.text) && hasWritten && isSeenWhole
    ? `a transaction wrote, and no COMMIT followed: ${
      /^\s*set/i.test(edge.text) ? edge.text.trim() : "BEGIN"
    } ← ${formatOrigin(edge.origin)}`
    : undefined;
}
