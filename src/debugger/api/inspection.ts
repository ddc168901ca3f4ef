import type { Place } from "../../project/place.ts";

export type ScopeName = "locals" | "globals" | "constants" | "request";

/** How deep a snapshot's variables reach at most. */
export const MAX_SNAPSHOT_DEPTH = 5;

/** Something read from the paused script, or else from the last run's post-mortem. */
export interface Inspected<T> {
  readonly found: T;
  /** The throw and the frame that it was read from, when nothing is paused. */
  readonly postMortem?: { readonly place: Place; readonly frame: number };
}

export interface SourceView {
  readonly shown: string;
  readonly lines: readonly string[];
  /** The line of the current stop or post-mortem, if that is in this file. */
  readonly currentLine: number | undefined;
}
