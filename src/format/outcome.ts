import { MAX_RECORDED_STEPS } from "../debugger/collectors/steps/step-log.ts";
import { isFailure, type Outcome } from "../debugger/run/outcome.ts";
import type { Run } from "../debugger/launch/run.ts";
import { formatMisses } from "./breakpoints.ts";
import { stepRows } from "./history.ts";
import { formatLog } from "./log.ts";
import { formatOtherThrows, formatPostMortem, formatWarnings } from "./post-mortem.ts";
import { formatOutput, formatStatus } from "./response.ts";
import { formatTrail } from "./stop.ts";
import { at, clip, lines, plural, shrinkToFit } from "./text.ts";

const OUTPUT_BUDGET = 2000;
/** Beside a post-mortem or a long log, the output is mostly the same story told worse. */
const SIDE_OUTPUT_BUDGET = 360;
const SHORT_RECORDING = 4;
const LOG_BUDGET = 5400;

export function formatOutcome(run: Run, outcome: Outcome): string {
  const { action, log } = run;
  const { postMortem, trail } = outcome;
  const paths = run.firstSession?.files.paths ?? run.codebase.paths;
  const outputBudget = postMortem.cause || log.total > 50 ? SIDE_OUTPUT_BUDGET : OUTPUT_BUDGET;
  // What becomes of a script that we ended is our doing, and no finding.
  const isStopped = run.dismissal === "stopped";
  const wasCutOff = isStopped && action?.kind === "request" &&
    (action.error !== undefined || isFailure(action));
  return shrinkToFit((scale) =>
    lines(
      trail.length > 1 && formatTrail(trail, 2000 * scale),
      [headline(run, outcome), action && !isStopped && formatStatus(action)].filter(Boolean).join(
        ", ",
      ),
      outcome.lost.slice(0, 3).map(explainLoss),
      run.proxyGaveUp &&
        "That status is due to the pause: the proxy gave up waiting, so PHP's own response went nowhere. log and record never pause.",
      action && !wasCutOff && formatOutput(action, outputBudget * scale, paths),
      formatPostMortem(postMortem, scale),
      formatOtherThrows(postMortem),
      formatLog(log, LOG_BUDGET * scale / (postMortem.cause ? 2 : 1)),
      describeRecording(run),
      formatWarnings(run.warnings.values()),
      formatMisses(outcome.misses),
      describeStrangers(run),
      run.isBackground && !run.dismissal && "Still listening.",
    )
  );
}

function headline({ dismissal }: Run, { lost }: Outcome): string {
  if (dismissal === "stopped") return "stopped";
  if (lost.length > 0) return "stopping: connection lost";
  return dismissal === "detached"
    ? "detached; stopping: script finished"
    : "stopping: script finished";
}

const LIKELY_LOSS = {
  pause:
    "It was most likely killed, as FPM's request_terminate_timeout does; log and record never pause.",
  reading: "It died in code that was evaluated or inspected, most likely on a fatal error there.",
  run: "It crashed or was killed before the script's end.",
};

function explainLoss({ cause, lastPlace, during }: Outcome["lost"][number]): string {
  const where = lastPlace
    ? `${during === "run" ? "after" : "while paused at"} ${at(lastPlace)}`
    : "before any stop";
  return `Lost ${where}: ${cause}.${
    cause.startsWith("PHP closed") ? ` ${LIKELY_LOSS[during]}` : ""
  }`;
}

function describeRecording({ recording }: Run): string | undefined {
  if (!recording) return undefined;
  const { steps, calls, subject, isFull } = recording;
  if (steps.length === 0) return `Nothing was recorded: ${subject} did not run.`;
  const limit = steps.length >= MAX_RECORDED_STEPS
    ? `${MAX_RECORDED_STEPS} steps`
    : "stored values";
  const cap = isFull ? `; the cap on ${limit} was reached, and the rest ran unrecorded` : "";
  const rows = steps.length <= SHORT_RECORDING ? stepRows(recording) : [];
  const listing = rows.length > 0 && lines(rows).length < 600 ? `\n${lines(rows)}` : " see history";
  return `recorded ${plural(steps.length, "step")} in ${
    plural(calls, "call")
  } of ${subject}${cap}:${listing}`;
}

export function describeStrangers({ strangers, plan }: Run): string | undefined {
  const count = [...strangers.values()].reduce((sum, each) => sum + each, 0);
  if (count === 0) return undefined;
  const scripts = [...strangers.keys()].slice(0, 3).map((script) => clip(script, 80)).join(", ");
  const advice = plan.others || plan.trigger.kind === "listen"
    ? ""
    : "; others: true debugs them too";
  return `${plural(count, "other connection")} ${
    count === 1 ? "was" : "were"
  } let go (${scripts})${advice}`;
}
