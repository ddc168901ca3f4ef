import { type Bytes, toBytes, toText } from "../../bytes.ts";
import { textOf } from "../../php/value.ts";
import { isSamePlace, type Place } from "../../project/place.ts";
import { needsText, placesOf, type SilentFailure, type SilentFault } from "../answers/failures.ts";
import { stepsIn, type TextWay, type TrackAnswer } from "../answers/track.ts";
import { timeOf } from "../flow/date-changes.ts";
import type { Trace } from "../reader/trace.ts";
import { channelWritten } from "../track/crossings.ts";
import { Needle } from "../track/needle.ts";
import { orderOfCallbacks } from "./callback-order.ts";
import { isAboutDates } from "./changed-dates.ts";
import { silentFailures } from "./failures.ts";
import { registrationOf } from "./hook-registrations.ts";
import { idleCallbackAround } from "./idle-holder.ts";
import { quotedCall } from "./quoted-statements.ts";
import { stoppedEvents } from "./stopped-events.ts";

/** More grave failures of one kind than this are the application's habit, and no news. */
const FEW = 2;
/** Sound code does these too. */
const OFTEN_MEANT: ReadonlySet<SilentFault["kind"]> = new Set([
  "result",
  "droppedZero",
  "missingSetting",
  "repeatedKeys",
  "sharedKey",
  "overwrittenKey",
  "timeOfDay",
  "bulkWrite",
  "unrestored",
]);
/** These are faults of the data that a function was given. */
const IN_HELPERS: ReadonlySet<SilentFault["kind"]> = new Set([
  "renumbered",
  "unhashedProperty",
  "cutOrder",
  "looseMatch",
]);

/**
 * Adds the stopped events, and the failures that may bear on the text: those given it, those in a
 * file on its way, and a few grave ones. For a text that leads nowhere, the story tells these.
 */
export async function withNearFailures(
  trace: Trace,
  way: TextWay,
  missLeads: readonly (Place | undefined)[],
): Promise<TrackAnswer> {
  const { text, origins, changes, losses, exits } = way;
  const isOutput = way.outputs.some(({ count }) => count > 0);
  const isOnlyInSource = way.sightings === 0 && !isOutput;
  const hasLikelyMisses = missLeads.length > 0 && isOnlyInSource &&
    origins.length + way.inputs.length === 0 &&
    !way.nearest.some(({ value }) => hasAllWords(textOf(value), text));
  if (origins.length + losses.length === 0 && !hasLikelyMisses) {
    return { ...way, hasLikelyMisses, stoppedEvents: [], failures: [] };
  }
  const places = [...stepsIn(origins), ...changes, ...losses, ...exits.map(({ call }) => call)];
  const lines = [
    ...places.map(({ place, lead }) => lead ?? place),
    ...hasLikelyMisses ? missLeads.flatMap((lead) => lead ?? []) : [],
    ...way.receivers.flatMap(({ call }) => call.home ?? []),
  ];
  const files = new Set(lines.map(({ path }) => path));
  const ends = stepsIn(origins).filter(({ from }) => from.length === 0);
  // The way stopped at a call, in which the failure lies.
  const isBelowEnd = ({ call }: SilentFailure): boolean =>
    trace.stack(call.number).some((frame) =>
      ends.some((end) =>
        end.call === trace.parent(frame) && isSamePlace(end.place, trace.site(frame))
      )
    );
  const needle = await Needle.spelled(text);
  const hasText = ({ call }: SilentFailure): boolean =>
    call.args.some((value) => needle.find(value));
  const all = (await silentFailures(trace)).filter((failure) =>
    (mayBearOn(trace, way, failure) || origins.length === 0) &&
    (!needsText(failure.fault) || hasText(failure) && !isOutput) &&
    // A published plugin fails in many ways by routine.
    (hasText(failure) || trace.publishedFolderOf(failure.call.place.path) === undefined)
  );
  const grave = Map.groupBy(all.filter(({ isGrave }) => isGrave), ({ fault }) => fault.kind);
  const failures = all.flatMap((failure): SilentFailure | [] => {
    const { isGrave, fault } = failure;
    const hadText = hasText(failure);
    const own = placesOf(failure);
    const isOnWay = hadText || madeDateOf(way, failure) ||
      own.some((place) => lines.some((line) => isSamePlace(line, place)));
    if (failure.isAside && !hadText) return [];
    if (isOnWay || own.some(({ path }) => files.has(path)) || isBelowEnd(failure)) {
      const isDecisive = (isOnWay || isGrave) && !OFTEN_MEANT.has(fault.kind) && !needsText(fault);
      return { ...failure, hadText, isNear: true, isDecisive };
    }
    const isAside = origins.length > 0 &&
      (fault.kind === "renumbered" || isOutput && fault.kind === "result");
    return isGrave && (grave.get(fault.kind)?.length ?? 0) <= FEW ? { ...failure, isAside } : [];
  }).sort((a, b) => rankOf(b) - rankOf(a));
  const quoted = [
    ...stepsIn(origins).filter(({ event }) => event.kind === "statement" && !event.isCopy),
    ...losses,
  ]
    .map(({ place }) => place);
  const [source] = isOnlyInSource ? origins : [];
  const idleHolder = source && await idleCallbackAround(trace, source.place);
  return {
    ...way,
    order: await orderOfCallbacks(trace, origins) ?? way.order,
    losses: await Promise.all(losses.map(async (loss) => ({
      ...loss,
      addedBy: loss.isInVendor ? await registrationOf(trace, loss.call) : undefined,
    }))),
    hasLikelyMisses,
    failures: await Promise.all(failures.map((failure) => withLines(trace, failure, quoted))),
    idleHolder,
    stoppedEvents: await stoppedEvents(trace),
  };
}

