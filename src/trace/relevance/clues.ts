/** The points of a run at which a symptom showed. Their weights say how much each tells. */

import { toText } from "../../bytes.ts";
import { rootVariable } from "../../php/source/expressions.ts";
import { partsRead } from "../../php/source/routine-statements.ts";
import { textOf } from "../../php/value.ts";
import { compiledPlace } from "../../project/place.ts";
import type { TraceFindings } from "../answers/answer.ts";
import type { CallPoint } from "../answers/calls.ts";
import type { StoryAnswer } from "../answers/story.ts";
import { type OriginStep, stepsIn, type StoringCall, type TrackAnswer } from "../answers/track.ts";
import { bodyOf } from "../flow/body.ts";
import { DATE_TEXT } from "../questions/changed-dates.ts";
import { leadingCall } from "../reader/describe.ts";
import { projectCallsBelow } from "../reader/own-calls.ts";
import { parseTarget } from "../reader/rows.ts";
import type { Trace } from "../reader/trace.ts";
import { regexEscape } from "../track/patterns.ts";
import { cluesOfCacheHits } from "./cache-clues.ts";
import { dateChanges, localeChange, zoneChange } from "./date-clues.ts";
import { cluesOfOddAnswers, cluesOfRefusedRecords } from "./answer-clues.ts";
import { cluesOfRequestField } from "./field-clues.ts";
import { cluesOfMemos } from "./memo-clues.ts";
import { cluesOfFragments, cluesOfRelation } from "./query-callbacks.ts";
import { type Clue, sharing } from "./rank.ts";
import { cluesOfIdleListeners, cluesOfSavingCallbacks, cluesOfUpdates } from "./update-clues.ts";
import { cluesOfWork } from "./work-clues.ts";

const USERS_WEIGHED = 3;
/** A shorter text in a query is more likely a table's name than a key. */
const LONG_KEY = 24;
/** Start-up code tries these whatever the request is. Their own lines say all about a failure. */
const SETS_UP = /^(ini_set|setlocale|realpath)$/;

export async function cluesIn(trace: Trace, findings: TraceFindings): Promise<Clue[]> {
  switch (findings.kind) {
    case "track":
      return [
        ...findings.sink ? await cluesOfSink(trace, findings.sink) : cluesOfTrack(trace, findings),
        ...cluesOfNews(trace, findings),
        ...findings.hasLikelyMisses ? cluesOfRefusedRecords(trace) : [],
        ...await cluesOfLastHolder(trace, findings),
        ...await cluesOfRequestField(trace, findings),
      ];
    case "story":
      return cluesOfStory(trace, findings);
    case "call":
      return atEnds(trace, [findings.call.number].filter((call) => trace.isProject(call)), 1)
        .map((clue) => ({ ...clue, isFromAbove: true }));
    default:
      return [];
  }
}

async function cluesOfStory(trace: Trace, story: StoryAnswer): Promise<Clue[]> {
  const { diverters, refusers, exit, roots, stoppedEvents, failures } = story;
  const endings = [
    ...atEnds(trace, diverters, 3),
    ...atEnds(trace, refusers, 3),
    ...exit ? [{ ...exit, offset: trace.end(exit.call), weight: 4, isTelling: true }] : [],
  ].map((clue) => ({ ...clue, isAboutCourse: true }));
  const clues = [
    ...endings,
    ...cluesOfNews(trace, story),
    ...await cluesOfUpdates(trace, roots),
    ...cluesOfIdleListeners(trace, roots),
  ];
  // A failure that is often meant is no reason to pass over the work.
  const isDecided = endings.length + stoppedEvents.length > 0 ||
    failures.some(({ isGrave }) => isGrave);
  return [
    ...clues,
    ...clues.length > 0
      ? []
      : [...cluesOfOddAnswers(trace, roots), ...cluesOfCacheHits(trace, roots)],
    ...isDecided && clues.length > 0 ? [] : cluesOfWork(trace, roots),
  ];
}

