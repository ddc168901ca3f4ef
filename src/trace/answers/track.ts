import type { Bytes } from "../../bytes.ts";
import type { Entry, Value } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type {
  CallPoint,
  QuotedLine,
  TracedCall,
  TracedPlace,
  TracedWrite,
  UntracedWrite,
} from "./calls.ts";
import type { HookFiring, IdleOnHook } from "./hook.ts";
import type { SilentFailure } from "./failures.ts";
import type { KeyReaders, OverriddenTemplate, PipelineOrder } from "./source-lines.ts";

/** What a run took in or gave out, such as "the URL" or "the body". */
export interface RunText {
  readonly name: string;
  readonly bytes: Bytes;
}

/** A call that crosses the edge of the process. */
export interface Crossing {
  readonly channel:
    | "database"
    | "file"
    | "network"
    | "cache"
    | "mail"
    | "header"
    | "log"
    | "system";
  readonly call: TracedCall;
  /** The file that it names, as results name it. */
  readonly file?: string;
  /** The latest query before the call, with the values that were bound to it. */
  readonly query?: TracedQuery;
}

export interface TracedQuery {
  readonly sql: Value;
  readonly bound: readonly Value[];
  /** For each bound value, its `:name` or its position. */
  readonly placeholders: readonly (string | number)[];
  /** Variables were bound, and the query got what they held as it ran. */
  readonly areValuesEarly: boolean;
  /** Other queries were open too, and the trace does not say which one a row is of. */
  readonly isGuess: boolean;
  /** It threw, or gave `false`. */
  readonly hasFailed: boolean;
  /** What is masked in the two. Never shown. */
  readonly secrets: readonly string[];
}

/** A statement's source, with what its parts were worth. */
export interface StatementValues {
  readonly line: number;
  readonly code: string;
  readonly operands: readonly {
    readonly code: string;
    readonly value: Value;
    /** For a call: the name of its function. */
    readonly callee?: string;
    /** The statement then assigns to it. */
    readonly isReplaced?: boolean;
  }[];
  /** The vendor function in it that was given a closure, and gave its result without calling that. */
  readonly skippedCallbackOf?: string;
}

/** The test `code` turned `count` of a loop's items away. `call` is its first such call. */
export interface SkippedTurns {
  readonly code: string;
  readonly count: number;
  readonly total: number;
  readonly call: TracedCall;
}

/** Something that PHP does at a statement, and that its text does not show. */
export type Pitfall =
  /** It writes into the variable of a loop or a closure that has no `&`. */
  | { readonly kind: "copy"; readonly of: "loop" | "closure"; readonly mayBeObject?: boolean }
  /** It is a loop that writes through the reference which an earlier one left. */
  | { readonly kind: "reference"; readonly line: number }
  | { readonly kind: "fallThrough"; readonly from: string }
  | { readonly kind: "finallyReturn" }
  /** It looked `key` up in a table, or merged it into one, that has this other spelling of it too, from the line at `place`. */
  | { readonly kind: "twinKey"; readonly key: Bytes; readonly twin: Entry; readonly place?: Place }
  /** Its `...` gave new numbers to these integer keys, or else these are the new ones. */
  | { readonly kind: "renumbered"; readonly keys: readonly string[]; readonly areNew?: boolean }
  /** It is a loop that was to add to this variable, and never did. */
  | { readonly kind: "idleLoop"; readonly variable: string; readonly skipped?: SkippedTurns }
  /** It writes to an object of a class that the clone `code` holds, and has not copied. */
  | {
    readonly kind: "shallowClone";
    readonly code: string;
    readonly place: Place;
    readonly className: string;
  };

