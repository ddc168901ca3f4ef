import { hint } from "../audience.ts";
import { MAX_RECORDED_STEPS, type Outcome, type Recording } from "../debugger/api.ts";
import { formatMisses } from "./breakpoints.ts";
import { formatEffects, toldQueryErrors, withoutToldWarnings } from "./effects.ts";
import { explainEnding, headline } from "./endings.ts";
import { formatInstrument, formatTracing } from "./instrument.ts";
import { formatLog } from "./log.ts";
import { formatOtherThrows, formatPostMortem } from "./post-mortem.ts";
import { formatProfile } from "./profile.ts";
import { formatIdleUpdates, formatQueryFindings, formatWrittenTables } from "./queries.ts";
import { formatOutput, formatStatus } from "./response.ts";
import { formatStatusCause, formatStatusOrigin } from "./status-cause.ts";
import { describeStrangers } from "./status.ts";
import { formatSeries, ranSteps, recordingRows } from "./steps.ts";
import { formatTestFailures } from "./test-failures.ts";
import { clip, lines, plural, shrinkToFit } from "./text.ts";
import { formatWarnings } from "./warnings.ts";

const OUTPUT_BUDGET = 2000;
/** Beside a post-mortem, a long log or a tracked text, the output is mostly the same story told worse. */
const SIDE_OUTPUT_BUDGET = 360;
const SHORT_RECORDING = 4;
const LOG_BUDGET = 5400;

/** `told` are the deprecations, and the failures of published plugins, that the agent has seen. */
export function formatOutcome(run: Outcome, told: readonly string[] = []): string {
  const { result, reports: { throws: { postMortem }, log, steps, warnings, profile } } = run;
  const hasFindings = postMortem.cause || log.total > 50 || run.launch.track && !run.launch.trace;
  const outputBudget = hasFindings
    ? SIDE_OUTPUT_BUDGET
    : OUTPUT_BUDGET / (run.launch.trace ? 3 : 1);
  // What becomes of a script that we ended is our doing, and no finding.
  const isStopped = run.dismissal === "stopped";
  const wasCutOff = isStopped && result?.kind === "request" &&
    (result.error !== undefined || result.hasFailed);
  const series = run.dismissal ? undefined : steps.series.at(-1);
  const ran = series ? ranSteps(series) : [];
  return shrinkToFit((scale) => {
    const tests = formatTestFailures(run, scale);
    return lines(
      formatSeries(ran, 2000 * scale),
      [headline(run), result && !isStopped && formatStatus(result), formatStatusOrigin(run)].filter(
        Boolean,
      ).join(", "),
      series?.untilProblem && `until was never true: ${clip(series.untilProblem, 160)}`,
      explainEnding(run),
      describeServer(run),
      formatStatusCause(run),
      run.proxyGaveUp &&
        "That status is due to the pause: the proxy gave up waiting, so PHP's own response went nowhere. log and record never pause.",
      tests ?? lines(
        result && !wasCutOff && !profile && formatOutput(result, run.output, outputBudget * scale),
        formatPostMortem(postMortem, scale),
        formatOtherThrows(
          run.reports.effects.ending ? { ...postMortem, unexplained: 0 } : postMortem,
          toldQueryErrors(run.reports.effects, told),
        ),
      ),
      formatEffects(run.reports.effects, scale, {
        told,
        wasLeft: run.dismissal === "detached",
        isTracking: run.launch.track !== undefined,
      }),
      !tests && formatWrittenTables(run.reports.effects),
      run.launch.track && formatIdleUpdates(run.reports.effects, run.launch.track),
      !run.dismissal && formatQueryFindings(run.reports.effects),
      formatLog(log, LOG_BUDGET * scale / (postMortem.cause ? 2 : 1)),
      steps.recording && describeRecording(steps.recording),
      profile &&
        ("profile" in profile ? formatProfile(profile.profile) : profile.failure),
      profile && "instrument" in profile && formatInstrument(profile.instrument),
      run.reports.trace && formatTracing(run.reports.trace),
      !profile && formatWarnings(withoutToldWarnings(warnings, run.reports.effects), told),
      formatMisses(run.misses),
      describeStrangers(run),
      run.isBackground && !run.dismissal && "Still listening.",
    );
  });
}

function describeServer({ servedBy, launch, number, dismissal }: Outcome): string | undefined {
  if (launch.trigger.kind === "command" && launch.trigger.background && !dismissal) {
    return `(this was the background command of run ${number})`;
  }
  if (servedBy === undefined) return undefined;
  const unmet = (["record", "trace", "profile"] as const).find((option) => launch[option]);
  const lack = unmet ? `; ${unmet} works only on its own launch` : "";
  return `(served by the process of run ${servedBy}${lack})`;
}

function describeRecording(recording: Recording): string {
  const { steps, calls, subject, isFull } = recording;
  if (steps.length === 0) return `Nothing was recorded: ${subject} did not run.`;
  const limit = steps.length >= MAX_RECORDED_STEPS
    ? `${MAX_RECORDED_STEPS} steps`
    : "stored values";
  const cap = isFull ? `; the cap on ${limit} was reached, and the rest ran unrecorded` : "";
  const rows = steps.length <= SHORT_RECORDING ? recordingRows(recording) : [];
  // A shell is given the whole recording after the outcome.
  const listing = rows.length > 0 && lines(rows).length < 600 ? `\n${lines(rows)}` : " see history";
  return `recorded ${plural(steps.length, "step")} in ${
    plural(calls, "call")
  } of ${subject}${cap}:${hint(listing, "")}`;
}
