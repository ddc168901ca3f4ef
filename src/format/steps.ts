import { hint } from "../audience.ts";
import { toBytes, toText } from "../bytes.ts";
import type { LoggedStep, Recording, StepSeries, StepsReport } from "../debugger/api.ts";
import type { Change } from "../php/changes.ts";
import { isPartlyRead } from "../php/path.ts";
import { changesOfStep } from "../php/source/loop-turn.ts";
import { type Entry, entryNamed } from "../php/value.ts";
import { at, clip, firstRows, keepEnds, lines, plural } from "./text.ts";
import { formatChanges } from "./changes.ts";
import { inline } from "./value.ts";

const CHANGES_A_STEP = 8;

/** A statement that a series ran, with what it changed. */
export interface RanStep {
  readonly step: LoggedStep;
  changes: readonly Change[];
  /** This is the rest of the statement, after a call in it came back. */
  readonly isResumed?: boolean;
  /** A variable that the statement writes to, and that is too large to have been compared in full. */
  uncompared?: string;
}

/** A step's variables were read before it ran, so its changes show in the next step of its call. */
export function ranSteps({ steps, endsAtStop }: StepSeries): RanStep[] {
  const ran: RanStep[] = [];
  for (const step of steps) {
    const { previous, variables } = step;
    const changes = previous ? changesOfStep(previous, variables) : [];
    const last = ran.at(-1);
    if (last && last.step === previous) {
      last.changes = changes;
      if (changes.length === 0) last.uncompared = partlyReadTarget(previous, variables);
    } else if (previous && changes.length > 0) {
      ran.push({ step: previous, changes, isResumed: true });
    }
    if (!endsAtStop || step !== steps.at(-1)) ran.push({ step, changes: [] });
  }
  return ran;
}

function partlyReadTarget({ use }: LoggedStep, variables: readonly Entry[]): string | undefined {
  return [...use.writtenInto].find((name) => {
    const value = entryNamed(variables, toBytes(name))?.value;
    return value && isPartlyRead(value);
  });
}

export function throwOfStep({ step: { threw, place }, isResumed }: RanStep): string[] {
  return threw && !isResumed
    ? [`line ${threw.line ?? place.line} threw ${threw.className}: ${clip(threw.message, 200)}`]
    : [];
}

export function effectsOfStep(ran: RanStep): string[] {
  const { changes, uncompared } = ran;
  const rows = formatChanges(changes, changes.length > 3 ? 120 : 200);
  return [
    ...throwOfStep(ran),
    ...firstRows(rows, CHANGES_A_STEP, (more) => `(${more} more changes${hint(": context", "")})`),
    ...uncompared
      ? [`(${uncompared} is too large to compare in full${hint(": property_get", "")})`]
      : [],
  ];
}

/** Each statement that ran, with what it changed. A line names the function whenever that changes. */
export function seriesRows(series: readonly RanStep[]): string[] {
  return series.map((ran, index) => {
    const { step: { call, place, text, previous }, isResumed } = ran;
    const before = series[index - 1]?.step ?? ran.step;
    const isEntry = call.isSeenFromStart && !previous && !isResumed;
    const isElsewhere = isEntry || before.call.name !== call.name ||
      before.place.path !== place.path;
    return lines(
      isElsewhere &&
        `in ${call.name}${isEntry ? `(${formatArguments(ran.step)})` : ""} ${place.shown}`,
      `${place.line} | ${isResumed ? "(goes on) " : ""}${clip(text, 100)}`,
      effectsOfStep(ran).map((row) => `  ${row}`),
    );
  });
}

/** A single step needs no list: its stop tells what it changed. */
export function formatSeries(series: readonly RanStep[], budget: number): string[] {
  if (series.length < 2) return [];
  return keepEnds(
    seriesRows(series),
    budget,
    (missing) => `(${missing} more steps: output with stream "steps")`,
  );
}

/** In the order of the declaration. A closure's captured variables come last. */
function formatArguments({ variables, call: { parameters = [] } }: LoggedStep): string {
  const rankOf = ({ name }: Entry): number =>
    parameters.includes(toText(name)) ? parameters.indexOf(toText(name)) : parameters.length;
  const given = variables.filter(({ name, value }) =>
    value.kind !== "unset" && name.startsWith("$") && name !== "$this"
  ).sort((a, b) => rankOf(a) - rankOf(b));
  const rows = given.map(({ name, value }) => `${toText(name)} = ${inline(value, 60)}`);
  return firstRows(rows, 5, (more) => `…${more} more`).join(", ");
}

export function callLabel({ call }: LoggedStep): string {
  return `call ${call.number} ${call.name}`;
}

/** Every step of a recording, with what it changed. */
export function recordingRows({ steps }: Recording): string[] {
  const following = new Map(
    steps.flatMap((step) => step.previous ? [[step.previous, step] as const] : []),
  );
  return steps.map((step, index) => {
    const next = following.get(step);
    const changes = next ? changesOfStep(step, next.variables) : [];
    const { returned, withheldFor } = step.call;
    return lines(
      !step.previous
        ? `${callLabel(step)}(${formatArguments(step)}) ${step.place.shown}`
        : step.call !== steps[index - 1]?.call && `back in ${callLabel(step)}`,
      `#${step.number} ${step.place.line} | ${clip(step.text, 100)}`,
      changeRows(changes).map((row) => `  ${row}`),
      !next && returned && `  returned ${inline(returned, 100)}`,
      !next && withheldFor && `  ${formatWithheld(withheldFor)}`,
    );
  });
}

export function formatWithheld(what: string): string {
  return `ended (its value is not shown: it might hold ${what}, which Xdebug's reading disturbs)`;
}

export function changeRows(changes: readonly Change[], subject?: string): string[] {
  return firstRows(
    formatChanges(changes, 120, subject),
    6,
    (more) => `(${more} more)`,
  );
}

/** How far the steps and the recording of a run have got, for a wait that ends before they do. */
export function formatProgress({ series, recording }: StepsReport, budget: number): string[] {
  const stepping = series.findLast(({ endsAtStop }) => !endsAtStop);
  const [step, recorded] = [stepping, recording].map((log) => log?.steps.at(-1));
  return [
    ...stepping && step
      ? [
        ...formatSeries(ranSteps(stepping), budget),
        `${plural(stepping.begun - 1, "step")} done so far; the next began at ${at(step.place)}`,
      ]
      : [],
    ...recording && recorded
      ? [
        `recorded ${plural(recording.steps.length, "step")} in ${
          plural(recording.calls, "call")
        } of ${recording.subject} so far, the last at ${at(recorded.place)}: see history`,
      ]
      : [],
  ];
}
