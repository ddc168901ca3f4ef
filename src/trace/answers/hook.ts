import type { Value } from "../../php/value.ts";
import type { HookKind } from "../../project/dispatcher.ts";
import type { QuotedLine, TracedCall, TracedPlace, TracedWrite } from "./calls.ts";

export interface HookCallback {
  readonly call: TracedCall;
  /** For a filter: what it was given. */
  readonly given?: Value;
  /** "unknown" is for a value that the trace has only in part, and that is alike in that part. */
  readonly effect: "changed" | "same" | "unknown";
  /** The properties and globals that it wrote. */
  readonly writes: readonly TracedWrite[];
  /** How it kept the later ones from running. */
  readonly stop?:
    | "returned false"
    | "stopped propagation"
    | "did not call the next"
    | "threw"
    | "did not return";
  /** For one that returned false: what its `return` says, if only one can have run. */
  readonly returned?: QuotedLine;
}

/** One time that a hook fired, which stands for all that went the same way. */
export interface HookFiring {
  readonly kind: HookKind;
  readonly name: string;
  readonly call: TracedCall;
  readonly count: number;
  /** The first few of the others that it stands for, each with other arguments or another result. */
  readonly others: readonly TracedCall[];
  /** Its arguments or its result hold the text that the run tracked. */
  readonly holdsTracked: boolean;
  readonly callbacks: readonly HookCallback[];
  /** The callbacks that were due after the one that stopped the rest. */
  readonly skipped: readonly string[];
}

/** A callback that was added to the hook and never ran. */
export interface IdleCallback extends TracedPlace {
  readonly name: string;
  /** "overrun": the callback before it removed itself at `removedAt`, and the hook lost its place. */
  readonly reason: "removed" | "overrun" | "late" | "unfired" | "unknown";
  readonly removedAt?: TracedPlace;
  /** The name that was asked about fits several hooks, and this is its own, which never fired. */
  readonly otherHook?: string;
}

export interface IdleOnHook extends IdleCallback {
  readonly hook: string;
}

/** A call that got a hook's name or is named after it, with the functions that it called by a variable. */
export interface NamesakeCall {
  readonly call: TracedCall;
  readonly callbacks: readonly TracedCall[];
}

export interface HookAnswer {
  readonly kind: "hook";
  readonly name: string;
  readonly count: number;
  readonly firings: readonly HookFiring[];
  readonly idle: readonly IdleCallback[];
  /** A callback of a hook with nearly this name, which never fired. */
  readonly misspelt: IdleOnHook | undefined;
  /** For a name that no known dispatcher fired or was given a callback for. */
  readonly namesakes: readonly NamesakeCall[];
  /** Some known dispatcher fired some hook. */
  readonly hasKnownHooks: boolean;
  /** For a hook that never fired: similar ones that did, or else those with project callbacks. */
  readonly similar: readonly string[];
}
