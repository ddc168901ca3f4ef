/** Follows a text through a run, both ways. */

import { toBytes, toText } from "../../bytes.ts";
import { isSamePlace } from "../../project/place.ts";
import type { KeyReaders, OverriddenTemplate } from "../answers/source-lines.ts";
import type { SilentLoss, TextWay } from "../answers/track.ts";
import type { Trace } from "../reader/trace.ts";
import { captureEndedBy } from "./captures.ts";
import { lastKeyOf, readersOfKey, readsKey } from "./key-readers.ts";
import { lastSightings, nearestSightings } from "./last-sightings.ts";
import { overriddenTemplateWith } from "./overridden-templates.ts";
import { orderOfSteps } from "./pipeline-order.ts";
import { printedSpelling } from "./respelling.ts";
import { Searches } from "./searches.ts";
import { lastHolders } from "./receivers.ts";
import { withoutChanceHolders } from "./chance-rows.ts";
import { findSightings, type RunTexts, type Sightings } from "./sightings.ts";
import { silentLossOf } from "./silent-losses.ts";
import { type WayBack, wayBack } from "./way-back.ts";
import { type WayForward, wayForward } from "./way-forward.ts";

export async function track(trace: Trace, given: string, texts: RunTexts): Promise<TextWay> {
  const asGiven = await findSightings(trace, given, texts);
  const text = await printedSpelling(trace, asGiven) ?? given;
  const sightings = text === given ? asGiven : await findSightings(trace, text, texts);
  const { needle, rows, outputs, inputs, isCommon, isTraced, isOutput, wasEchoed } = sightings;
  const searches = new Searches(trace, texts.inputs);
  // The way back would use up the searches, so it goes second.
  const forward = await wayForward(searches, sightings);
  const back = await wayBack(searches, sightings);
  return {
    kind: "track",
    text,
    given,
    sightings: rows.length,
    isCommon,
    outputs,
    inputs,
    isEchoedInParts: back.basis === "parts",
    origins: back.origins,
    order: orderOfSteps(trace, back.origins),
    ...forward,
    changes: forward.changes.filter(({ place }) =>
      !back.origins.some((origin) => isSamePlace(origin.place, place))
    ),
    silentLoss: await silentLossOfNote(trace, sightings, forward, back),
    ...await lastSightings(trace, sightings, forward),
    keyReaders: await keyReadersOfNote(trace, sightings, forward, back),
    overridden: overriddenOfNote(trace, sightings, forward),
    nearest: isTraced || isOutput ? [] : await nearestSightings(trace, text),
    // What holds an echoed text is the whole page.
    holders: wasEchoed || back.basis === "context"
      ? []
      : lastHolders(trace, needle, withoutChanceHolders(trace, needle, rows)),
  };
}

/** Who was to read a text matters only if it stayed where it was, or a whole field was dropped. */
async function keyReadersOfNote(
  trace: Trace,
  sightings: Sightings,
  { exits, losses, computations }: WayForward,
  { origins }: WayBack,
): Promise<KeyReaders | undefined> {
  const isUnused = !sightings.isOutput && !sightings.isCommon &&
    exits.length + computations.length === 0 && losses.every(({ after }) => !after);
  const key = isUnused ? losses[0]?.key ?? lastKeyOf(trace, sightings) : undefined;
  const isDropped = losses.length > 0;
  const readers = key
    ? await readersOfKey(trace, sightings, key, { origins, isOnlySimilar: isDropped })
    : undefined;
  // The excerpts have the lines that name a request's field.
  return readers?.isSimilar || sightings.inputs.length === 0 ? readers : undefined;
}

/** A text that went nowhere may stand in a template that another replaced, or be printed there by its key. */
function overriddenOfNote(
  trace: Trace,
  sightings: Sightings,
  { exits, losses }: WayForward,
): OverriddenTemplate | undefined {
  const { needle, isOutput, isCommon } = sightings;
  if (isOutput || isCommon || exits.length + losses.length > 0) return undefined;
  const key = toText(lastKeyOf(trace, sightings) ?? "");
  return overriddenTemplateWith(
    trace,
    (line) => needle.isDistinctive && needle.isIn(toBytes(line)) || readsKey(line, key),
  );
}

async function silentLossOfNote(
  trace: Trace,
  { needle, rows, isOutput, lastCapture }: Sightings,
  { exits, losses }: WayForward,
  { origins }: WayBack,
): Promise<SilentLoss | undefined> {
  if (isOutput || exits.length > 0 || losses.length > 1) return undefined;
  const capture = lastCapture && captureEndedBy(trace, lastCapture);
  if (capture) return capture;
  const isEchoed = rows.length === 0 && origins.length > 0;
  const loss = await silentLossOf(trace, needle, rows, { isEchoed });
  // The copy that an `unset` took the field from may be the one that mattered.
  return losses.length === 0 || loss?.kind === "unset" ? loss : undefined;
}
