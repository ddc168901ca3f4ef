import { entriesIn, entryNamed, isCompound, leafText } from "../../php/value.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import type { Altered } from "./alterations.ts";
import { type HeldRow, holdingIn } from "./leads.ts";
import type { Needle } from "./needle.ts";
import { recordAt } from "./selection.ts";

const MAX_ROWS_READ = 300;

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
    if (!holding || key === undefined || !hasOtherField || entryNamed(result.entries, key)) {
      continue;
    }
    found.set(call, { call, offset: trace.end(call), keepsText: false, key, before: holding.leaf });
  }
  return [...found.values()];
}
