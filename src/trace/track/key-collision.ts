/** Where an array keeps only the last of two values under one key. */

import { toBytes } from "../../bytes.ts";
import { entriesIn, entryNamed, leafText } from "../../php/value.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import type { Altered } from "./alterations.ts";
import { type HeldRow, holdingIn } from "./leads.ts";
import type { Needle } from "./needle.ts";
import { regexEscape } from "./patterns.ts";

/** The write by which a library's index, as in `keyBy`, replaced the entry in which the text was last seen. */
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

/** The merges in which the text took another value's place, as a view's shared data does. */
export function displacementsBy(trace: Trace, needle: Needle, rows: readonly HeldRow[]): Altered[] {
  return rows.flatMap((row) => {
    const { kind, call, position } = row;
    const isMerge = kind === "entry" && /^array_(merge|replace)$/.test(trace.callee(call).name);
    const { keys: [key, deeper] = [], leaf } =
      isMerge && position > 0 && leadingCall(trace, call) && holdingIn(trace, needle, row) || {};
    const before = key && /\D/.test(key) && !deeper
      ? entryNamed(trace.arguments(call).slice(0, position).reverse().flatMap(entriesIn), key)
        ?.value
      : undefined;
    // An empty value or a null is a default, which is there to be replaced.
    return before?.kind === "string" && leafText(before) !== ""
      ? { call, offset: trace.end(call), keepsText: true, key, before, after: leaf }
      : [];
  });
}
