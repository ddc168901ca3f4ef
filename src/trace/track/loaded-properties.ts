/** An ORM fills a property by reflection, so no assignment has the value that a setter then replaces. */

import { pathOfWrite } from "../flow/access-path.ts";
import { parseTracedValue } from "../reader/values.ts";
import type { Altered } from "./alterations.ts";
import { type HeldRow, holdingIn } from "./leads.ts";
import type { Searches } from "./searches.ts";
import type { Needle } from "./needle.ts";

/** The first write of another value to the property whose getter last gave the text. */
export async function overwritesOfLoaded(
  searches: Searches,
  needle: Needle,
  rows: readonly HeldRow[],
): Promise<Altered[]> {
  const { trace } = searches;
  const read = rows.findLast(({ kind, call }) =>
    kind === "result" && trace.isProject(call) && /::get[A-Z]/.test(trace.callee(call).name)
  );
  const holding = read && holdingIn(trace, needle, read);
  if (!read || holding?.keys.length !== 0) return [];
  const { name, definition } = trace.callee(read.call);
  const key = name.replace(/.*::get(.)/, (_, first: string) => first.toLowerCase());
  const writes = (await searches.projectWritesNamed(key) ?? []).filter((write) =>
    write.file === definition?.file && write.operator === "=" && pathOfWrite(write).root === "$this"
  );
  // A value that was assigned has its own row, from which its loss is found.
  if (writes.some(({ traced }) => needle.findTraced(traced))) return [];
  return writes.filter(({ offset }) => offset > read.offset).slice(0, 1).map(
    ({ frame: call, offset, file, line, traced }) => ({
      call,
      offset,
      keepsText: false,
      key,
      before: holding.leaf,
      after: parseTracedValue(traced),
      write: { file, line, isGuess: true },
    }),
  );
}
