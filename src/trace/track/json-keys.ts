import type { Bytes } from "../../bytes.ts";
import type { RunText } from "../answers/track.ts";
import type { Trace } from "../reader/trace.ts";
import { holdingIn, type Lead, leadAt } from "./leads.ts";
import { isNearProject } from "./nearest.ts";
import type { Needle } from "./needle.ts";

const KEY_REACH = 60;

/** For a small number that came out once in JSON: where project code encoded it, or else first had it under that key. */
export async function rootByJsonKey(
  trace: Trace,
  needle: Needle,
  outputs: readonly RunText[],
): Promise<Lead[]> {
  const [key, other] = new Set(outputs.flatMap(({ bytes }) => keysIn(bytes, needle)));
  if (key === undefined || other !== undefined) return [];
  const keyed = needle.under(key);
  let first: Lead | undefined;
  for await (const matches of trace.search(needle.inRowsUnder(key))) {
    for (const match of matches.filter((row) => isNearProject(trace, row))) {
      const holding = holdingIn(trace, keyed, match);
      if (holding?.keys.at(-1) !== key) continue;
      const lead = leadAt(trace, { ...match, position: holding.position }, { needle: keyed, key });
      if (trace.callee(match.call).name === "json_encode" && trace.isFromProject(match.call)) {
        return [lead];
      }
      first ??= { ...lead, isGuess: true };
    }
  }
  return first ? [first] : [];
}

/** `undefined` for each place at which it is no member's value. */
function keysIn(bytes: Bytes, needle: Needle): (Bytes | undefined)[] {
  return needle.positionsIn(bytes).map((start) =>
    /"(\w+)": ?"?$/.exec(bytes.slice(Math.max(0, start - KEY_REACH), start))?.[1]
  );
}
