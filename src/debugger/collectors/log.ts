import type { Attempt } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { Breakpoint } from "../breakpoints/breakpoint.ts";

export interface LogLine {
  readonly breakpoint: Breakpoint;
  readonly hit: number;
  readonly place: Place;
  /** One for each expression of the logpoint. */
  readonly cells: readonly Attempt[];
  readonly conditionError: string | undefined;
}

/** Past twice this many lines, the first and the last this many are kept. */
const LOG_LINES_KEPT = 5000;

/** The logpoints' lines of one run, in order. */
export class LogBook {
  total = 0;
  /** How many of them the stop reports have told of. */
  told = 0;
  readonly #first: LogLine[] = [];
  readonly #ring: LogLine[] = [];

  add(line: LogLine): void {
    const index = this.total++;
    if (index < LOG_LINES_KEPT) this.#first.push(line);
    else this.#ring[index % LOG_LINES_KEPT] = line;
  }

  lines(): LogLine[] {
    const oldest = this.total > 2 * LOG_LINES_KEPT ? this.total % LOG_LINES_KEPT : 0;
    return [...this.#first, ...this.#ring.slice(oldest), ...this.#ring.slice(0, oldest)];
  }
}
