/** A read with no fetch that has the value. Its query says more than how that was built. */

import type { Trace } from "../reader/trace.ts";
import { listIn } from "../reader/values.ts";
import { channelRead, describeCrossing } from "./crossings.ts";
import type { Explanation, FoundStep } from "./leads.ts";
import { isOneOf, SENDS_SQL, sentSql } from "./queries.ts";

const MAX_QUERIES = 50;

interface FetchedQuery {
  readonly sent: number;
  readonly fetches: readonly number[];
}

/** For a `foreach` over a query, and for a library's result that only tells how many rows there were. */
export function explainUnfetchedRead(trace: Trace, call: number): Explanation | undefined {
  if (trace.isProject(call) || !trace.isFromProject(call)) return undefined;
  const rows = rowsTold(trace, call);
  if (rows === undefined && !isOneOf(trace, call, SENDS_SQL)) return undefined;
  const [query, another] = queriesIn(trace, call);
  if (!query || another) return undefined;
  const isOfOtherRows = rows !== undefined && query.fetches.length > 0 &&
    rows !== rowsFetched(trace, query.fetches);
  return isOfOtherRows ? undefined : { step: stepOf(trace, call, query, rows), leads: [] };
}

/** For a list that a library made: its first query, if that found as many rows. The others fetch what belongs to them. */
export function queryOfList(trace: Trace, call: number): FoundStep | undefined {
  const list = listIn(trace.result(call));
  const [query] = list && !list.isSizeUnknown ? queriesIn(trace, call) : [];
  return query && rowsFetched(trace, query.fetches) === list?.size
    ? stepOf(trace, call, query, list.size)
    : undefined;
}

/** `asked` is the project's call that led to the query. */
export function foundNoRow(trace: Trace, sent: number, asked: number): boolean {
  const isSentByProject = asked === sent;
  const query = queriesIn(trace, isSentByProject ? trace.parent(sent) : asked, MAX_QUERIES)
    .find((each) => each.sent === sent);
  return query !== undefined && (query.fetches.length > 0 || !isSentByProject) &&
    rowsFetched(trace, query.fetches) === 0;
}

function queriesIn(trace: Trace, call: number, most = 2): FetchedQuery[] {
  // The first query of a run comes after those that set its connection up.
  const sent = sentSql(trace, call).filter(({ sql }) => !/^\s*(set|use)\b/i.test(sql)).take(most)
    .toArray();
  return sent.map(({ call: from }, index) => ({
    sent: from,
    fetches: trace.callsOf((callee) => channelRead(callee) === "database", {
      from,
      to: sent[index + 1]?.call ?? trace.after(call),
    }).toArray(),
  }));
}

function stepOf(
  trace: Trace,
  call: number,
  { sent, fetches }: FetchedQuery,
  rows?: number,
): FoundStep {
  // A query has its values only once it has run.
  const crossing = describeCrossing(trace, fetches[0] ?? sent, "database");
  const { place, lead } = crossing.call;
  return { place, lead, call, event: { kind: "read", crossing, rows } };
}

function rowsTold(trace: Trace, call: number): number | undefined {
  const traced = trace.tracedResult(call);
  if (trace.callee(call).shortName === "count") return Number(traced);
  return traced === "NULL" || listIn(trace.result(call))?.size === 0 ? 0 : undefined;
}

function rowsFetched(trace: Trace, fetches: readonly number[]): number {
  return fetches.reduce((sum, fetch) => {
    const result = trace.result(fetch);
    const isList = result?.kind === "array" && /all$/.test(trace.callee(fetch).shortName);
    return sum +
      (isList ? result.size : Number(!/^(NULL|FALSE)$/.test(trace.tracedResult(fetch) ?? "")));
  }, 0);
}
