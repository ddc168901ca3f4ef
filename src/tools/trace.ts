import * as z from "zod";
import type { RunView } from "../debugger/api.ts";
import { Failure } from "../failure.ts";
import { formatTracing } from "../format/instrument.ts";
import { formatWrittenTables } from "../format/queries.ts";
import { formatStatus } from "../format/response.ts";
import { lines, shrinkToFit } from "../format/text.ts";
import { formatTraceAnswer } from "../format/trace/answer.ts";
import type { TraceAnswer, TraceQuestion } from "../trace/answers/answer.ts";
import { resultOfEvent } from "./event-result.ts";
import { page, positive, searchText, TRACED_TIMEOUT_MS } from "./fields.ts";
import { pageOfText } from "./paging.ts";
import { defineTool, type ToolContext } from "./tool.ts";
import { askTrace } from "./trace-answer.ts";

const SUBJECTS = ["track", "writes", "calls", "hook"] as const;

function hasTrace({ reports }: RunView): boolean {
  return Boolean(reports.trace?.files.length);
}

function isRepeatable(run: RunView): boolean {
  return run.hasEnded && isGet(run);
}

function isGet({ launch: { trigger } }: RunView): boolean {
  return trigger.kind === "request" && /^(GET|HEAD)$/.test(trigger.request.method);
}

/** A repeat shares the very request of the run that it repeats. */
function isSameRequest(a: RunView, b: RunView): boolean {
  return a.number === b.number ||
    a.launch.trigger.kind === "request" && a.launch.trigger === b.launch.trigger;
}

function runNumbered(number: number | undefined, context: ToolContext): RunView {
  const runs = context.debugger.runs();
  const run = number === undefined
    ? context.debugger.currentRun()
    : runs.find((each) => each.number === number);
  if (run) return run;
  throw new Failure(
    runs.length === 0
      ? "Cannot read a trace: there has been no run. Start with request or run_command, with trace or track."
      : `Cannot read a trace: run ${number} is not kept. The runs are ${
        runs.map((each) => each.number).join(", ")
      }.`,
  );
}

function runBefore(run: RunView, context: ToolContext): RunView {
  const runs = context.debugger.runs();
  const first = runs.find((each) => isSameRequest(each, run)) ?? run;
  // A GET from before a POST or a command would meet another state, and might undo a login.
  const latestChange = runs.findLast((each) => !isGet(each))?.number ?? 0;
  const earlier = runs.findLast((each) =>
    each.number < first.number &&
    (hasTrace(each) || isRepeatable(each) && each.number > latestChange)
  );
  if (earlier) return earlier;
  throw new Failure(
    `Cannot compare: no run before run ${first.number} has a trace. Launch the other input with trace: true, then compare.`,
  );
}

function whyUntraced(run: RunView, { settings }: ToolContext): string | undefined {
  const { number, launch: { trigger }, reports: { trace }, hasEnded } = run;
  const start = `Cannot read a trace: run ${number} has none`;
  if (trace?.failure) return `${start}: ${trace.failure}`;
  if (trace && !hasEnded) return `${start} yet. Call wait.`;
  if (trigger.kind === "listen" || settings.readOnly) {
    return `${start}. Call listen with trace: true, and trigger PHP again.`;
  }
  if (isRepeatable(run)) return undefined;
  const what = trigger.kind === "request" ? `its ${trigger.request.method}` : "its command";
  return `${start}. Call rerun with trace: true, which runs ${what} again.`;
}

/** The run itself if it has a trace, or else a traced repeat of its GET. */
async function traced(run: RunView, notes: string[], context: ToolContext): Promise<RunView> {
  const known = [run, ...context.debugger.runs()].find((each) =>
    hasTrace(each) && isSameRequest(each, run)
  );
  if (known) return known;
  const problem = whyUntraced(run, context);
  if (problem) throw new Failure(problem);
  const launch = { trigger: run.launch.trigger, trace: true, isUndisturbed: true };
  const event = await context.debugger.launch(launch, context.wait);
  if (event.kind !== "outcome" || !hasTrace(event.run)) {
    const state = await resultOfEvent(event, context);
    throw new Failure(`Run ${run.number} had no trace, and its repeat has none to read:\n${state}`);
  }
  const { result, reports: { trace }, number } = event.run;
  const written = formatWrittenTables(run.reports.effects);
  notes.push(
    `Run ${run.number} had no trace, so its request was repeated as run ${number}: ${
      result && formatStatus(result)
    }.`,
    ...written ? [`The repeat may have written again what run ${run.number} ${written}`] : [],
    ...trace ? formatTracing(trace) : [],
  );
  return event.run;
}

/** How often the run's story was given before this time. That of a paused script still grows. */
function countStory({ number, hasEnded }: RunView, { memory }: ToolContext): number {
  const told = memory.story?.run === number ? memory.story.told : 0;
  if (hasEnded) memory.story = { run: number, told: told + 1 };
  return told;
}

export const trace = defineTool({
  name: "trace",
  description:
    "Ask the last run anything, with no breakpoints; an untraced GET is repeated. No arguments: the project's " +
    "calls in order with values and #numbers, and silent failures.",
  effect: "steers",
  repeatsRequest: true,
  defaultTimeoutMs: TRACED_TIMEOUT_MS,
  shape: {
    track: searchText.describe(
      "A text or number: where it came from, was changed or lost, and went out",
    ),
    writes: searchText.describe('Each write to "$total", "->status" or "[\'qty\']"'),
    calls: searchText.describe(
      'Each call of "Cart::total", or "get_option(siteurl)" with that argument',
    ),
    call: positive.optional().describe(
      "#number: its source with values, and the code that decided it",
    ),
    hook: searchText.describe(
      'A filter, action, event or "middleware": what each callback did, which never ran',
    ),
    compare: z.union([z.boolean(), positive]).optional().describe(
      "Where it departs from the previous (or that) run",
    ),
    run: positive.optional(),
    page,
  },
  async run(args, context) {
    const notes: string[] = [];
    const asked = runNumbered(args.run, context);
    const questions: TraceQuestion[] = SUBJECTS.flatMap((kind) => {
      const subject = args[kind];
      if (!subject) return [];
      return kind === "hook"
        ? { kind, subject, tracked: args.track ?? asked.launch.track }
        : { kind, subject };
    });
    if (args.call) questions.push({ kind: "call", number: args.call });
    if (args.compare) {
      const other = args.compare === true
        ? runBefore(asked, context)
        : runNumbered(args.compare, context);
      if (isSameRequest(other, asked)) {
        throw new Failure(
          `Cannot compare run ${asked.number} with itself. Give another run's number.`,
        );
      }
      questions.push({ kind: "compare", earlierRun: (await traced(other, notes, context)).number });
    }
    const run = await traced(asked, notes, context);
    const answers: TraceAnswer[] = [];
    for (const question of questions.length > 0 ? questions : [{ kind: "story" } as const]) {
      answers.push(await askTrace(run.number, question, context));
    }
    const told = questions.length === 0 && !args.page ? countStory(run, context) : 0;
    const text = (scale: number): string =>
      lines(
        [...new Set(notes)],
        answers.map((answer) => formatTraceAnswer(answer, run.reports.effects, scale, told)).join(
          "\n\n",
        ),
      );
    // The text is masked before it is cut, so that no secret lies across the edge of a page.
    return args.page
      ? pageOfText(context.secrets.mask(text(Infinity)), args.page, context)
      : shrinkToFit(text);
  },
});
