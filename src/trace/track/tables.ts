/** A small array of numbers, such as price tiers, is followed whole: one number of it is too common. */

import type { Value } from "../../php/value.ts";
import { isSamePlace } from "../../project/place.ts";
import type { Lead, Sought } from "./leads.ts";
import type { Searches } from "./searches.ts";
import { regexEscape } from "./patterns.ts";

const MAX_ENTRIES = 8;

export function isTable(value: Value | undefined): boolean {
  return value?.kind === "array" && !value.isSizeUnknown && value.size > 1 &&
    value.size <= MAX_ENTRIES && value.entries.every((entry) => entry.value.kind === "scalar");
}

/** Where project code first got the table that a vendor call, such as `config()`, gave back. */
export async function leadOfTable(
  searches: Searches,
  call: number,
  sought: Sought,
): Promise<Lead | undefined> {
  const { trace } = searches;
  const traced = trace.tracedResult(call);
  if (!traced || trace.isProject(call) || !isTable(trace.result(call))) return undefined;
  // A filter that was given the table may only have handed it on.
  if (trace.tracedArguments(call).includes(traced)) return undefined;
  for await (
    const matches of searches.rowsMatching(new RegExp(regexEscape(traced), "g"), trace.start(call))
  ) {
    const made = matches.find((row) => row.kind === "result" && trace.isFromProject(row.call));
    // The same line gave an equal table to an earlier turn, which need not have asked for the same.
    if (made && isSamePlace(trace.site(made.call), trace.site(call))) return undefined;
    if (made) return { ...sought, kind: "result", call: made.call, isFirst: false };
  }
  return undefined;
}
