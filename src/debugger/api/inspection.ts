import type { Place } from "../../project/place.ts";

export type ScopeName = "locals" | "globals" | "constants" | "request";

/** How deep a snapshot's variables reach at most. */
export const MAX_SNAPSHOT_DEPTH = 5;

/** Where to read. Without `throw` that is the paused script, or else the last run's post-mortem. */
export interface FrameChoice {
  /** The number of one of the run's throws. */
  readonly throw?: number;
  /** Without it, the top frame, or a snapshot's nearest project frame. */
  readonly stackDepth?: number;
}

/** Something read from the paused script, or else from the last run's post-mortem. */
export interface Inspected<T> {
  readonly found: T;
  /** The throw and the frame that it was read from, unless that was the paused script. */
  readonly postMortem?: { readonly place: Place; readonly frame: number };
}

export interface SourceView {
  readonly shown: string;
  readonly lines: readonly string[];
  /** The line of the current stop or post-mortem, if that is in this file. */
  readonly currentLine: number | undefined;
}
