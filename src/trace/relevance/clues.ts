/** The points of a run at which a symptom showed. Their weights say how much each tells. */

import { compiledPlace } from "../../project/place.ts";
import type { TraceFindings } from "../answers/answer.ts";
import type { CallPoint } from "../answers/calls.ts";
import type { StoryAnswer } from "../answers/story.ts";
import { type OriginStep, stepsIn, type TrackAnswer } from "../answers/track.ts";
import type { Trace } from "../reader/trace.ts";
import { changesDate } from "./excerpts.ts";
import type { Clue } from "./rank.ts";

const DATE =
  /\d[-./]\d\d?[-./]\d|\d:\d\d|\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w* \d/;
const DATE_CHANGES_WEIGHED = 3;

export function cluesIn(trace: Trace, findings: TraceFindings): Clue[] {
  switch (findings.kind) {
    case "track":
      return [...cluesOfTrack(trace, findings), ...cluesOfNews(trace, findings)];
    case "story":
      return [
        ...atEnds(trace, findings.diverters, 3).map((clue) => ({ ...clue, isAboutCourse: true })),
        ...cluesOfNews(trace, findings),
      ];
    case "call":
      return atEnds(trace, [findings.call.number].filter((call) => trace.isProject(call)), 1)
        .map((clue) => ({ ...clue, isFromAbove: true }));
    default:
      return [];
  }
}

function sharing(points: readonly Omit<Clue, "weight">[], weight: number): Clue[] {
  return points.map((point) => ({ ...point, weight: weight / points.length }));
}

function atEnds(trace: Trace, calls: readonly number[], weight: number): Clue[] {
  return sharing(calls.map((call) => ({ call, offset: trace.end(call) })), weight);
}

function cluesOfNews(trace: Trace, { stoppedEvents, failures }: StoryAnswer | TrackAnswer): Clue[] {
  const stoppers = stoppedEvents.flatMap(({ callbacks }) => callbacks.at(-1)?.call.number ?? []);
  const failed = failures.slice(0, 3).map(({ call }) => call.number);
  // The harm is done where the function that had the failure hands in its result.
  const uses = failed.map((call) => trace.parent(call))
    .filter((frame) => trace.isFromProject(frame) && trace.tracedResult(frame) !== undefined)
    .map((frame) => ({ call: trace.parent(frame), offset: trace.start(frame) }));
  return [
    ...atEnds(trace, stoppers, 4),
    ...atEnds(trace, failed, 2),
    ...sharing(uses, 1),
  ];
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
  return [
    ...sharing((open.length > 0 ? open : ends).map(pointOfStep), isOutput ? 2 : 0.5),
    ...sharing(computing, Math.min(2, computing.length / 2)),
    ...sharing(losses.map(pointOf), isOutput ? 0.5 : 6),
    ...sharing(changes.map(pointOf), 0.5),
    ...atEnds(trace, receivers, 1),
    ...atEnds(trace, receivers.slice(-1), 2),
    ...sharing(DATE.test(answer.text) ? dateChanges(trace) : [], 2),
    ...sharing(holders, isTraced ? 0.5 : 2),
  ];
}

/** A date that is changed in place gets no assignment, so no step leads to that line. */
function dateChanges(trace: Trace): Omit<Clue, "weight">[] {
  const calls = trace.callsOf(({ name }) => /^(DateTime|\S*Carbon\S*)::/.test(name))
    .filter((call) => trace.isFromProject(call) && changesDate(trace, call));
  return [...calls].slice(-DATE_CHANGES_WEIGHED).map((call) => ({
    call: trace.parent(call),
    offset: trace.end(call),
    line: trace.line(call),
  }));
}
