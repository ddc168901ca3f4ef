import type { Bytes } from "../../bytes.ts";
import { entriesIn, entryNamed } from "../../php/value.ts";
import type { Operands } from "../flow/operands.ts";
import type { Lead } from "./leads.ts";
import type { Searches } from "./searches.ts";
import type { Needle } from "./needle.ts";
import { regexEscape } from "./patterns.ts";
import { withoutOtherUpdates } from "./updates.ts";
import { leadsOfWrites } from "./write-leads.ts";

/** The project's writes to a field of that name, in whatever records. */
export async function leadsOfColumn(
  searches: Searches,
  { body }: Operands,
  name: Bytes,
  needle?: Needle,
): Promise<Lead[]> {
  const { trace } = searches;
  const mayHold = (traced: Bytes | undefined): boolean => !needle || !!needle.findTraced(traced);
  const all = (await searches.projectWritesNamed(name) ?? []).filter(({ offset, frame, traced }) =>
    offset < body.before && trace.isProject(frame) && !traced.startsWith("class ")
  );
  const [update, other] = await withoutOtherUpdates(trace, all, { needle });
  if (update && !other && all.length > 1) return leadsOfWrites([update], {});
  const writes = all.filter(({ traced }) => mayHold(traced));
  if (writes.length > 0) return leadsOfWrites(writes.reverse(), { isGuess: true });
  // A function that gives a record as one array leaves no write to its field.
  const makers: number[] = [];
  const pattern = new RegExp(`'${regexEscape(name)}' => `, "g");
  for await (const matches of searches.rowsMatching(pattern, body.before)) {
    makers.push(
      ...matches.flatMap(({ kind, call }) =>
        kind === "result" && trace.isProject(call) && trace.callee(call).kind === "function" &&
          mayHold(trace.tracedResult(call)) &&
          entryNamed(entriesIn(trace.result(call)), name)
          ? call
          : []
      ),
    );
  }
  return makers.slice(-1).map((call) => ({ kind: "result", call, key: name, isGuess: true }));
}
