import type { HitView, Returned, StopEvent, StopReason, WatchReading } from "../debugger/api.ts";
import { valueChanges } from "../php/changes.ts";
import { explainPart } from "./breakpoints.ts";
import { formatCallers, formatSource, formatVariables, frameLabel, sourceAround } from "./frame.ts";
import { formatRecentLog } from "./log.ts";
import { formatHops } from "./request-chain.ts";
import { effectsOfStep, formatSeries, formatWithheld, ranSteps, throwOfStep } from "./steps.ts";
import { at, clip, describeThrown, firstRows, ledBy, lines, plural, shrinkToFit } from "./text.ts";
import { inline, inlineAttempt } from "./value.ts";

const VARIABLES_BUDGET = 1200;
const SERIES_BUDGET = 3000;

/** With `inFull`, a step's report is not cut to its changes. */
export function formatStop(event: StopEvent, inFull = event.isRepeat): string {
  const { stop, run: { reports }, session, alsoPaused } = event;
  const { reason, place, name, thrown, projectFrame } = stop;
  const state = reason.kind === "started" ? "started" : "break";
  const why = [
    describeReason(reason, place.line),
    event.isOneOfSeveral && `session ${session}`,
  ].filter(Boolean).join("; ");
  const lead = projectFrame ? "" : ledBy(stop.lead);
  const head = `${state} at ${at(place)}${name && ` in ${clip(name, 120)}`}${lead}${
    why && ` (${why})`
  }`;
  const series = reports.steps.series.find((each) => each.session === session);
  const ran = series ? ranSteps(series) : [];
  // Where the steps ended in the call that they began in, their changes are all that is new.
  const isSameCall = series?.endsAtStop && series.steps[0]?.call === series.steps.at(-1)?.call;
  const isShort = isSameCall && !thrown && !inFull;
  const [only] = ran.length === 1 ? ran : [];
  return shrinkToFit((scale) =>
    lines(
      !inFull && formatSeries(ran, SERIES_BUDGET * scale),
      head,
      reason.kind === "breakpoint" && formatParts(reason.hits),
      !isShort && event.run.result?.kind === "request" && formatHops(event.run.result.hops),
      thrown && describeThrown(thrown, 500 * scale),
      stop.returned && formatReturned(stop.returned) +
          (stop.returned.isInCaller ? "; this is its caller" : ""),
      projectFrame &&
        `#${projectFrame.depth} ${
          frameLabel({ ...projectFrame.place, name: projectFrame.name })
        } (stackDepth ${projectFrame.depth})`,
      isShort
        ? formatSource(stop.source.filter(({ number }) => number === place.line), place.line)
        : sourceAround(projectFrame ?? stop),
      stop.isSourceEdited &&
        "(this file was edited after the run began: PHP may be running the old lines)",
      only && (isShort ? effectsOfStep(only) : throwOfStep(only)),
      !isShort && formatVariables(projectFrame ?? stop, VARIABLES_BUDGET * scale),
      stop.watches.map((watch) => formatWatch(watch, 160 * scale)),
      !isShort && formatCallers(stop.frames, (projectFrame?.depth ?? 0) + 1, 6),
      event.run.endedDuringPause &&
        "(the command that started this script has ended during a pause, as on a timeout)",
      formatRecentLog(reports.log, event.newLogLines),
      alsoPaused.length > 0 && `(paused too: session ${alsoPaused.join(", ")}; wait shows it)`,
    )
  );
}

function describeReason(reason: StopReason, line: number): string {
  switch (reason.kind) {
    case "breakpoint":
      return firstRows(
        reason.hits.map((hit) => describeHit(hit, line)),
        5,
        (more) => `${more} more`,
      ).join("; ");
    case "step":
      if (reason.until) {
        return `${clip(reason.until, 80)} is true after ${plural(reason.count, "step")}`;
      }
      return reason.count === 1 ? "step" : `${reason.count} steps`;
    case "gaveUp":
      return `until is not true after ${plural(reason.count, "step")}${
        reason.error ? `: ${clip(reason.error, 160)}` : ""
      }`;
    case "started":
      return "";
    case "xdebug_break":
      return "xdebug_break()";
    default:
      return reason.kind;
  }
}

/** Said at the first hit, which is enough. */
function formatParts(hits: readonly HitView[]): string[] {
  return hits.flatMap(({ askedLine, partOf, hit }) =>
    askedLine && partOf && hit === 1 ? [`(${explainPart(askedLine, partOf)})`] : []
  ).slice(0, 2);
}

function describeHit({ id, askedLine, hit, error }: HitView, line: number): string {
  if (error !== undefined) return `breakpoint ${id}: its condition failed with ${clip(error, 200)}`;
  const moved = askedLine && askedLine !== line ? ` from line ${askedLine}` : "";
  return `breakpoint ${id}${moved}, hit ${hit}`;
}

function formatReturned({ name, value, withheldFor }: Returned): string {
  if (withheldFor) return `${name} ${formatWithheld(withheldFor)}`;
  if (value?.kind === "unset") return `${name} ended with an exception`;
  return value
    ? `${name} returned ${inline(value, 300)}`
    : `${name} returned (Xdebug shows the value from 3.2, if the caller uses it)`;
}

export function formatWatch({ expression, now, before }: WatchReading, budget: number): string {
  const hasChanged = before !== undefined && "value" in now &&
    (!("value" in before) || valueChanges("", before.value, now.value).length > 0);
  const mark = hasChanged ? ` (changed, was ${inlineAttempt(before, budget / 3)})` : "";
  return `watch ${clip(expression, 80)} = ${inlineAttempt(now, budget)}${mark}`;
}