export type OriginEvent =
  | {
    readonly kind: "statement";
    readonly statement: StatementValues;
    /** The condition under which a constant was chosen, or a record added. */
    readonly guard?: StatementValues & { readonly isElse: boolean };
    /** For an assignment that ran several times: its right sides. */
    readonly rightSides?: readonly Value[];
    readonly skipped?: SkippedTurns;
    /** The run among them, from 1, whose operands `statement` has. */
    readonly turn?: number;
    readonly pitfall?: Pitfall;
    /** It changed a value with an operator such as `+=`, so each of its runs counts. */
    readonly isUpdate?: boolean;
    /** What a template was given under the name that this sets. */
    readonly replaced?: Value;
    /** It only passed the value on. */
    readonly isCopy: boolean;
  }
  | { readonly kind: "call"; readonly call: TracedCall }
  | {
    readonly kind: "read";
    readonly crossing: Crossing;
    readonly key?: Bytes;
    readonly value?: Value;
    /** The query found so many rows, and the value is their list, their count or null. */
    readonly rows?: number;
  }
  | { readonly kind: "input"; readonly name: string; readonly key?: Bytes; readonly value: Value }
  /** The source holds the value, as a literal, a default or HTML. */
  | {
    readonly kind: "literal";
    readonly code: string;
    readonly condition?: string;
    readonly isInElse?: boolean;
    /** It is a parameter's default, and this line's call gave no argument for it. */
    readonly leftOutAt?: QuotedLine;
    /** The function or the block around it, as `total()` or `block body`, if the trace has no call of that. */
    readonly uncalled?: string;
  }
  | { readonly kind: "end"; readonly name: string }
  /** The trace shows nothing earlier that it was made from. */
  | { readonly kind: "first"; readonly code: string };

/** One step back towards where a value came from. */
export interface OriginStep extends TracedPlace {
  /** The call in whose body it happened, or 0. */
  readonly call: number;
  readonly event: OriginEvent;
  /** It was linked by a name or a common value alone, and may be about another object. */
  readonly isGuess: boolean;
  readonly from: readonly OriginStep[];
  /** Where project code made those of its operands for whose steps there was no room. */
  readonly unfollowed?: readonly CallPoint[];
}

export function stepsIn(steps: readonly OriginStep[]): OriginStep[] {
  return steps.flatMap((step) => [step, ...stepsIn(step.from)]);
}

/** A place at which the value that held the text became another. */
export interface Alteration extends TracedPlace {
  readonly call: number;
  /** Its point in the trace. */
  readonly offset: number;
  /** The function that took the one and gave the other, unless an assignment did it. */
  readonly name?: string;
  readonly code?: string;
  /** That function is vendor code, and the place is the project line that led to it. */
  readonly isInVendor?: boolean;
  /** That function is a library's, and this project line added it to the hook that called it. */
  readonly addedBy?: { readonly place: Place; readonly code: string };
  /** The model's list by which that function drops fields. */
  readonly list?: string;
  /** The key under which an array held it. */
  readonly key?: Bytes;
  /** The text was the key itself, and `after` is the entry's new one. */
  readonly isKey?: boolean;
  readonly before: Value;
  /** Undefined when the entry was dropped. */
  readonly after?: Value;
  readonly count: number;
  /** The write is to a property or key of the same name, which may be another object's. */
  readonly isGuess?: boolean;
}

/** How a text may have been lost with no trace of that in any value. */
export type SilentLoss =
  | { readonly kind: "overwrite"; readonly overwrite: UntracedWrite }
  /** The assignment that was to keep it threw. */
  | { readonly kind: "refused"; readonly write: TracedWrite }
  /** It was written into a loop's copy of an item, or an `unset` may have taken its field. */
  | { readonly kind: "copy" | "unset"; readonly place: Place; readonly code: string }
  /** A method that gives an object's fields for sending left it out. */
  | { readonly kind: "unlisted"; readonly call: TracedCall }
  /** A call that emptied an output buffer. */
  | { readonly kind: "discard"; readonly call: TracedCall }
  /** A template echoed it, and the last output buffer that held it began at this line. */
  | { readonly kind: "captured"; readonly place: Place; readonly code: string }
  /** It was put into `$_SESSION` while no session was open. */
  | { readonly kind: "session"; readonly write: TracedWrite; readonly closedBy?: TracedCall };

