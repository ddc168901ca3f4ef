/** How a framework's run divides into start-up and work. Functions are named as for a `HookDispatcher`. */
export interface StagePatterns {
  /** The framework's functions that call a controller, a route's closure or a command. */
  readonly startsWork: RegExp;
  /** The project's functions that are work by their names. */
  readonly isWork: RegExp;
  /** The framework's functions below which settings, providers and routes are loaded. */
  readonly loads: RegExp;
}
