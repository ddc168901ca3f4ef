import type { EffectsReport } from "../../debugger/api.ts";
import { isSamePlace } from "../../project/place.ts";
import type { TraceAnswer, TraceFindings } from "../../trace/answers/answer.ts";
import type { Excerpt } from "../../trace/answers/call-view.ts";
import { clip, lines } from "../text.ts";
import { formatCallView } from "./call-view.ts";
import { formatComparison } from "./comparison.ts";
import { formatExcerpts } from "./excerpts.ts";
import { formatHook } from "./hook.ts";
import { formatCalls, formatWrites } from "./lists.ts";
import { formatStory } from "./story.ts";
import { formatTrack } from "./track.ts";

const NO_ASSIGNMENTS = "This trace has no assignments at all, as with Xdebug 3.0 or after a crash.";

/** A `scale` of 1 gives each answer its usual room, and `Infinity` leaves nothing out. */
export function formatTraceAnswer(
  { findings, excerpts, isPartial, hasAssignments, editedFiles, hasListedOwnFile }: TraceAnswer,
  effects: EffectsReport,
  scale: number,
  storiesTold = 0,
): string {
  if (findings.kind === "writes" && !hasAssignments) return `${NO_ASSIGNMENTS} Use record or log.`;
  return lines(
    formatFindings(findings, excerpts, effects, scale, storiesTold),
    !hasAssignments && (findings.kind === "call" || findings.kind === "compare") &&
      `(${NO_ASSIGNMENTS})`,
    isPartial &&
      "(The trace ends before the script does, so what it lacks may have happened later.)",
    hasListedOwnFile &&
      "(Here get_included_files() also has a file of xdbg's, so a test of it may go another way than on the real server.)",
    editedFiles.length > 0 &&
      `(Edited since the run, so its source was not used: ${
        clip(editedFiles.join(", "), 200)
      }. Call rerun with trace.)`,
  );
}

function formatFindings(
  findings: TraceFindings,
  excerpts: readonly Excerpt[],
  effects: EffectsReport,
  scale: number,
  storiesTold: number,
): string {
  switch (findings.kind) {
    case "story":
      return formatStory(findings, excerpts, 2800 * scale, storiesTold);
    case "track":
      return formatTrack(findings, excerpts, effects, 1650 * scale);
    case "writes":
      return formatWrites(findings, 1100 * scale);
    case "calls":
      return formatCalls(findings, 1600 * scale);
    case "call":
      return lines(
        formatCallView(findings, 3500 * scale),
        formatExcerpts(
          excerpts.filter(({ call }) =>
            !isSamePlace(call.home ?? call.place, findings.call.home ?? findings.call.place)
          ),
          1100 * scale,
        ),
      );
    case "hook":
      return formatHook(findings, 1300 * scale);
    case "compare":
      return formatComparison(findings);
  }
}
