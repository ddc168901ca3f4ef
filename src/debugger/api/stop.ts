import type { SourceLine } from "../../php/source/source-text.ts";
import type { Thrown } from "../../php/thrown.ts";
import type { Attempt, Entry, Value } from "../../php/value.ts";
import type { Frame, Place } from "../../project/place.ts";

/** One frame as it was at one halt. */
export interface FrameSnapshot {
  readonly place: Place;
  /** The function's name; empty when the stack is gone. */
  readonly name: string;
  readonly source: readonly SourceLine[];
  readonly variables: readonly Entry[];
}

export interface HitView {
  readonly id: number;
  readonly hit: number;
  /** For a line breakpoint, which the engine may have moved. */
  readonly askedLine: number | undefined;
  /** Where the statement begins, if `askedLine` is a part of it that PHP may leave out. */
  readonly partOf: number | undefined;
  /** What the breakpoint's condition threw. */
  readonly error: string | undefined;
}

export type StopReason =
  | { readonly kind: "breakpoint"; readonly hits: readonly HitView[] }
  | { readonly kind: "step"; readonly count: number; readonly until?: string }
  /** Stepping gave up before `until` came true. */
  | { readonly kind: "gaveUp"; readonly count: number; readonly error?: string }
  | { readonly kind: "started" | "entry" | "pause" | "xdebug_break" | "reached" };

export interface WatchReading {
  readonly expression: string;
  readonly now: Attempt;
  /** The reading at the session's previous stop. */
  readonly before: Attempt | undefined;
}

export interface Returned {
  readonly name: string;
  /** The value is offered from Xdebug 3.2, and only if the caller uses it. It is unset when the function threw. */
  readonly value: Value | undefined;
  /** The value was not read, since it might hold this, which Xdebug would disturb by showing it. */
  readonly withheldFor?: string;
  /** The stop is at this return, but the function's frame is gone and the place is its caller's. */
  readonly isInCaller?: boolean;
}

/** An immutable snapshot of a paused script. */
export interface Stop extends FrameSnapshot {
  readonly reason: StopReason;
  readonly frames: readonly Frame[];
  /** The project line that led to a stop in vendor code. */
  readonly lead?: Place;
  readonly thrown: Thrown | undefined;
  /** At a throw in vendor code, the nearest project frame that it will end. */
  readonly projectFrame?: FrameSnapshot & { readonly depth: number };
  readonly returned: Returned | undefined;
  readonly watches: readonly WatchReading[];
  /** The host's copy of the file, where the mapping leads to one. */
  readonly hostFile: string | undefined;
  readonly isSourceEdited: boolean;
}
