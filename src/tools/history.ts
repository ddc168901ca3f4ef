import * as z from "zod";
import type { LoggedStep, Recording, RunView } from "../debugger/api.ts";
import { compareRecordings, historyOf, variablesIn } from "../debugger/debugger.ts";
import { Failure } from "../failure.ts";
import {
  chooseEvents,
  eventRows,
  formatComparison,
  formatState,
  runRows,
} from "../format/history.ts";
import { recordingRows } from "../format/steps.ts";
import { clip, keepEnds, lines, plural } from "../format/text.ts";
import { readCaptured } from "../php/page.ts";
import { page, positive, text } from "./fields.ts";
import { pageOfText, pageOfValue } from "./paging.ts";
import { defineTool, type ToolContext } from "./tool.ts";

const RECENT_RUNS = 3;
const BUDGET = 3000;
const NOT_CAPTURED =
  "a recording has only the function's own variables, to a limited depth; a logpoint can follow it";

function recordingOf({ reports }: RunView): Recording | undefined {
  return reports.steps.recording;
}

function recorded(
  runs: readonly RunView[],
  number: number | undefined,
): { run: RunView; recording: Recording } {
  const run = runs.findLast((candidate) =>
    number === undefined ? recordingOf(candidate) : candidate.number === number
  );
  const recording = run && recordingOf(run);
  if (run && recording) return { run, recording };
  const problem = number === undefined
    ? "no run was recorded"
    : run
    ? `run ${number} was not recorded`
    : `run ${number} is not kept`;
  throw new Failure(
    `Cannot look back: ${problem}. Launch or rerun with record, such as "App\\\\Cart::total" or "src/Cart.php".`,
  );
}

function formatVariable(
  recording: Recording,
  name: string,
  page: number | undefined,
  context: ToolContext,
): string {
  const history = historyOf(recording, name);
  const { events, hasGaps } = history;
  if (events.length === 0) {
    if (hasGaps) return `${name} was not captured: ${NOT_CAPTURED}.`;
    throw new Failure(
      `${name} was never set in ${recording.subject}. Its variables are ${
        clip(variablesIn(recording).join(", "), 600) || "none"
      }.`,
    );
  }
  const rows = eventRows(history, name, recording);
  if (page) return pageOfText(lines(rows), page, context);
  const changes = events.filter(({ kind }) => kind === "change").length;
  return lines(
    `${name}: ${plural(changes, "change")} in ${plural(recording.steps.length, "step")}${
      recording.isFull ? " (the recording reached its cap)" : ""
    }`,
    chooseEvents(events, rows, BUDGET),
    hasGaps &&
      "(it is too large or too deep to have been recorded in full, so changes may be missing; a logpoint can follow a part)",
  );
}

function formatValueAt({ variables, number }: LoggedStep, name: string, page = 1): string {
  const found = readCaptured(variables, name, { depth: 1, page });
  if (typeof found === "string") {
    return found === "not found" ? "(not found)" : `(not captured: ${NOT_CAPTURED})`;
  }
  return pageOfValue(found, {
    label: `before step ${number}, ${name} = `,
    page,
    budget: BUDGET,
    hint: "give the longer path",
  });
}

export const history = defineTool({
  name: "history",
  description:
    "Query a run that was launched with record, without running again. variable: each change to it, with the " +
    "line that made it. step: the state then. compare (true, or a run's number): where it first departs from " +
    "the earlier run. No arguments: the runs and steps.",
  effect: "looks",
  shape: {
    variable: text.optional(),
    step: positive.optional(),
    compare: z.union([z.boolean(), positive]).optional(),
    run: positive.optional(),
    page,
  },
  run(args, context) {
    const runs = context.debugger.runs();
    const variable = args.variable?.trim();
    const isOverview = !variable && !args.step && !args.compare;
    if (isOverview && !args.run && !runs.some(recordingOf)) {
      return lines(
        runRows(runs),
        "No run was recorded. Launch or rerun with record to keep a function's steps.",
      );
    }
    const { run, recording } = recorded(runs, args.run);
    if (args.compare) {
      const before = runs.filter(({ number }) => number < run.number);
      if (args.compare === true && !before.some(recordingOf)) {
        throw new Failure(
          `Cannot compare: run ${run.number} is the first with record. Launch the other input with the same record.`,
        );
      }
      const earlier = args.compare === true
        ? recorded(before, undefined)
        : recorded(runs, args.compare);
      if (earlier.recording.subject !== recording.subject) {
        throw new Failure(
          `Cannot compare: run ${earlier.run.number} recorded ${earlier.recording.subject}, and run ${run.number} ${recording.subject}. Record the same in both.`,
        );
      }
      return formatComparison(compareRecordings(earlier.recording, recording), earlier.run, run);
    }
    if (args.step) {
      const step = recording.steps[args.step - 1];
      if (!step) {
        throw new Failure(
          `There is no step ${args.step}: run ${run.number} has ${
            plural(recording.steps.length, "step")
          }.`,
        );
      }
      return variable
        ? formatValueAt(step, variable, args.page)
        : formatState(step, recording.steps.length);
    }
    if (variable) return formatVariable(recording, variable, args.page, context);
    const rows = recordingRows(recording);
    if (args.page) return pageOfText(lines(rows) || "(no steps)", args.page, context);
    return lines(
      runRows(runs.filter((other, index) => other === run || index >= runs.length - RECENT_RUNS)),
      `steps of run ${run.number} (#step line):`,
      keepEnds(rows, BUDGET, (missing) => `(${missing} more steps: add page 1 for all)`),
    );
  },
});
