/** Where a text was changed, computed with or lost, and where it went out. */

import { leafText, type Value } from "../../php/value.ts";
import type { TextWay } from "../answers/track.ts";
import type { Trace } from "../reader/trace.ts";
import { describeAll, innermost, rank, withoutTests } from "./alteration-choice.ts";
import { alterationBy, type Altered } from "./alterations.ts";
import { isLibrarysOwnChoice, withoutCopies } from "./copies.ts";
import { channelWritten } from "./crossings.ts";
import { exitsOf } from "./exits.ts";
import { displacementsBy, keyCollisionOf } from "./key-collision.ts";
import { holdingIn } from "./leads.ts";
import type { Searches } from "./searches.ts";
import { overwritesOfLoaded } from "./loaded-properties.ts";
import type { Needle } from "./needle.ts";
import { omissionsOf } from "./omissions.ts";
import { overwritesOf } from "./overwrites.ts";
import type { Sightings } from "./sightings.ts";

export type WayForward = Pick<
  TextWay,
  "exits" | "losses" | "computations" | "changes" | "displaced"
>;

export async function wayForward(searches: Searches, sightings: Sightings): Promise<WayForward> {
  const { trace } = searches;
  const { needle, rows, isOutput, isPrintedNumber } = sightings;
  // A connection's own properties hold small numbers too.
  const sent = rows.filter((row) =>
    !isPrintedNumber && channelWritten(trace.callee(row.call)) &&
    !holdingIn(trace, needle, row)?.isInObject
  );
  const exits = await exitsOf(searches, sent);
  const altered = await alterationsOf(searches, sightings);
  const computed = altered.filter(({ isComputed }) => isComputed && !isOutput);
  const changed = altered.filter((each) => isChange(trace, sightings, each));
  return {
    exits,
    losses: await rank(trace, needle, lossesAmong(trace, sightings, altered), rows, isOutput),
    computations: await describeAll(trace, innermost(trace, computed)),
    changes: await describeAll(trace, innermost(trace, changed)),
    displaced: isOutput && !isPrintedNumber
      ? await describeAll(trace, displacementsBy(trace, needle, rows))
      : [],
  };
}

async function alterationsOf(searches: Searches, sightings: Sightings): Promise<Altered[]> {
  const { trace } = searches;
  const { needle, rows, isOutput, wasEchoed, isPrintedNumber } = sightings;
  if (wasEchoed && isOutput || isPrintedNumber) return [];
  const byCalls = [
    ...rows.flatMap((row) => row.kind === "entry" && alterationBy(trace, needle, row) || []),
    ...isOutput ? [] : omissionsOf(trace, needle, rows),
  ];
  const firsts = Map.groupBy(byCalls, ({ call }) => call).values()
    .flatMap((same) => same.slice(0, 1)).toArray();
  return [
    ...await withoutTests(trace, firsts),
    ...await overwritesOf(searches, needle, rows),
    ...isOutput ? [] : await overwritesOfLoaded(searches, needle, rows),
    ...isOutput ? [] : await keyCollisionOf(trace, needle, rows),
  ];
}

function lossesAmong(
  trace: Trace,
  { needle, rows, texts, inputs, isOutput }: Sightings,
  altered: readonly Altered[],
): Altered[] {
  const losses = altered.filter((loss) =>
    !loss.keepsText && !loss.isComputed &&
    // A text that came out was most likely not in the object that got another.
    !(isOutput && inputs.length === 0 && loss.write?.isGuess) &&
    // A label is made of a text that came out as it was.
    !(isOutput && leafText(loss.before)?.toLowerCase() === leafText(loss.after)?.toLowerCase()) &&
    (inputs.length > 0 || !isLibrarysOwnChoice(trace, loss))
  );
  return withoutCopies(trace, needle, rows, losses, texts.outputs);
}

function isChange(
  trace: Trace,
  { needle, texts }: Sightings,
  { keepsText, call, write, before, after }: Altered,
): boolean {
  return keepsText && !isMerelyExtended(needle, before, after) &&
    // A field that is taken out of the request's body is not changed.
    !texts.inputs.some(({ bytes }) => bytes === leafText(before)) &&
    (write !== undefined || trace.isProject(call) !== trace.isFromProject(call));
}

/** A page grows around the text many times on its way out. */
function isMerelyExtended({ text }: Needle, before: Value, after: Value | undefined): boolean {
  const [from, to] = [leafText(before) ?? "", after && leafText(after) || ""];
  if (to.length > 2 * from.length + 30 || to.includes(`>${from}<`)) return true;
  return from.length > text.length + 8 &&
    (to.includes(from.trim()) || from.length > text.length + 200);
}
