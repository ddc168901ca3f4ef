import type { TraceAnswer, TraceFindings } from "../../trace/answers/answer.ts";
import { clip, lines } from "../text.ts";
import { formatCallView } from "./call-view.ts";
import { formatComparison } from "./comparison.ts";
import { formatHook, formatStoppedEvent } from "./hook.ts";
import { formatCalls, formatWrites } from "./lists.ts";
import { failuresNear } from "./near-failures.ts";
import { formatFailures, formatStory } from "./story.ts";
import { formatTrack } from "./track.ts";

const NO_ASSIGNMENTS = "This trace has no assignments at all, as is always so with Xdebug 3.0.";

/** A `scale` of 1 gives each answer its usual room, and `Infinity` leaves nothing out. */
export function formatTraceAnswer(
  { findings, isPartial, hasAssignments, editedFiles }: TraceAnswer,
  scale: number,
  storiesTold = 0,
): string {
  if (findings.kind === "writes" && !hasAssignments) return `${NO_ASSIGNMENTS} Use record or log.`;
  return lines(
    formatFindings(findings, scale, storiesTold),
    !hasAssignments && (findings.kind === "call" || findings.kind === "compare") &&
      `(${NO_ASSIGNMENTS})`,
    isPartial &&
      "(The trace ends before the script does, so what it lacks may have happened later.)",
    editedFiles.length > 0 &&
      `(Edited since the run, so its source was not used: ${
        clip(editedFiles.join(", "), 200)
      }. Call rerun with trace.)`,
  );
}

/** What a launch adds to its outcome. A text that led nowhere is followed by the story. */
export function formatLaunchAnswer(
  story: TraceAnswer,
  tracked: TraceAnswer | undefined,
  scale: number,
): string {
  if (tracked?.findings.kind !== "track" || story.findings.kind !== "story") {
    return formatTraceAnswer(story, scale);
  }
  return lines(
    formatTraceAnswer(tracked, scale),
    tracked.findings.origins.length === 0 ? formatFindings(story.findings, 0.6 * scale) : [
      ...story.findings.stoppedEvents.flatMap(formatStoppedEvent),
      ...formatFailures(failuresNear(story.findings.failures, tracked.findings), 3),
    ],
  );
}

function formatFindings(findings: TraceFindings, scale: number, storiesTold = 0): string {
  switch (findings.kind) {
    case "story":
      return formatStory(findings, 2800 * scale, storiesTold);
    case "track":
      return formatTrack(findings);
    case "writes":
      return formatWrites(findings, 1100 * scale);
    case "calls":
      return formatCalls(findings, 1600 * scale);
    case "call":
      return formatCallView(findings, 3500 * scale);
    case "hook":
      return formatHook(findings, 1300 * scale);
    case "compare":
      return formatComparison(findings);
  }
}
