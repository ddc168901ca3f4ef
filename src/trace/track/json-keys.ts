import { type Bytes, toBytes } from "../../bytes.ts";
import type { RunText } from "../answers/track.ts";
import type { Trace } from "../reader/trace.ts";
import { holdingIn, type Lead, leadAt } from "./leads.ts";
import { isNearProject } from "./nearest.ts";
import { Needle } from "./needle.ts";

const KEY_REACH = 60;
const MEMBER = /^"([^"\\]+)": ?(?:"([^"\\]+)"|(-?[\d.]+|true|false|null)),?$/;

/** For a small number that came out once in JSON: where project code encoded it, or else first had it under that key. */
export async function rootByJsonKey(
  trace: Trace,
  needle: Needle,
  outputs: readonly RunText[],
): Promise<Lead[]> {
  const [key, other] = new Set(outputs.flatMap(({ bytes }) => keysIn(bytes, needle)));
  return key === undefined || other !== undefined ? [] : await rootUnderKey(trace, needle, key);
}

/** For a text such as `"total": 17`, which is a member as JSON prints it. */
export async function rootOfJsonMember(trace: Trace, text: string): Promise<Lead[]> {
  const [, key, quoted, bare] = MEMBER.exec(text.trim()) ?? [];
  const needle = quoted
    ? await Needle.spelled(quoted)
    : bare && Needle.ofValue({ kind: "scalar", text: bare });
  return key && needle ? await rootUnderKey(trace, needle, toBytes(key)) : [];
}

async function rootUnderKey(trace: Trace, needle: Needle, key: Bytes): Promise<Lead[]> {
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
