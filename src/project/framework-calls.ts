import type { HookDispatcher } from "./dispatcher.ts";
import type { StagePatterns } from "./stages.ts";

/** What the frameworks' calls mean, for whoever reads a trace. */
export interface FrameworkCalls {
  readonly dispatchers: readonly HookDispatcher[];
  readonly stages: readonly StagePatterns[];
  readonly lastLookups: readonly string[];
  readonly settingReaders: readonly string[];
  readonly switches: readonly StateSwitch[];
}

/** Functions that change some global state for a while, and those that put it back, the usual one first. */
export interface StateSwitch {
  readonly switchers: readonly string[];
  readonly restorers: readonly string[];
  /** The functions that go by that state, unless nearly all do. */
  readonly readers?: RegExp;
  /** A switcher that is called on this variable gives the usual state, which needs no restoring. */
  readonly mainReceiver?: string;
  /** Code often means to leave it switched, so only a function that names a restorer counts. */
  readonly mayStay?: boolean;
}
