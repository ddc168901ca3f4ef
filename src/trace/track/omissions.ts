import { entriesIn, entryNamed, isCompound, leafText } from "../../php/value.ts";
import { leadingCall } from "../reader/describe.ts";
import { calledName } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue } from "../reader/values.ts";
import type { Altered } from "./alterations.ts";
import { type HeldRow, holdingIn } from "./leads.ts";
import { leavesOf } from "./leaves.ts";
import { isDistinctive, type Needle } from "./needle.ts";
import { recordAt } from "./selection.ts";

const MAX_ROWS_READ = 300;
/** These give only the fields that have a rule, which may be none of those that were sent. */
const VALIDATES = /^validated?$/;
const LISTS_FIELDS = /^(jsonserialize|toarray|__serialize|normalize|transform)$/;

/** Vendor calls such as `validate()`, which read the text's record and give other fields of it alone. */
export function omissionsOf(trace: Trace, needle: Needle, rows: readonly HeldRow[]): Altered[] {
  const found = new Map<number, Altered>();
  for (const row of rows.slice(-MAX_ROWS_READ)) {
    const call = trace.isProject(row.call) ? 0 : leadingCall(trace, row.call);
    const result = call && !found.has(call) && !trace.isProject(call)
      ? trace.result(call)
      : undefined;
    if (result?.kind !== "array" || result.isSizeUnknown || needle.find(result)) continue;
    const holding = holdingIn(trace, needle, row);
    const key = holding?.keys.at(-1);
    const hasOtherField = entriesIn(recordAt(trace, needle, row)).some(({ name, value }) => {
      const kept = entryNamed(result.entries, name)?.value;
      return kept && !isCompound(kept) && !/^\d+$/.test(name) && leafText(kept) === leafText(value);
    });
    const picksFields = hasOtherField ||
      holding?.isInObject === false && VALIDATES.test(calledName(trace, call));
    if (!holding || key === undefined || !picksFields || entryNamed(result.entries, key)) continue;
    found.set(call, { call, offset: trace.end(call), keepsText: false, key, before: holding.leaf });
  }
  return [...found.values()];
}

/** A project method such as `jsonSerialize` that gave another field of the text's record, and not the text. */
export function listerWithout(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): number | undefined {
  const fields = rows.slice(-MAX_ROWS_READ).flatMap((row) => {
    const isConstructed = row.kind === "entry" &&
      trace.callee(row.call).shortName === "__construct";
    return isConstructed && holdingIn(trace, needle, row)?.keys.length === 0
      ? trace.arguments(row.call)
      : entriesIn(recordAt(trace, needle, row)).map(({ value }) => value);
  });
  const others = new Set(fields.map((value) => leafText(value) ?? "").filter(isDistinctive));
  const listers = trace.callsOf((callee) =>
    LISTS_FIELDS.test(callee.shortName) && trace.isProjectCallee(callee)
  )
    .take(MAX_ROWS_READ).toArray();
  if (listers.some((call) => needle.findTraced(trace.tracedResult(call)))) return undefined;
  return listers.find((call) => {
    const result = trace.start(call) > (rows[0]?.offset ?? Infinity)
      ? trace.result(call)
      : undefined;
    return result?.kind === "array" && !isCutValue(result) &&
      leavesOf(result).some(({ leaf }) => others.has(leafText(leaf) ?? ""));
  });
}
