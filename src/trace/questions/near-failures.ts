import { type Bytes, toBytes, toText } from "../../bytes.ts";
import { textOf } from "../../php/value.ts";
import type { SilentFailure } from "../answers/story.ts";
import { stepsIn, type TextWay, type TrackAnswer } from "../answers/track.ts";
import type { Trace } from "../reader/trace.ts";
import { Needle } from "../track/needle.ts";
import { isAboutDates } from "./changed-dates.ts";
import { silentFailures } from "./failures.ts";
import { registrationOf } from "./hook-registrations.ts";
import { idleCallbackAround } from "./idle-holder.ts";
import { stoppedEvents } from "./stopped-events.ts";

/** More grave failures of one kind than this are the application's habit, and no news. */
const FEW = 2;

/**
 * Adds the stopped events, and the failures that may bear on the text: those given it, those in a
 * file on its way, and a few grave ones. For a text that leads nowhere, the story tells these.
 */
export async function withNearFailures(
  trace: Trace,
  way: TextWay,
  hasSelects: boolean,
): Promise<TrackAnswer> {
  const { text, origins, changes, losses, exits } = way;
  const isOutput = way.outputs.some(({ count }) => count > 0);
  const isOnlyInSource = way.sightings === 0 && !isOutput;
  const hasLikelyMisses = hasSelects && isOnlyInSource &&
    origins.length + way.inputs.length === 0 &&
    !way.nearest.some(({ value }) => hasAllWords(textOf(value), text));
  if (origins.length + losses.length === 0 && !hasLikelyMisses) {
    return { ...way, hasLikelyMisses, stoppedEvents: [], failures: [] };
  }
  const places = [...stepsIn(origins), ...changes, ...losses, ...exits.map(({ call }) => call)];
  const files = new Set(places.map(({ place, lead }) => (lead ?? place).path));
  const needle = await Needle.spelled(text);
  const hasText = ({ call }: SilentFailure): boolean =>
    call.args.some((value) => needle.find(value));
  const all = (await silentFailures(trace)).filter((failure) =>
    (mayBearOn(way, failure) || origins.length === 0) &&
    // A published plugin fails in many ways by routine.
    (hasText(failure) || trace.publishedFolderOf(failure.call.place.path) === undefined)
  );
  const grave = Map.groupBy(all.filter(({ isGrave }) => isGrave), ({ fault }) => fault.kind);
  const failures = all.flatMap((failure): SilentFailure | [] => {
    const { call, isGrave, fault } = failure;
    const hadText = hasText(failure);
    if (hadText || files.has(call.place.path)) return { ...failure, hadText };
    const isAside = origins.length > 0 &&
      (fault.kind === "renumbered" || isOutput && fault.kind === "result");
    return isGrave && (grave.get(fault.kind)?.length ?? 0) <= FEW ? { ...failure, isAside } : [];
  }).sort((a, b) => Number(a.isAside ?? false) - Number(b.isAside ?? false));
  const [source] = isOnlyInSource ? origins : [];
  const idleHolder = source && await idleCallbackAround(trace, source.place);
  return {
    ...way,
    losses: await Promise.all(losses.map(async (loss) => ({
      ...loss,
      addedBy: loss.isInVendor ? await registrationOf(trace, loss.call) : undefined,
    }))),
    hasLikelyMisses,
    failures,
    idleHolder,
    stoppedEvents: await stoppedEvents(trace),
  };
}

/** A run that had "Desk" did not fail to fetch the row of "Desk (3)". */
function hasAllWords(part: Bytes | undefined, text: string): boolean {
  return part !== undefined && /\p{L}/u.test(text) &&
    !/\p{L}/u.test(text.replace(toText(part), ""));
}

/** A time zone shows only in what is made from a date. A changed date may also change a sum. A key shows only as itself. */
function mayBearOn(way: TextWay, { call, fault }: SilentFailure): boolean {
  const { text } = way;
  if (fault.kind === "untranslated" || fault.kind === "fallbackLocale") {
    return textOf(call.result)?.includes(toBytes(text)) === true;
  }
  if (call.name === "date_default_timezone_set") return isAboutDates(way);
  return fault.kind !== "changedDate" || /\d/.test(text) || isAboutDates(way);
}