function atEnds(trace: Trace, calls: readonly number[], weight: number): Clue[] {
  return sharing(calls.map((call) => ({ call, offset: trace.end(call) })), weight);
}

function cluesOfNews(trace: Trace, { stoppedEvents, failures }: StoryAnswer | TrackAnswer): Clue[] {
  const stoppers = stoppedEvents.flatMap(({ callbacks }) => callbacks.at(-1)?.call.number ?? []);
  const failed = failures.filter(({ isAside, call }) => !isAside && !SETS_UP.test(call.name)).slice(
    0,
    3,
  ).map(({ call }) => call.number);
  const leavers = failures.filter(({ fault }) => fault.kind === "unrestored").map(({ call }) =>
    trace.parent(call.number)
  );
  const droppers = failures.filter(({ hadText, isGrave }) => hadText && isGrave).slice(0, 1)
    .map(({ call }) => call.number);
  const loaders = failures.flatMap(({ fault }) =>
    fault.kind === "missingField" && fault.loadedBy?.number || []
  );
  // The harm is done where the function that had the failure hands in its result.
  const uses = failed.map((call) => trace.parent(call))
    .filter((frame) => trace.isFromProject(frame) && trace.tracedResult(frame) !== undefined)
    .map((frame) => ({ call: trace.parent(frame), offset: trace.start(frame) }));
  return [
    ...atEnds(trace, stoppers, 4),
    ...atEnds(trace, failed, 2),
    ...atEnds(trace, [...leavers, ...droppers, ...loaders], 3).map((clue) => ({
      ...clue,
      isTelling: true,
    })),
    ...sharing(uses, 1),
  ];
}

/** A library treats a field by what it was told of that name, such as its type or its format. */
async function cluesOfSink(trace: Trace, { call, key }: StoringCall): Promise<Clue[]> {
  const told: Clue[] = [];
  const pattern = new RegExp(`'${regexEscape(key ?? "")}'`, "g");
  for await (const matches of key ? trace.search(pattern, 0, trace.start(call)) : []) {
    for (const { kind, call, offset } of matches) {
      const isOwn = kind === "assignment" && trace.isProject(call);
      if (isOwn && /^(?!\$this\b).*->/.test(trace.assignment(offset, call).target)) {
        told.push({ call, offset, weight: 3, isTelling: true });
      }
    }
  }
  return [...told.slice(-2), ...atEnds(trace, [call], 1)];
}

