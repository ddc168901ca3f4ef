/** Where several reads or literals held a printed text, the way back from its last use tells which one went out. */

import { type Bytes, toBytes } from "../../bytes.ts";
import { leafText } from "../../php/value.ts";
import { type OriginStep, type RunText, stepsIn } from "../answers/track.ts";
import { channelRead, readsOutputBuffer } from "./crossings.ts";
import { type HeldRow, holdingIn, leadAt, type Searches } from "./leads.ts";
import { isNearProject } from "./nearest.ts";
import { leavesOf } from "./leaves.ts";
import type { Needle } from "./needle.ts";
import { findOrigins } from "./origins.ts";
import type { Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";

/** A longer string is a page, which holds the text only as one of its parts. */
const MAX_AROUND = 40;

/** None unless the first sighting is in doubt, and the way back ends at a read or a literal. */
export async function originsOfLastUse(
  searches: Searches,
  needle: Needle,
  rows: readonly HeldRow[],
  outputs: readonly RunText[],
): Promise<OriginStep[]> {
  const { trace } = searches;
  if (!hasSeveralSources(trace, needle, rows)) return [];
  const uses = rows.flatMap((row) => {
    const holding = isNearProject(trace, row) && holdingIn(trace, needle, row);
    const isUse = holding && !holding.isInObject && !readsOutputBuffer(trace.callee(row.call));
    const text = isUse ? leafText(holding.leaf) ?? "" : undefined;
    return text !== undefined && text.length <= needle.text.length + MAX_AROUND
      ? { row, text }
      : [];
  });
  // `2027-06-12 08:30:00` holds `08:30` too, and was not what came out.
  const cameOut = ({ text }: { text: Bytes }): boolean =>
    outputs.some(({ bytes }) => bytes.includes(text));
  const use = (uses.findLast(cameOut) ?? uses.at(-1))?.row;
  if (!use) return [];
  const key = holdingIn(trace, needle, use)?.keys.at(-1);
  const origins = await findOrigins(searches, [leadAt(trace, use, { needle, key })]);
  const isWhole = stepsIn(origins).some(({ event, isGuess }) =>
    !isGuess && (event.kind === "read" ? event.value !== undefined : event.kind === "literal" ||
      event.kind === "statement" && event.statement.operands.length === 0 &&
        needle.isIn(toBytes(event.statement.code)))
  );
  return isWhole ? origins : [];
}

function hasSeveralSources(trace: Trace, needle: Needle, rows: readonly HeldRow[]): boolean {
  const reads = rows.filter(({ kind, call }) =>
    kind === "result" && channelRead(trace.callee(call)) === "database"
  );
  const [first] = rows;
  const traced = first?.kind === "result" ? trace.tracedResult(first.call) : undefined;
  const holders = traced === undefined || reads.length > 0
    ? []
    : leavesOf(parseTracedValue(traced)).filter(({ leaf }) => needle.find(leaf)).toArray();
  return reads.length > 1 || holders.length > 1;
}