export type Sighting =
  | { readonly kind: "argument" | "result"; readonly call: TracedCall; readonly value: Value }
  | { readonly kind: "write"; readonly write: TracedWrite; readonly value: Value };

/** A test that may have left out the record that held the text. */
export type Selection =
  /** A project function that said yes to some records and no to others, in its call on this one. */
  | { readonly kind: "test"; readonly call: TracedCall }
  /** A `continue` or `break` under a condition, or a loop's `if` that tests these `fields` of it. */
  | {
    readonly kind: "skip";
    readonly place: Place;
    readonly code: string;
    readonly fields: readonly Entry[];
    readonly call: number;
  };

/** A project function that was given the text. */
export interface Receiver {
  readonly call: TracedCall;
  /** The vendor call that ran it as a callback `given` times, and gave back `kept` entries. */
  readonly thinning?: {
    readonly by: TracedCall;
    readonly code: string;
    readonly given: number;
    readonly kept: number;
  };
}

/** A vendor call that was given the text, and sent a query that stores something else. */
export interface StoringCall {
  readonly place: Place;
  readonly code: string;
  readonly call: number;
  /** The field under which it was given. */
  readonly key: Bytes | undefined;
  readonly crossing: Crossing;
}

export interface TextWay {
  readonly kind: "track";
  readonly text: string;
  /** What was asked for. It differs from `text` if only the output's spelling of it was found. */
  readonly given: string;
  /** The rows of the trace that hold it. */
  readonly sightings: number;
  /** It is so common that only some sightings were examined. */
  readonly isCommon: boolean;
  /** Every output of the run, with how often it holds the text. */
  readonly outputs: readonly {
    readonly name: string;
    readonly count: number;
    /** Digits and commas around it, which may be one number or several. */
    readonly within?: string;
    /** A longer word of which it is a part. */
    readonly inWord?: string;
    /** Its spelling in other letter case, where the output has only that. */
    readonly inOtherCase?: string;
  }[];
  /** The inputs that hold it. */
  readonly inputs: readonly string[];
  /** No value holds all of it, so the origins are those of its parts. */
  readonly isEchoedInParts: boolean;
  readonly origins: readonly OriginStep[];
  readonly order?: PipelineOrder;
  /** Project code changed what stands around it. */
  readonly changes: readonly Alteration[];
  readonly losses: readonly Alteration[];
  /** It took the place of another value. */
  readonly displaced: readonly Alteration[];
  readonly silentLoss?: SilentLoss;
  /** Project functions that computed another number from it. */
  readonly computations: readonly Alteration[];
  /** It came in with the request, and none of the run's queries was given it. */
  readonly isUnsaved: boolean;
  readonly exits: readonly (Crossing & { readonly count: number })[];
  readonly sink?: StoringCall;
  /** For a text that left by no way that matters. */
  readonly receivers: readonly Receiver[];
  /** Where it was last seen, unless `receivers` tell that better. */
  readonly last?: Sighting;
  readonly keyReaders?: KeyReaders;
  readonly overridden?: OverriddenTemplate;
  readonly selections: readonly Selection[];
  /** For a text that was never seen. */
  readonly nearest: readonly Sighting[];
  /** Where each of the last few project functions that had it did so. */
  readonly holders: readonly CallPoint[];
}

export interface TrackAnswer extends TextWay {
  /** The text is nowhere, and some of the run's queries could have fetched it. */
  readonly hasLikelyMisses: boolean;
  readonly stoppedEvents: readonly HookFiring[];
  /** The callback that has the text in its source, if that never ran. */
  readonly idleHolder?: IdleOnHook;
  /** Those that may bear on the text. */
  readonly failures: readonly SilentFailure[];
}
