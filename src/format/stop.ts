import { toText } from "../bytes.ts";
import type { Returned } from "../debugger/session/halt.ts";
import type { BreakpointHit } from "../debugger/session/matcher.ts";
import type { Stop, StopReason, TrailStep, Watch } from "../debugger/session/stop.ts";
import { valueChanges } from "../php/changes.ts";
import type { Entry } from "../php/value.ts";
import { formatCallers, formatSource, formatVariables, sourceAround } from "./frame.ts";
import { at, clip, firstRows, keepEnds, lines, plural, shrinkToFit } from "./text.ts";
import { formatChanges, inline, inlineAttempt } from "./value.ts";

const VARIABLES_BUDGET = 1200;
const TRAIL_BUDGET = 3000;
const CHANGES_A_STEP = 8;

/** `session` is given when there are several. With `inFull`, a step's report is not cut to its changes. */
export function formatStop(
  stop: Stop,
  options: { session?: number; inFull?: boolean } = {},
): string {
  const { reason, place, name, thrown, trail } = stop;
  const state = reason.kind === "started" ? "started" : "break";
  const why = [
    describeReason(reason, place.line),
    options.session !== undefined && `session ${options.session}`,
  ].filter(Boolean).join("; ");
  const head = `${state} at ${at(place)}${name && ` in ${clip(name, 120)}`}${why && ` (${why})`}`;
  const isShort = stop.isSameFrame && !thrown && !options.inFull;
  const [only] = trail.length === 1 ? trail : [];
  return shrinkToFit((scale) =>
    lines(
      trail.length > 1 && !options.inFull && formatTrail(trail, TRAIL_BUDGET * scale),
      head,
      thrown && `${thrown.className}: ${clip(thrown.message, 500 * scale)}`,
      stop.returned && formatReturned(stop.returned) +
          (reason.kind === "breakpoint" && stop.returned.name !== name
            ? "; this is its caller"
            : ""),
      isShort
        ? formatSource(stop.source.filter(({ number }) => number === place.line), place.line)
        : sourceAround(stop),
      stop.isSourceEdited &&
        "(this file was edited after the run began: PHP may be running the old lines)",
      only && (isShort ? changesOf(only) : throwOf(only)),
      !isShort && formatVariables(stop, VARIABLES_BUDGET * scale),
      stop.watches.map((watch) => formatWatch(watch, 160 * scale)),
      !isShort && formatCallers(stop.frames, 1, 6),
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

function describeHit(
  { breakpoint: { id, site }, hit, error }: BreakpointHit,
  line: number,
): string {
  if (error !== undefined) return `breakpoint ${id}: its condition failed with ${clip(error, 200)}`;
  const moved = site.kind === "line" && site.askedLine !== line
    ? ` from line ${site.askedLine}`
    : "";
  return `breakpoint ${id}${moved}, hit ${hit}`;
}

function formatReturned({ name, value }: Returned): string {
  if (value?.kind === "unset") return `${name} ended with an exception`;
  return value
    ? `${name} returned ${inline(value, 300)}`
    : `${name} returned (Xdebug shows the value from 3.2, if the caller uses it)`;
}

export function formatWatch({ expression, now, before }: Watch, budget: number): string {
  const hasChanged = before !== undefined && "value" in now &&
    (!("value" in before) || valueChanges("", before.value, now.value).length > 0);
  const mark = hasChanged ? ` (changed, was ${inlineAttempt(before, budget / 3)})` : "";
  return `watch ${clip(expression, 80)} = ${inlineAttempt(now, budget)}${mark}`;
}

function throwOf({ threw, frame }: TrailStep): string[] {
  return threw ? [`line ${frame.line} threw ${threw.className}: ${clip(threw.message, 200)}`] : [];
}

function changesOf(step: TrailStep): string[] {
  const { changes, uncompared } = step;
  const rows = formatChanges(changes, changes.length > 3 ? 120 : 200);
  return [
    ...throwOf(step),
    ...firstRows(rows, CHANGES_A_STEP, (more) => `(${more} more changes: context)`),
    ...uncompared ? [`(${uncompared} is too large to compare in full: property_get)`] : [],
  ];
}

export function formatArguments(variables: readonly Entry[]): string {
  const given = variables.filter(({ name, value }) =>
    value.kind !== "unset" && name.startsWith("$") && name !== "$this"
  );
  const rows = given.map(({ name, value }) => `${toText(name)} = ${inline(value, 60)}`);
  return firstRows(rows, 5, (more) => `…${more} more`).join(", ");
}

/** Each statement that ran, with what it changed. A line names the function whenever that changes. */
export function trailRows(trail: readonly TrailStep[]): string[] {
  return trail.map((step, index) => {
    const { frame, text, isResumed } = step;
    const before = trail[index - 1]?.frame ?? frame;
    const isElsewhere = step.arguments || before.name !== frame.name || before.path !== frame.path;
    return lines(
      isElsewhere &&
        `in ${frame.name}${
          step.arguments ? `(${formatArguments(step.arguments)})` : ""
        } ${frame.shown}`,
      `${frame.line} | ${isResumed ? "(goes on) " : ""}${clip(text, 100)}`,
      changesOf(step).map((row) => `  ${row}`),
    );
  });
}

export function formatTrail(trail: readonly TrailStep[], budget: number): string[] {
  return keepEnds(
    trailRows(trail),
    budget,
    (missing) => `(${missing} more steps: output with stream "steps")`,
  );
}
