import type { Change } from "../../php/changes.ts";
import type { SourceLine } from "../../php/source/source-text.ts";
import type { Thrown } from "../../php/thrown.ts";
import type { Attempt, Entry } from "../../php/value.ts";
import type { Frame, Place } from "../../project/place.ts";
import type { Halt, Returned } from "./halt.ts";
import type { BreakpointHit } from "./matcher.ts";

/** One frame as it was at one halt. */
export interface FrameSnapshot {
  readonly place: Place;
  /** Empty when the stack is gone. */
  readonly name: string;
  readonly source: readonly SourceLine[];
  readonly variables: readonly Entry[];
}

export type StopReason =
  | { readonly kind: "breakpoint"; readonly hits: readonly BreakpointHit[] }
  | { readonly kind: "step"; readonly count: number; readonly until?: string }
  /** Stepping gave up before `until` came true. */
  | { readonly kind: "gaveUp"; readonly count: number; readonly error?: string }
  | { readonly kind: "started" | "entry" | "pause" | "xdebug_break" | "reached" };

export interface Watch {
  readonly expression: string;
  readonly now: Attempt;
  /** At the session's previous stop. */
  readonly before: Attempt | undefined;
}

/** A statement that a step ran, with what it changed. */
export interface TrailStep {
  readonly frame: Frame;
  readonly text: string;
  changes: readonly Change[];
  /** For the first statement of a call. */
  readonly arguments?: readonly Entry[];
  /** The rest of a statement, after a call in it came back. */
  readonly isResumed?: boolean;
  /** An exception came out of it. */
  threw?: Thrown;
  /** A variable that it writes to, and that is too large to have been compared in full. */
  uncompared?: string;
}

/** An immutable snapshot of a paused script. */
export interface Stop extends FrameSnapshot {
  readonly reason: StopReason;
  readonly frames: readonly Frame[];
  readonly thrown: Thrown | undefined;
  readonly returned: Returned | undefined;
  readonly watches: readonly Watch[];
  readonly trail: readonly TrailStep[];
  /** A step ended in the frame that it began in, so the trail tells all that is new. */
  readonly isSameFrame: boolean;
  readonly isSourceEdited: boolean;
}

const LINES_AROUND = 2;

export async function snapshotFrame(halt: Halt, depth = 0): Promise<FrameSnapshot> {
  const [frames, variables] = await Promise.all([halt.frames(), halt.variables(depth)]);
  const frame = frames[depth];
  const place = depth === 0 || !frame ? halt.place : frame;
  const source = await halt.source(place.path);
  return {
    place,
    name: frame?.name ?? "",
    source: source?.range(place.line - LINES_AROUND, place.line + LINES_AROUND) ?? [],
    variables,
  };
}
