export type HookKind = "filter" | "action" | "event" | "middleware";

/** A function, and the positions of its arguments that matter. */
export interface HookRegistrar {
  readonly function: RegExp;
  readonly callbackAt: number;
  readonly priority?: {
    readonly at: number;
    readonly usual: number;
    readonly isHighestFirst?: boolean;
  };
}

/**
 * How a framework calls the callbacks of a hook, as a trace shows it. The patterns are tried on a
 * function's name, such as `Ns\Class::method`, and a closure's is `{closure} FILE`.
 */
export interface HookDispatcher {
  readonly kind: HookKind;
  /** The functions that fire a hook. */
  readonly fires: RegExp;
  /** The arguments that may name the hook, as a string or by their class. The first there is wins. */
  readonly nameAt: readonly number[];
  /** The functions between the one that fires and a callback. */
  readonly relays: RegExp;
  /** What the relays call for their own ends. */
  readonly helpers: RegExp;
  /** Only a call that is given the event object first is a callback. */
  readonly passesEvent?: boolean;
  /** A callback that returns `false` keeps the later ones from running. */
  readonly stopsOnFalse?: boolean;
  /** A callback gets only as many arguments as it was added for. */
  readonly countsArguments?: boolean;
  /** A listener is added by its class, so two calls of it are not those of two objects. */
  readonly addsByClass?: boolean;
  /** The events whose listeners are meant to stop them. */
  readonly stoppedByRoutine?: readonly string[];
  /** These fire once in every run, so a callback that is added later is a slip. */
  readonly startUpHooks?: readonly string[];
  /** These take the hook's name first. */
  readonly adds?: HookRegistrar;
  readonly removes?: HookRegistrar;
  /** The functions by which a project's source adds a callback. */
  readonly addersInSource?: readonly string[];
  /** For middleware: the function that is given the list of them, just before they run. */
  readonly lists?: RegExp;
}