function cluesOfTrack(trace: Trace, answer: TrackAnswer): Clue[] {
  const { origins, losses, changes, holders } = answer;
  const isOutput = answer.outputs.some(({ count }) => count > 0);
  // Where the request was unpacked is no clue.
  const steps = stepsIn(origins).filter(({ call, event }) => call > 0 && event.kind !== "input");
  const pointOfStep = ({ call, place }: OriginStep): Omit<Clue, "weight"> => ({
    call,
    offset: trace.end(call),
    line: compiledPlace(place).line,
  });
  const pointOf = ({ call, offset }: CallPoint): CallPoint => ({ call, offset });
  // What the steps were made from is told already, but for the last ones. Why they ran is not.
  const ends = steps.filter(({ from }) => from.every(({ call }) => call === 0));
  const open = ends.filter(({ event }) => event.kind === "statement");
  const computing = steps.filter(({ event }) => event.kind === "statement" && !event.isCopy)
    .map((step) => ({ ...pointOfStep(step), isAboutCourse: true }));
  const receivers = answer.receivers.map(({ call }) => call.number);
  const isTraced = steps.length > 2 || !isOutput && losses.length > 0;
  // What only handed a request's field on to its query has done its part.
  const wasStored = answer.inputs.length > 0 && answer.exits.length > 0;
  // So has what came before a function that got the field whole.
  const isOnward = ({ offset }: CallPoint): boolean =>
    !answer.isUnsaved || offset >= trace.start(receivers[0] ?? 0);
  return [
    ...sharing((open.length > 0 ? open : ends).map(pointOfStep), isOutput ? 2 : 0.5),
    // A bare yes or no was decided by all that its function did before.
    ...atEnds(trace, open.filter(isBareAnswer).map(({ call }) => call), 4)
      .map((clue) => ({ ...clue, isFromAbove: true })),
    ...sharing(steps.flatMap(({ unfollowed = [] }) => unfollowed), isOutput ? 2 : 0.5),
    ...sharing(computing, Math.min(2, computing.length / 2)),
    ...sharing(losses.map(pointOf), isOutput ? 0.5 : 6),
    ...sharing(changes.map(pointOf), 0.5),
    ...atEnds(trace, receivers, 1),
    ...atEnds(trace, receivers.slice(-1), 2),
    ...DATE_TEXT.test(answer.text)
      ? [...sharing(dateChanges(trace, answer.text), 2), ...sharing(zoneChange(trace), 2)]
      : [],
    ...sharing(localeChange(trace, steps.map(({ call }) => call)), 4),
    ...atEnds(trace, steps.flatMap((step) => keyMakersOf(trace, step)), 2)
      .map((clue) => ({ ...clue, isTelling: true })),
    ...atEnds(trace, steps.flatMap((step) => callbackBefore(trace, step)), 2),
    ...steps.flatMap(({ event }) =>
      event.kind === "read" && textOf(event.crossing.query?.sql) || []
    )
      .slice(0, 2).flatMap((sql) => cluesOfFragments(trace, toText(sql), 2)),
    ...steps.flatMap(({ event, call }) =>
      event.kind === "read" ? cluesOfRelation(trace, call) : []
    ),
    ...cluesOfMemos(trace, steps.map(({ call }) => call)),
    ...sharing(wasStored ? [] : holders.filter(isOnward), isTraced ? 0.5 : 2),
    ...answer.isUnsaved && receivers.length > 0
      ? cluesOfSavingCallbacks(trace, receivers[0] ?? 0)
      : [],
  ];
}

function isBareAnswer({ event }: OriginStep): boolean {
  return event.kind === "statement" && !event.guard &&
    /^return (true|false);$/.test(event.statement.code);
}

/** An operator or an `unset` drops a text and leaves no row. It then names the variable that last held the text. */
async function cluesOfLastHolder(trace: Trace, { last }: TrackAnswer): Promise<Clue[]> {
  const write = last?.kind === "write" && last.write.place.isProject ? last.write : undefined;
  const body = write && await bodyOf(trace, write.call);
  if (!write || !body) return [];
  const { root } = parseTarget(write.target);
  const users = body.routine.statements.filter((statement) =>
    statement.line > compiledPlace(write.place).line &&
    [...partsRead(statement), ...statement.targets].some((part) => rootVariable(part) === root)
  );
  const points = users.slice(0, USERS_WEIGHED)
    .map((statement) => ({ call: body.frame, offset: body.before, statement }));
  return root === "$this" ? [] : sharing(points, 2);
}

/** Where a library has the text in its source, the project's last callback in that function may have decided for it. */
function callbackBefore(trace: Trace, { place, lead, call, event }: OriginStep): number[] {
  const isLibrarys = !place.isProject && !lead && event.kind === "literal";
  return isLibrarys ? [...projectCallsBelow(trace, call)].slice(-1) : [];
}

/** The project calls before a read, whose results chose what was read, as a cache's key does. */
function keyMakersOf(trace: Trace, { event, call }: OriginStep): number[] {
  const leading = leadingCall(trace, call);
  if (!leading || event.kind !== "read") return [];
  const { query, call: { args } } = event.crossing;
  const asked = (query?.bound ?? args).map(textOf);
  const reader = trace.stack(leading).find((frame) => trace.isProject(frame)) ?? 0;
  return [...trace.children(reader)].filter((other) => {
    const key = other < leading && trace.isProject(other) && textOf(trace.result(other));
    if (!key) return false;
    const isBeside = trace.line(other) === trace.line(leading);
    return key.length < LONG_KEY
      ? isBeside && asked.some((text) => text?.includes(key))
      : [...asked, textOf(query?.sql)].some((text) => text?.includes(key));
  });
}
