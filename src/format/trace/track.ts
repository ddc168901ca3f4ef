import { hint, seeStream } from "../../audience.ts";
import { toText } from "../../bytes.ts";
import type { EffectsReport } from "../../debugger/api.ts";
import { textOf } from "../../php/value.ts";
import type { Excerpt } from "../../trace/answers/call-view.ts";
import type { OriginStep, TrackAnswer } from "../../trace/answers/track.ts";
import { placesOf } from "../../trace/answers/failures.ts";
import { stepsIn } from "../../trace/answers/track.ts";
import { at, clip, firstRows, lines } from "../text.ts";
import {
  formatBoundUses,
  formatFirstRun,
  formatLikelyMisses,
  formatOverwrite,
  wasNeverSent,
} from "../queries.ts";
import { excerptsOfFailures, formatExcerpts, hasTellingPart } from "./excerpts.ts";
import { formatFailures } from "./failures.ts";
import { formatIdleHolder, formatStoppedEvent } from "./hook.ts";
import { fullPlace, PlaceNames, showCode } from "./parts.ts";
import { formatSilentLoss } from "./silent-loss.ts";
import { describeCrossing, originRows, withoutCopies } from "./origins.ts";
import {
  alterationRow,
  exitRow,
  formatKeyReaders,
  formatOrder,
  receiverRow,
  selectionRow,
  sightingRow,
} from "./track-rows.ts";

const MAX_EXITS = 4;
/** A line that is most likely the fault gets this much, however long the way is. */
const TELLING_ROOM = 400;
const LIMITS =
  "A trace holds two levels, 32 entries and 4 KB of each value, and nothing that is only echoed.";

export function formatTrack(
  answer: TrackAnswer,
  excerpts: readonly Excerpt[],
  effects: EffectsReport,
  budget: number,
): string {
  const { losses, changes } = answer;
  const isLong = wayOf(answer, effects).length > budget / 2;
  const decisive = answer.failures.filter(({ isDecisive }) => isDecisive);
  // A date that was changed in place did not get its value where an equal or similar one was made.
  const sure = decisive.some(({ fault }) => fault.kind === "changedDate")
    ? answer.origins.map(withoutGuesses)
    : answer.origins;
  const origins = isLong ? sure.map(withoutCopies) : sure;
  const way = lines(
    wayOf({ ...answer, origins, nearest: decisive.length > 0 ? [] : answer.nearest }, effects),
    answer.hasLikelyMisses && formatLikelyMisses(effects, decisive.flatMap(placesOf)),
  );
  const quoted = answer.failures.flatMap(({ lines = [] }) => lines);
  const told = [...stepsIn(origins), ...losses, ...changes, ...quoted].map(({ place }) =>
    at(place)
  );
  const kept = decisive.length > 0 || answer.overridden
    ? excerptsOfFailures(
      excerpts,
      answer.failures.filter(({ isNear }) => isNear),
    )
    : excerpts;
  const room = Math.max(
    budget - way.length,
    hasTellingPart(kept) || decisive.length > 0 ? TELLING_ROOM : 0,
  );
  return lines(way, formatExcerpts(kept, room, new Set(told)));
}

function withoutGuesses(step: OriginStep): OriginStep {
  return { ...step, from: step.from.filter(({ isGuess }) => !isGuess).map(withoutGuesses) };
}

