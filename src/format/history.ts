import type {
  Comparison,
  Difference,
  HistoryEvent,
  VariableHistory,
} from "../debugger/collectors/steps/history.ts";
import type { RecordedStep, Recording } from "../debugger/collectors/steps/step-log.ts";
import type { Run } from "../debugger/launch/run.ts";
import { changesOfStep } from "../php/source/loop-turn.ts";
import { type Change, changesBetween } from "../php/changes.ts";
import { unusualness } from "./outliers.ts";
import { formatStatus } from "./response.ts";
import { formatVariables, sourceAround } from "./frame.ts";
import { describeTrigger } from "./status.ts";
import { formatArguments } from "./stop.ts";
import { at, clip, firstRows, lines, plural } from "./text.ts";
import { focusOnDifference, formatChanges, inline } from "./value.ts";

export function runRows(runs: readonly Run[]): string[] {
  return runs.map(({ number, plan, action, outcome, recording }) =>
    [
      `run ${number}: ${describeTrigger(plan.trigger)}`,
      !outcome ? "not finished" : action && formatStatus(action),
      recording && `${plural(recording.steps.length, "step")} of ${recording.subject}`,
    ].filter(Boolean).join(", ")
  );
}

function statement({ place, text }: RecordedStep): string {
  return `${at(place)} ${clip(text, 120)}`;
}

function callLabel({ call }: RecordedStep): string {
  return `call ${call.number} ${call.name}`;
}

/** Every step with what it changed. */
export function stepRows({ steps }: Recording): string[] {
  const following = new Map(
    steps.flatMap((step) => step.previous ? [[step.previous, step] as const] : []),
  );
  return steps.map((step, index) => {
    const next = following.get(step);
    const changes = next ? changesOfStep(step.text, step.variables, next.variables) : [];
    const { returned } = step.call;
    return lines(
      !step.previous
        ? `${callLabel(step)}(${formatArguments(step.variables)}) ${step.place.shown}`
        : step.call !== steps[index - 1]?.call && `back in ${callLabel(step)}`,
      `#${step.number} ${step.place.line} | ${clip(step.text, 100)}`,
      changeRows(changes).map((row) => `  ${row}`),
      !next && returned && `  returned ${inline(returned, 100)}`,
    );
  });
}

function changeRows(changes: readonly Change[]): string[] {
  return firstRows(
    formatChanges(changes, 120),
    6,
    (more) => `(${more} more)`,
  );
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
    const changes = changeRows(event.changes).map((row) =>
      row.startsWith(`${name}: `) ? row.slice(name.length + 2) : row
    ).join("; ");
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
    ...indexes.filter((index) => rows[index]?.includes("\n")),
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

export function formatState(step: RecordedStep, total: number): string {
  const { place, call, variables, source } = step;
  const snapshot = {
    place,
    name: call.name,
    variables,
    source: source?.range(place.line - 1, place.line + 1) ?? [],
  };
  return lines(
    `before step ${step.number} of ${total}, at ${at(place)} in ${callLabel(step)}`,
    sourceAround(snapshot),
    formatVariables(snapshot, 3000).map((row) =>
      row.replace(/^\(.*(context|property_get)\)$/, "(for what is cut, add variable)")
    ),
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

export function formatComparison(
  { differences, fork }: Comparison,
  earlier: Run,
  later: Run,
): string {
  const [first, ...rest] = differences;
  const side = (run: Run, step: RecordedStep | undefined): string =>
    `  run ${run.number} ${
      step ? `goes to #${step.number} ${statement(step)}` : "runs no further recorded line"
    }`;
  const [branchA, branchB] = fork?.branch ?? [];
  const deciding = branchA && branchB
    ? changesBetween(branchA.variables, branchB.variables).filter(({ path }) =>
      branchB.text.includes(path.replace(/(\[|->).*/s, ""))
    )
    : [];
  const [returnedA, returnedB] = [earlier, later].map(({ recording }) =>
    recording?.steps[0]?.call.returned
  );
  const isCapped = earlier.recording?.isFull || later.recording?.isFull;
  return lines(
    [earlier, later].map(({ number, action }) =>
      `run ${number}${action ? ` (${formatStatus(action)})` : ""}`
    ).join(" vs "),
    first
      ? `first value that differs, ${lines(formatDifference(first))}`
      : `No recorded value differs${fork ? " before the lines do" : ""}.`,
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
    returnedA && returnedB && `returned: ${inline(returnedA, 100)} vs ${inline(returnedB, 100)}`,
  );
}
