/** Reads of a field that the record does not have, as when a query left its column out. */

import { entryNamed, textOf } from "../../php/value.ts";
import type { SilentFailure } from "../answers/story.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_EXAMINED = 5000;

export function missingFields(trace: Trace, lastLookups: readonly string[]): SilentFailure[] {
  const reads = trace.callsOf(({ name }) => lastLookups.includes(name.replace(/.*::/, "")))
    .take(MAX_EXAMINED).flatMap((lookup) => vainReadOf(trace, lookup));
  const sites = Map.groupBy(
    reads,
    (read) => `${trace.line(read)} ${trace.tracedArguments(read)[0]}`,
  );
  return [...sites.values()].map(([first = 0, ...others]) => ({
    call: describeCall(trace, first),
    count: others.length + 1,
    isGrave: false,
    isMissingField: true,
  }));
}

/** The project's call that asked for the field, if the look-up proves that there is none. */
function vainReadOf(trace: Trace, lookup: number): number[] {
  if (trace.tracedResult(lookup) !== "NULL") return [];
  const read = leadingCall(trace, lookup);
  const field = textOf(trace.argument(lookup, 0));
  // An accessor gives a value where the record has none.
  const gaveNothing = /^(NULL|FALSE)$/.test(trace.tracedResult(read) ?? "");
  if (!field || !gaveNothing || textOf(trace.argument(read, 0)) !== field) return [];
  // `$line->qty += 1` gives a new record its field.
  const isWritten = trace.callee(trace.after(read)).shortName === "__set";
  const mayHaveFound = trace.children(lookup).some((child) => {
    const result = trace.result(child);
    return result?.kind === "array"
      ? result.isSizeUnknown || entryNamed(result.entries, field)
      : trace.tracedResult(child) === "TRUE";
  });
  return mayHaveFound || isWritten ? [] : [read];
}