function wayOf(answer: TrackAnswer, effects: EffectsReport): string {
  const { origins, changes, losses, last, nearest, isCommon, isEchoedInParts } = answer;
  // A variable that was bound by reference may have changed before its query ran.
  const unsent = answer.exits.filter(({ query }) =>
    query?.areValuesEarly && wasNeverSent(effects, answer.text)
  );
  const exits = answer.exits.filter((exit) => !unsent.includes(exit));
  const places = new PlaceNames();
  const section = (title: string, rows: readonly string[]): string[] =>
    rows.length > 0 ? [title, ...rows] : [];
  const isOutput = answer.outputs.some(({ count }) => count > 0);
  // Of a text that came out wrong, the question is where it came from.
  const mostExits = isOutput && answer.inputs.length === 0 ? 1 : MAX_EXITS;
  const isUntraced = answer.sightings === 0 && origins.length === 0;
  const bound = exits.some(({ query }) => query) ? [] : formatBoundUses(effects, answer.text);
  // A catalogue holds all its texts, so its last holder says nothing beside the line that was to ask.
  const isNeverAskedFor = answer.keyReaders?.lines.some(({ uncalled }) => uncalled);
  const failures = formatFailures(answer.failures, 3);
  // A fault on the text's way is most often the answer, and so comes before that way.
  const isDecided = answer.failures.some(({ isDecisive }) => isDecisive);
  return lines(
    answer.given !== answer.text &&
      `${JSON.stringify(clip(answer.given, 80))} is nowhere in just that spelling.`,
    headline(answer),
    isDecided && failures,
    section(
      isEchoedInParts
        ? "No value holds all of it. Its parts come from:"
        : answer.silentLoss?.kind === "captured"
        ? "These lines hold it:"
        : answer.sightings === 0 && !isOutput
        ? "These lines hold it, and may not have run:"
        : "It comes from (← is a step back):",
      originRows(origins, places, 0),
    ),
    answer.order && formatOrder(answer.order),
    section("It replaced another value:", answer.displaced.map(alterationRow)),
    section("Changed around it:", changes.map(alterationRow)),
    section(
      isOutput || exits.length > 0 ? "One copy was lost or replaced:" : "Lost or replaced:",
      losses.map(alterationRow),
    ),
    answer.silentLoss && formatSilentLoss(answer.silentLoss),
    section("Computed from it:", answer.computations.map(alterationRow)),
    answer.isUnsaved &&
      `It reached no query${
        answer.sink || answer.inputs.length === 0 || losses.some(({ after }) => after)
          ? " in its first form"
          : ""
      }.`,
    answer.sink && [
      `${at(answer.sink.place)}  ${showCode(answer.sink.code)}  ⇒ got it, and sent:`,
      describeCrossing(answer.sink.crossing),
    ],
    section("The last project calls that got it:", answer.receivers.map(receiverRow)),
    section(
      "Went out:",
      firstRows(
        [...exits.map((exit) => exitRow(exit, effects)), ...bound],
        mostExits,
        (more) => `(${more} more)`,
      ),
    ),
    unsent.slice(0, 1).flatMap(({ call, query }) => [
      `It was bound by reference at ${
        fullPlace({ place: call.lead ?? call.place })
      }, and its variable had another value when the query ran.`,
      ...formatFirstRun(effects, toText(textOf(query?.sql) ?? "")),
    ]),
    formatOverwrite(effects, answer.text),
    exits.some(({ query }) => query?.areValuesEarly) &&
      `A bound variable is read as the query runs. For what it held then, see ${seeStream("sql")}.`,
    last && !answer.silentLoss && bound.length === 0 && !isNeverAskedFor &&
      `Last held: ${sightingRow(last)}`,
    answer.overridden && [
      `${answer.overridden.ran} ran, and lacks what a template of its name has:`,
      `${at(answer.overridden.place)}  ${showCode(answer.overridden.code)}`,
    ],
    answer.keyReaders && formatKeyReaders(answer.keyReaders),
    section(
      "Tests that may have left its record out (a guess):",
      answer.selections.map(selectionRow),
    ),
    section("Nearest:", nearest.map(sightingRow)),
    isUntraced && isOutput && "No traced value is just that. Track it with the words around it.",
    isUntraced && !isOutput && !answer.hasLikelyMisses && answer.inputs.length === 0 &&
      `If a query should have fetched it, see ${
        hint('output with stream "sql"', "--show sql")
      }. Otherwise track what stands in its place.`,
    isCommon &&
      "(It is common, so only its first sightings were examined. A longer text tells more.)",
    answer.idleHolder && formatIdleHolder(answer.idleHolder),
    answer.stoppedEvents.flatMap(formatStoppedEvent),
    !isDecided && failures,
  );
}

function headline({ text, sightings, outputs, inputs, origins, failures }: TrackAnswer): string {
  const subject = JSON.stringify(clip(text, 80));
  const holders = outputs.filter(({ count }) => count > 0)
    .map(({ name, count }) => `${name} ${count === 1 ? "once" : `${count} times`}`);
  const came = inputs.length > 0 ? ` came in with ${inputs.join(" and ")}, and` : "";
  if (holders.length > 0) return `${subject}${came} is in ${holders.join(" and ")}.`;
  const listed = outputs.find(({ within }) => within);
  if (listed) {
    return `${subject}${came} is in ${listed.name} only within ${
      clip(listed.within ?? "", 40)
    }, which may be one number.`;
  }
  const { name, inWord, inOtherCase } = outputs[0] ?? {};
  const near = inOtherCase
    ? ` (only as ${JSON.stringify(clip(toText(inOtherCase), 80))})`
    : inWord
    ? ` (only inside ${clip(toText(inWord), 120)})`
    : "";
  const main = name && name + near;
  if (sightings > 0) return `${subject}${came} is ${main ? `not in ${main}` : "in the trace"}.`;
  if (origins.length > 0) {
    return `${subject}${came} is in the source of what ran${main ? `, and not in ${main}` : ""}.`;
  }
  return `${subject}${came} is in no traced value${main ? `, nor in ${main}` : ""}.${
    failures.some(({ isDecisive }) => isDecisive) ? "" : ` ${LIMITS}`
  }`;
}
