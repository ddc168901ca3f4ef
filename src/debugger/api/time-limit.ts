import type { Place } from "../../project/place.ts";

/** A script ran longer than its time limit, which Xdebug lifts while a debugger is connected. */
export interface LiftedTimeLimit {
  readonly seconds: number;
  /** The call of `set_time_limit`. Without one, the limit is that of php.ini. */
  readonly place: Place | undefined;
  /** The time since the limit was set, less the pauses. */
  readonly ranMs: number;
}
