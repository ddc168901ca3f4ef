import type { News } from "../debugger/launch/run-registry.ts";
import { formatRecentLog } from "../format/log.ts";
import { formatOutcome } from "../format/outcome.ts";
import { formatPending, sessionRows } from "../format/status.ts";
import { formatStop } from "../format/stop.ts";
import { lines } from "../format/text.ts";
import { silenceFailure } from "./no-connection.ts";
import type { Context } from "./tool.ts";

/** The result of any call that waited. A run to which nothing connected is a failure. */
export async function tell(news: News, context: Context, { inFull = false } = {}): Promise<string> {
  const { roster } = context.debugger;
  const { run } = news;
  if (news.kind === "stop") {
    const hasSeveral = roster.runs.flatMap(({ live }) => live).length > 1 ||
      run.firstSession !== news.session;
    const waiting = run.paused.filter(({ isReported }) => !isReported);
    const logged = formatRecentLog(run.log);
    run.log.told = run.log.total;
    return lines(
      formatStop(news.stop, { session: hasSeveral ? news.session.id : undefined, inFull }),
      logged,
      waiting.length > 0 &&
        `(paused too: session ${waiting.map(({ id }) => id).join(", ")}; wait shows it)`,
    );
  }
  if (news.kind === "sessionEnded") {
    const { state, id } = news.session;
    const how = state.kind === "ended" && state.ending.kind === "lost"
      ? "connection lost"
      : "script finished";
    return lines(`session ${id}: ${how}. The run goes on:`, sessionRows(run.live, roster.session));
  }
  const isDismissed = run.dismissal === "stopped" || run.dismissal === "detached";
  if (
    !run.action && run.connections === 0 && (isDismissed || (run.isBackground && run.dismissal))
  ) {
    return `${run.dismissal === "stopped" ? "stopped" : "detached"}; no longer listening`;
  }
  const isSilent = run.connections === 0 && !run.isBackground && !isDismissed;
  if (isSilent && !context.wait.signal?.aborted) throw await silenceFailure(run, context);
  if (news.kind === "pending") return formatPending(run, roster.session);
  return await context.profiles.summary(run) ?? formatOutcome(run, news.outcome);
}
