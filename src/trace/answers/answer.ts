import type { CallViewAnswer, Excerpt } from "./call-view.ts";
import type { ComparisonAnswer } from "./comparison.ts";
import type { HookAnswer } from "./hook.ts";
import type { CallsAnswer, WritesAnswer } from "./lists.ts";
import type { StoryAnswer } from "./story.ts";
import type { TrackAnswer } from "./track.ts";

export type TraceQuestion =
  | { readonly kind: "story" }
  | { readonly kind: "track" | "writes" | "calls"; readonly subject: string }
  /** `tracked` is the text that the run followed. Firings that hold it come first. */
  | { readonly kind: "hook"; readonly subject: string; readonly tracked?: string }
  | { readonly kind: "call"; readonly number: number }
  | { readonly kind: "compare"; readonly earlierRun: number };

export type TraceFindings =
  | StoryAnswer
  | TrackAnswer
  | WritesAnswer
  | CallsAnswer
  | CallViewAnswer
  | HookAnswer
  | ComparisonAnswer;

export interface TraceAnswer {
  readonly findings: TraceFindings;
  /** The code that bears most on what was found. */
  readonly excerpts: readonly Excerpt[];
  /** The trace ends before its script did, so what it lacks may still have happened. */
  readonly isPartial: boolean;
  /** Xdebug 3.0 writes no assignments. */
  readonly hasAssignments: boolean;
  /** Project code got a list of the included files that differs from the real server's. */
  readonly hasListedOwnFile: boolean;
  /** Files that changed after the run. Their source was not used. */
  readonly editedFiles: readonly string[];
  /** What the run passed as passwords and keys. The findings may hold them, so they must be masked. */
  readonly secrets: readonly string[];
}