/** With its own line unless a step quotes that, and for a helper's fault the line that gave the helper its data. */
async function withLines(
  trace: Trace,
  failure: SilentFailure,
  told: readonly Place[],
): Promise<SilentFailure> {
  const { call: { number }, fault, lines = [], isDecisive } = failure;
  if (!isDecisive || "place" in fault) return failure;
  const helper = trace.parent(number);
  const isOfHelper = fault.kind === "changedDate"
    ? lines.length === 0
    : IN_HELPERS.has(fault.kind) && trace.tracedArguments(helper).length > 0;
  const quoted = await Promise.all(
    [number, ...isOfHelper ? [helper] : []].filter((call) => trace.isFromProject(call))
      .map((call) => quotedCall(trace, call)),
  );
  const known = [...told, ...lines.map(({ place }) => place)];
  // The last link of a chain, such as `->get()`, says nothing.
  const added = quoted.filter(({ place, code }) =>
    !known.some((other) => isSamePlace(other, place)) && !/^\)|^->\w+\(\);?$/.test(code)
  );
  return { ...failure, lines: [...added, ...lines] };
}

/** It changed a date in place to one that a step of the way read. */
function madeDateOf({ origins }: TextWay, { call, fault }: SilentFailure): boolean {
  const time = fault.kind === "changedDate" ? timeOf(call.result) : undefined;
  return time !== undefined &&
    stepsIn(origins).some(({ event }) =>
      event.kind === "statement" &&
      event.statement.operands.some(({ value }) => timeOf(value) === time)
    );
}

function rankOf({ isDecisive = false, isAside = false }: SilentFailure): number {
  return Number(isDecisive) - Number(isAside);
}

/** A run that had "Desk" did not fail to fetch the row of "Desk (3)". */
function hasAllWords(part: Bytes | undefined, text: string): boolean {
  return part !== undefined && /\p{L}/u.test(text) &&
    !/\p{L}/u.test(text.replace(toText(part), ""));
}

/** A time zone shows only in what is made from a date. A changed date may also change a sum. A key shows only as itself. */
function mayBearOn(trace: Trace, way: TextWay, { call, fault }: SilentFailure): boolean {
  const { text } = way;
  if (fault.kind === "untranslated" || fault.kind === "fallbackLocale") {
    return textOf(call.result)?.includes(toBytes(text)) === true;
  }
  if (call.name === "date_default_timezone_set") return isAboutDates(way);
  const isMissing = way.outputs.every(({ count }) => count === 0);
  if (fault.kind !== "changedDate" || isMissing || /\d/.test(text) || isAboutDates(way)) {
    return true;
  }
  // A date that chooses rows bears on all that they hold.
  const day = timeOf(call.result)?.replace(/ .*/, "");
  return day !== undefined &&
    trace.callsOf((callee) => channelWritten(callee) === "database", {
      from: call.number,
    })
      .some((sent) => trace.tracedArguments(sent).some((traced) => traced.includes(day)));
}
