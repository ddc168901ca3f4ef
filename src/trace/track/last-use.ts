/** Where several reads or literals held a printed text, the way back from its last use tells which one went out. */

import { type Bytes, toBytes } from "../../bytes.ts";
import { leafText } from "../../php/value.ts";
import { type OriginEvent, type OriginStep, type RunText, stepsIn } from "../answers/track.ts";
import { channelRead, readsOutputBuffer } from "./crossings.ts";
import { type HeldRow, holdingIn, leadAt } from "./leads.ts";
import type { Searches } from "./searches.ts";
import { codeAt, literalPartOf } from "./literals.ts";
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
    !isGuess && isSource(needle, event)
  );
  return isWhole ? origins : [];
}

function isSource(needle: Needle, event: OriginEvent): boolean {
  if (event.kind === "read") return needle.find(event.value) !== undefined;
  if (event.kind === "literal") return needle.isIn(toBytes(event.code));
  return event.kind === "statement" && event.statement.operands.length === 0 &&
    needle.isIn(toBytes(event.statement.code));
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
  // A catalogue of translations has each text that the source spells out.
  const isAlsoSpelled = first !== undefined &&
    channelRead(trace.callee(first.call)) !== undefined &&
    rows.some(({ kind, call }) =>
      kind === "entry" && trace.isFromProject(call) &&
      needle.isIn(literalPartOf(codeAt(trace, trace.site(call))))
    );
  return reads.length > 1 || holders.length > 1 || isAlsoSpelled;
}
