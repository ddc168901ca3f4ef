import type { DebugEvent, Outcome } from "../debugger/api.ts";
import { Failure } from "../failure.ts";
import { publishedFailures } from "../format/effects.ts";
import { formatOutcome } from "../format/outcome.ts";
import { formatJobFailed, formatPending, formatSessionEnded } from "../format/status.ts";
import { formatStop } from "../format/stop.ts";
import { lines, shrinkToFit } from "../format/text.ts";
import { formatTraceAnswer } from "../format/trace/answer.ts";
import { deprecationKeys } from "../format/warnings.ts";
import type { Excerpt } from "../trace/answers/call-view.ts";
import { stepsIn, type TrackAnswer } from "../trace/answers/track.ts";
import { noConnectionFailure } from "./no-connection.ts";
import type { ToolContext } from "./tool.ts";
import { askTrace } from "./trace-answer.ts";

const FINDINGS_REMEMBERED = 100;
/** With `trace` as well, a tracked text gets about the room of a story, for more source. */
const ROOM_WITH_TRACE = 1.1;

/** The result of any call that waited. A run to which nothing connected is a failure. */
export async function resultOfEvent(event: DebugEvent, context: ToolContext): Promise<string> {
  if (event.kind === "stop") return formatStop(event);
  if (event.kind === "jobFailed") return formatJobFailed(event);
  if (event.kind === "sessionEnded") return formatSessionEnded(event);
  const { result, connections, dismissal, isBackground, reports: { profile } } = event.run;
  const wasLeft = dismissal === "stopped" || dismissal === "detached";
  if (!result && connections === 0 && (wasLeft || (isBackground && dismissal))) {
    return `${dismissal === "stopped" ? "stopped" : "detached"}; no longer listening`;
  }
  const isAccountedFor = isBackground || event.run.isWorker || event.run.servedBy !== undefined;
  if (connections === 0 && !isAccountedFor && !wasLeft && !context.wait.signal?.aborted) {
    throw await noConnectionFailure(
      event.run,
      event.kind === "outcome" ? event.run.output : event.output,
      context,
    );
  }
  if (event.kind === "pending") return formatPending(event);
  if (profile && "failure" in profile) throw new Failure(profile.failure);
  if (result?.kind === "request" && result.isLoop) throw new Failure(formatOutcome(event.run));
  return await withTraceAnswer(event.run, context);
}

/** The text has no origin, or only came with the request and met no project code. */
function leadsNowhere(way: TrackAnswer, excerpts: readonly Excerpt[]): boolean {
  if (way.origins.length === 0) return !way.hasLikelyMisses && way.losses.length === 0;
  return way.isUnsaved && way.origins.every(({ event }) => event.kind === "input") &&
    excerpts.length + way.losses.length === 0;
}

/** An excerpt is not shown for a line that the way has already. */
function hasCodeBeyond({ origins }: TrackAnswer, excerpts: readonly Excerpt[]): boolean {
  const shown = stepsIn(origins).map(({ place }) => place);
  return excerpts.some(({ call, parts }) =>
    parts.some(({ line }) =>
      !shown.some((place) => place.path === call.home?.path && place.line === line)
    )
  );
}

/** A shell asks its questions afterwards, each by a flag of its own. */
async function withTraceAnswer(run: Outcome, context: ToolContext): Promise<string> {
  const { toldFindings = [] } = context.memory;
  const outcome = formatOutcome(run, toldFindings);
  context.memory.toldFindings = [
    ...new Set([
      ...toldFindings,
      ...publishedFailures(run.reports.effects),
      ...deprecationKeys(run.reports.warnings),
    ]),
  ].slice(-FINDINGS_REMEMBERED);
  if (!run.reports.trace?.files.length || context.isUnpaged) return outcome;
  const { track: subject } = run.launch;
  const tracked = subject && await askTrace(run.number, { kind: "track", subject }, context);
  // The story follows a text that led nowhere, or to none of the code that `trace` asks for.
  const way = tracked && tracked.findings.kind === "track" ? tracked.findings : undefined;
  const excerpts = tracked ? tracked.excerpts : [];
  const lacksCode = run.launch.trace && way && !hasCodeBeyond(way, excerpts);
  const story = (!way || lacksCode || leadsNowhere(way, excerpts)) &&
    await askTrace(run.number, { kind: "story" }, context);
  if (!tracked) context.memory.story = { run: run.number, told: 1 };
  // The outcome and a tracked text share about 600 tokens.
  const share = Math.max(0.7, Math.min(1, 1.08 - outcome.length / 1500)) +
    (run.launch.trace && !story ? ROOM_WITH_TRACE : 0);
  return shrinkToFit((scale) =>
    lines(
      outcome,
      tracked && formatTraceAnswer(tracked, run.reports.effects, scale * share),
      story && formatTraceAnswer(story, run.reports.effects, tracked ? 0.6 * scale : scale),
    )
  );
}
