import type { Frame } from "../../project/place.ts";

/** A script's stack at the moment when it was found to be very deep. */
export interface DeepStack {
  readonly depth: number;
  /** The innermost ones. */
  readonly frames: readonly Frame[];
}
