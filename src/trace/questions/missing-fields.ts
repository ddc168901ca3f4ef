/** Reads of a field that the record does not have, since a query left its column out. */

import { entriesIn, entryNamed, textOf } from "../../php/value.ts";
import type { LastLookup } from "../../project/framework-calls.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { channelWritten } from "../track/crossings.ts";
import { authorsOf, comparableWords, fragmentsOfQuery } from "./query-fragments.ts";
import { siteKey } from "./repeats.ts";

const MAX_EXAMINED = 5000;
const MAX_CALLS_BELOW = 200;

interface NarrowSelect {
  readonly call: number;
  readonly columns: readonly string[];
}

export async function missingFields(trace: Trace): Promise<SilentFailure[]> {
  const found = trace.frameworks.lastLookups.flatMap((kind) =>
    trace.callsOf(({ name }) => name.endsWith(`::${kind.method}`))
      .take(MAX_EXAMINED).flatMap((lookup) => vainReadOf(trace, lookup, kind)).toArray()
  );
  const vain = [...new Set(found)].sort((a, b) => a - b);
  // Without such a query, the record is new or the code only asks whether there is such a field.
  const narrow = vain.length > 0 ? narrowSelects(trace) : [];
  const reads = vain.filter((read) =>
    narrow.some(({ call, columns }) =>
      call < read && !columns.includes(textOf(trace.argument(read, 0)) ?? "")
    )
  );
  const sites = Map.groupBy(
    reads,
    (read) => `${siteKey(trace, read)} ${trace.tracedArguments(read)[0]}`,
  );
  return await Promise.all([...sites.values()].map(async ([first = 0, ...others]) => {
    const select = selectOf(trace, first, narrow);
    const loader = select && leadingCall(trace, select.call);
    return {
      call: describeCall(trace, first),
      count: others.length + 1,
      isGrave: false,
      fault: { kind: "missingField", loadedBy: loader ? describeCall(trace, loader) : undefined },
      lines: select && await linesListing(trace, select),
    };
  }));
}

/** The lines that named most of the query's columns. */
function linesListing(trace: Trace, { call, columns }: NarrowSelect): Promise<QuotedLine[]> {
  const names = new Set(comparableWords(columns.join()));
  return authorsOf(
    trace,
    fragmentsOfQuery(trace, call, textOf(trace.argument(call, 0)) ?? ""),
    (words) => 2 * new Set(words).intersection(names).size > names.size,
  );
}

/** The query that selected just the fields that `read` found in its record. */
function selectOf(
  trace: Trace,
  read: number,
  selects: readonly NarrowSelect[],
): NarrowSelect | undefined {
  const records = trace.callsOf(() => true, { from: read, to: trace.after(read) }).take(
    MAX_CALLS_BELOW,
  )
    .map((call) => entriesIn(trace.result(call)).map(({ name }) => name))
    .filter((names) => names.includes("id")).toArray();
  return selects.findLast(({ call, columns }) =>
    call < read && records.some((names) => names.every((name) => columns.includes(name)))
  );
}

/** The queries that fetch records, by their id, with only some of their columns. */
function narrowSelects(trace: Trace): NarrowSelect[] {
  return trace.callsOf((callee) => channelWritten(callee) === "database").take(MAX_EXAMINED)
    .flatMap((call) => {
      const [, list = "*"] =
        /^\s*select\s(.*?)\sfrom\s/is.exec(textOf(trace.argument(call, 0)) ?? "") ?? [];
      const columns = list.split(/\W+/);
      return !list.includes("*") && columns.includes("id") ? [{ call, columns }] : [];
    }).toArray();
}

/** The project's call that asked for the field, if the look-up proves that there is none. */
function vainReadOf(trace: Trace, lookup: number, { needsList }: LastLookup): number[] {
  if (trace.tracedResult(lookup) !== "NULL") return [];
  const read = leadingCall(trace, lookup);
  const field = textOf(trace.argument(lookup, 0));
  // An accessor gives a value where the record has none.
  const gaveNothing = /^(NULL|FALSE)$/.test(trace.tracedResult(read) ?? "");
  if (!field || !gaveNothing || textOf(trace.argument(read, 0)) !== field) return [];
  const mayHaveFound = trace.children(lookup).some((child) => {
    const result = trace.result(child);
    return result?.kind === "array"
      ? result.isSizeUnknown || entryNamed(result.entries, field)
      : trace.tracedResult(child) === "TRUE";
  });
  const lacksList = needsList &&
    !trace.children(lookup).some((child) => trace.result(child)?.kind === "array");
  return mayHaveFound || lacksList ? [] : [read];
}
