import { toText } from "../bytes.ts";
import type {
  Comparison,
  Difference,
  HistoryEvent,
  LoggedStep,
  Recording,
  RunView,
  VariableHistory,
} from "../debugger/api.ts";
import { type Change, changesBetween } from "../php/changes.ts";
import type { Entry } from "../php/value.ts";
import { focusOnDifference } from "./changes.ts";
import { formatVariables, numberedLines, sourceAround } from "./frame.ts";
import { unusualness } from "./outliers.ts";
import { formatStatus } from "./response.ts";
import { describeTrigger } from "./status.ts";
import { callLabel, changeRows } from "./steps.ts";
import { at, clip, firstRows, lines, plural } from "./text.ts";
import { inline } from "./value.ts";

export function runRows(runs: readonly RunView[]): string[] {
  return runs.map(({ number, launch, result, hasEnded, reports: { steps: { recording } } }) =>
    [
      `run ${number}: ${describeTrigger(launch.trigger)}`,
      !hasEnded ? "not finished" : result && formatStatus(result),
      recording && `${plural(recording.steps.length, "step")} of ${recording.subject}`,
    ].filter(Boolean).join(", ")
  );
}

function statement({ place, text }: LoggedStep): string {
  return `${at(place)} ${clip(text, 120)}`;
}

/** Each change with its step and line. A line's text is given the first time only. */
export function eventRows(
  { events }: VariableHistory,
  name: string,
  recording: Recording,
): string[] {
  const told = new Set<string>();
  return events.map((event, index) => {
    const { step } = event;
    const isOtherCall = recording.calls > 1 && step.call !== events[index - 1]?.step.call;
    const head = `#${step.number}${isOtherCall ? ` (call ${step.call.number})` : ""}`;
    if (event.kind === "entry") {
      return `${head} as ${step.call.name} begins: ${name} = ${inline(event.value, 120)}`;
    }
    const changes = changeRows(event.changes, name).join("; ");
    const isKnown = told.has(at(step.place));
    told.add(at(step.place));
    return isKnown
      ? `${head} line ${step.place.line}: ${changes}`
      : `${head} ${statement(step)}\n  ${changes}`;
  });
}

/** When they do not all fit: the ends, each line's first change, and the changes that stand out. */
export function chooseEvents(
  events: readonly HistoryEvent[],
  rows: readonly string[],
  budget: number,
): string[] {
  if (rows.join().length <= budget) return [...rows];
  const scores = unusualness(events.map((event) => {
    const value = event.kind === "entry" ? event.value : event.changes[0]?.after;
    return [value ? inline(value, 40) : "", `line ${"x".repeat(event.step.place.line % 50)}`];
  }));
  const indexes = [...rows.keys()];
  const ranked = [
    ...indexes.slice(0, 3),
    ...indexes.slice(-3),
    ...firstOfEachLine(events),
    ...indexes.filter((index) => scores[index]).sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0)),
  ];
  const kept = new Set<number>();
  let left = budget;
  for (const index of new Set(ranked)) if ((left -= rows[index]?.length ?? 0) > 0) kept.add(index);
  return [
    ...rows.flatMap((row, index) => kept.has(index) ? [row] : kept.has(index - 1) ? ["…"] : []),
    `(${rows.length - kept.size} changes left out, the ends and outliers kept: add page 1 for all)`,
  ];
}

function firstOfEachLine(events: readonly HistoryEvent[]): number[] {
  const changes = [...events.entries()].filter(([, { kind }]) => kind === "change");
  const byLine = Map.groupBy(changes, ([, { step }]) => at(step.place));
  return [...byLine.values()].flatMap(([first]) => first?.[0] ?? []);
}

export function formatState(step: LoggedStep, total: number): string {
  const { place, call, variables, source } = step;
  const snapshot = {
    place,
    name: call.name,
    variables,
    source: numberedLines(source?.lines ?? [], place.line - 1, place.line + 1),
  };
  return lines(
    `before step ${step.number} of ${total}, at ${at(place)} in ${callLabel(step)}`,
    sourceAround(snapshot),
    formatVariables(snapshot, 3000, "for what is cut, add variable"),
  );
}

function differenceRow({ path, before, after }: Change): string {
  return `  ${clip(path, 120)}: ${focusOnDifference(before, after, 160).join(" vs ")}`;
}

function formatDifference({ cause, step, changes }: Difference): string[] {
  return [
    cause ? `after #${cause.number} ${statement(cause)}` : `as ${callLabel(step)} begins`,
    ...firstRows(changes.map(differenceRow), 4, (more) => `  (${more} more)`),
  ];
}

function usedBy({ use }: LoggedStep, variables: readonly Entry[]): Entry[] {
  return variables.filter(({ name }) => use.named.has(toText(name)));
}

/** For a comparison that found nothing, which says little about what was recorded only in part. */
function formatNoDifference({ partlyCompared, fork }: Comparison): string {
  const when = fork ? " before the lines do" : "";
  if (partlyCompared.length === 0) return `No recorded value differs${when}.`;
  const names = firstRows(partlyCompared, 5, (more) => `${more} more`).join(", ");
  return `Values were compared only as far as they were recorded, and are equal that far${when}. ` +
    `Cut short: ${names}. To compare all of one, log {md5(serialize(${
      partlyCompared[0]
    }))} in both runs.`;
}

export function formatComparison(
  comparison: Comparison,
  earlier: RunView,
  later: RunView,
): string {
  const { differences, fork } = comparison;
  const [first, ...rest] = differences;
  const side = (run: RunView, step: LoggedStep | undefined): string =>
    `  run ${run.number} ${
      step ? `goes to #${step.number} ${statement(step)}` : "runs no further recorded line"
    }`;
  const [branchA, branchB] = fork?.branch ?? [];
  const deciding = branchA && branchB
    ? changesBetween(usedBy(branchB, branchA.variables), usedBy(branchB, branchB.variables))
    : [];
  const recordings = [earlier, later].map(({ reports }) => reports.steps.recording);
  const [returnedA, returnedB] = recordings.map((recording) => recording?.steps[0]?.call.returned);
  const isCapped = recordings.some((recording) => recording?.isFull);
  return lines(
    [earlier, later].map(({ number, result }) =>
      `run ${number}${result ? ` (${formatStatus(result)})` : ""}`
    ).join(" vs "),
    first
      ? `first value that differs, ${lines(formatDifference(first))}`
      : formatNoDifference(comparison),
    rest.slice(0, 3).map((difference) => `then ${lines(formatDifference(difference))}`),
    rest.length > 3 &&
      `(${rest.length - 3} later statements spread it: history with variable and run)`,
    fork
      ? [
        `first line that differs${
          branchB ? `, after the branch #${branchB.number} ${statement(branchB)}` : ""
        }`,
        ...deciding.slice(0, 4).map(differenceRow),
        side(earlier, fork.earlier),
        side(later, fork.later),
      ]
      : `Both ran the same lines${isCapped ? ", as far as the cap let us record" : ""}.`,
    !first && recordings.some((each) => each?.steps.some(({ call }) => call.withheldFor)) &&
      "Return values that are not shown were not compared.",
    returnedA && returnedB && `returned: ${inline(returnedA, 100)} vs ${inline(returnedB, 100)}`,
  );
}
