/** Vendor code that indexes records, as `keyBy` and an ORM's `merge` do, keeps only the last of each key. */

import { toBytes } from "../../bytes.ts";
import { pathOfWrite } from "../flow/operands.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import type { Altered } from "./alterations.ts";
import type { HeldRow } from "./leads.ts";
import { type Needle, regexEscape } from "./needle.ts";

/** The write that replaced the text's entry, if that entry is where the text was last seen. */
export async function keyCollisionOf(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): Promise<Altered[]> {
  const last = rows.at(-1);
  const leading = last && !trace.isProject(last.call) ? leadingCall(trace, last.call) : 0;
  const row = rows.findLast(({ kind, call }) =>
    kind === "assignment" && trace.contains(leading, call)
  );
  if (!leading || !row) return [];
  const first = trace.assignment(row.offset, row.call);
  const [key, deeper] = pathOfWrite(first).keys;
  if (key === undefined || deeper !== undefined || first.target.includes("->")) return [];
  const pattern = new RegExp(`${regexEscape(toBytes(first.target))} = `, "g");
  for await (const matches of trace.search(pattern, row.offset, trace.end(leading))) {
    for (const { kind, offset, call } of matches) {
      const later = kind === "assignment" ? trace.assignment(offset, call) : undefined;
      if (later?.target !== first.target || needle.findTraced(later.traced)) continue;
      return [{
        call,
        offset,
        keepsText: false,
        key: `the entry with key ${key}`,
        before: parseTracedValue(first.traced),
        after: parseTracedValue(later.traced),
        write: { file: later.file, line: later.line, isGuess: false },
      }];
    }
  }
  return [];
}
