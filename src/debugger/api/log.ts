import type { Attempt } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { BreakpointView, LogTemplate } from "./breakpoint.ts";

/** What one logpoint printed at one hit. */
export interface LogLine {
  readonly breakpointId: number;
  /** All lines of one logpoint share this object. */
  readonly template: LogTemplate;
  readonly hit: number;
  readonly place: Place;
  /** The project line that led to a place in vendor code. */
  readonly lead?: Place;
  /** One cell for each expression of the template. */
  readonly cells: readonly Attempt[];
  readonly conditionError: string | undefined;
}

export interface LogReport {
  /** The first and the last lines, in order. `total` also counts those between that were dropped. */
  readonly lines: readonly LogLine[];
  readonly total: number;
  /** Those that have printed. */
  readonly logpoints: readonly BreakpointView[];
}
