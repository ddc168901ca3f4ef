import type { Bytes } from "../../bytes.ts";
import type { SqlPitfall } from "../../php/sql-pitfalls.ts";
import type { Entry, Value } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { QuotedLine, TracedCall } from "./calls.ts";
import type { IdleCallback, IdleOnHook } from "./hook.ts";

/** A call from project code that went wrong, and raised nothing. */
export interface SilentFailure {
  readonly call: TracedCall;
  readonly count: number;
  /** The later calls from its line were given other things. */
  readonly hasOtherArguments?: boolean;
  /** Something was not stored or sent, which matters wherever it happened. */
  readonly isGrave: boolean;
  /** Nothing ties it to the tracked text, so its code is not shown. A story with a controller leaves it out. */
  readonly isAside?: boolean;
  /** It was given the tracked text, or lies in a file or a call on the text's way. */
  readonly isNear?: boolean;
  /** It lies on the text's way and is seldom meant, so that guesses at other code can go. */
  readonly isDecisive?: boolean;
  /** It was given the tracked text. */
  readonly hadText?: boolean;
  readonly fault: SilentFault;
  /** The other project lines that it comes from. */
  readonly lines?: readonly QuotedLine[];
}

export type CacheFault =
  /** The call gave a cache a closure that uses these variables, and a key that holds nothing of them. */
  | {
    readonly kind: "incompleteKey";
    readonly key: Bytes;
    readonly variables: readonly Entry[];
  }
  /** The call gave a cache a key that has these two numbers with nothing between them. */
  | { readonly kind: "joinedKey"; readonly key: Bytes; readonly variables: readonly Entry[] }
  /** The call sent no query and gave what the call `first` had, whose query used `before` for `name`. */
  | {
    readonly kind: "reusedResult";
    readonly first: number;
    readonly name: string;
    readonly before: Value;
    readonly now: Value;
    readonly place: Place;
  }
  /** The call asked a cache by the key that an earlier one had for another record, which its closure takes. */
  | {
    readonly kind: "sharedKey";
    readonly key: Bytes;
    readonly variable: Entry;
    readonly earlier: Value;
  };

export type SilentFault =
  | CacheFault
  /** `error` is the error object that the call made, for a result that its caller ignored. */
  | { readonly kind: "result"; readonly error: TracedCall | undefined }
  /** `array_filter` had no callback, and dropped this zero. */
  | { readonly kind: "droppedZero"; readonly key: Bytes; readonly value: Value }
  /** The call did not find `sought` in a list that has it with another type. */
  | {
    readonly kind: "otherType";
    readonly sought: Value;
    readonly twin: Value;
    /** `sought` is a day, and `twin` its timestamp. */
    readonly isTimestamp: boolean;
  }
  /** The call cast this float to an integer at `place`, and so got one less than was meant. */
  | { readonly kind: "cutFloat"; readonly exact: number; readonly place: Place }
  /** The call was given a proxy of this class, whose name `code` asks for at `place`. */
  | {
    readonly kind: "proxyClass";
    readonly code: string;
    readonly className: string;
    readonly place: Place;
  }
  /** The call narrowed the query that `askedAt` made, and had not called `mainTest`. */
  | { readonly kind: "addedCondition"; readonly askedAt: Place; readonly mainTest: string }
  /** The call set a query's list of conditions, and its caller had not read the one of `setAt`. */
  | { readonly kind: "replacedCondition"; readonly setAt: Place }
  /** The call's callback compares loosely in `code`, and so dropped this entry. */
  | {
    readonly kind: "looseFilter";
    readonly key: Bytes;
    readonly value: Value;
    readonly code: string;
  }
  /** The call was given a table with these keys, which the spread at `place` numbered anew. */
  | { readonly kind: "spreadKeys"; readonly keys: readonly string[]; readonly place: Place }
  /** The call took two texts for equal, as they read as one number. */
  | { readonly kind: "looseMatch"; readonly sought: Value; readonly twin: Value }
  /** The call gave "0", in whose place `?:` took this code. */
  | { readonly kind: "replacedZero"; readonly fallback: string }
  /** The call handed a new entity to the ORM, after the last flush had begun. */
  | { readonly kind: "unsavedEntity"; readonly className: string; readonly isInFlush: boolean }
  /** The call validated an object, and not the one in its field. */
  | {
    readonly kind: "unvalidatedPart";
    readonly className: string;
    readonly field: string;
    readonly partClass: string;
  }
  /** The call hashed an object's JSON, which lacks this property. */
  | {
    readonly kind: "unhashedProperty";
    readonly className: string;
    readonly property: Bytes;
    readonly value: Value;
  }
  /** The call validated these groups, which lack the constraints of these classes. */
  | {
    readonly kind: "uncheckedConstraints";
    readonly groups: readonly Bytes[];
    readonly constraints: readonly string[];
  }
  /** The call fired a hook, whose callback `holder` would have added if it had run. */
  | { readonly kind: "unheardHook"; readonly hook: string; readonly holder: IdleOnHook }
  /** The call fired `hook`. `other` has a callback, and never fired. */
  | {
    readonly kind: "misnamedHook";
    readonly hook: string;
    /** `hook` has callbacks of its own. */
    readonly isHeard: boolean;
    /** Only their last words differ, as those of two events of one thing do. */
    readonly isOfFamily: boolean;
    readonly other: string;
    readonly callback: string;
  }
  /** The call loaded entities without a field, which other code read at `readAt`. */
  | {
    readonly kind: "partialEntity";
    readonly className: string;
    readonly field: string;
    readonly readAt: Place;
  }
  /** The call added a callback to a hook that had fired, or that was running and had `passed` its priority. */
  | {
    readonly kind: "lateCallback";
    readonly hook: string;
    readonly callback: string;
    readonly passed: number | undefined;
  }
  /** The call found its text at position 0, which a test takes for false. */
  | { readonly kind: "zeroPosition" }
  /** The call is a filter's callback at `place`, which gave nothing back. */
  | { readonly kind: "emptiedFilter"; readonly hook: string; readonly place: Place }
  /** The call is a loop, whose callback gave `false` in this turn, from 1. */
  | { readonly kind: "stoppedLoop"; readonly turn: number }
  /** The call left a list with these keys, which JSON then had as an object's. */
  | { readonly kind: "listAsObject"; readonly keys: readonly string[] }
  /** The call made a query with no size, and got all the rows that the usual one allows. */
  | { readonly kind: "unaskedLimit"; readonly size: number }
  /** The call's query has a limit, which counts the rows of the join that fills this field. */
  | { readonly kind: "limitedJoin"; readonly className: string; readonly field: string }
  /** The call fetched a row, and got the entity that an earlier query had loaded. */
  | {
    readonly kind: "staleEntity";
    readonly className: string;
    readonly field: string;
    readonly kept: Value;
    readonly fetched: Value;
  }
  | { readonly kind: "query"; readonly pitfall: SqlPitfall }
  /** The call is a framework's own check, which said no. */
  | { readonly kind: "veto"; readonly meaning: string }
  /** The call gave back the key that it was to translate. */
  | { readonly kind: "untranslated" }
  /** The call found its text only in another locale than the `wanted` one. */
  | { readonly kind: "fallbackLocale"; readonly wanted: string; readonly used: string }
  /** The call asked for a setting that is not there. `similar` is the whole key of one that is. */
  | { readonly kind: "missingSetting"; readonly similar: string | undefined }
  /** `iterator_to_array` kept the keys of a generator that delegates. */
  | { readonly kind: "restartedKeys" }
  /** The call put `given` items under keys of which only `kept` differ. */
  | { readonly kind: "repeatedKeys"; readonly given: number; readonly kept: number }
  /** A loop of the call put `later` where `earlier` stood, in its assignment to `target` at `place`. */
  | {
    readonly kind: "overwrittenKey";
    readonly target: string;
    readonly earlier: Value;
    readonly later: Value;
    readonly place: Place;
  }
  /** The call is a template, whose loop at `place` left another value in a framework's global. */
  | { readonly kind: "overwrittenGlobal"; readonly variable: string; readonly place: Place }
  /** The call is a listener's second for one event. */
  | { readonly kind: "doubled" }
  /** The call was to remove a callback, which stays since it was added with this other priority. */
  | { readonly kind: "missedRemoval"; readonly priority: number; readonly addedAt: Place }
  /** The call is a setter of this class, and no later flush compared an entity of it. */
  | { readonly kind: "uncomparedEntity"; readonly className: string }
  /** The call made models of a `select *` over a join with this table. */
  | { readonly kind: "joinedId"; readonly table: string }
  /** The call filled an entity's collection from a join with a condition, and other code read it at `readAt`. */
  | {
    readonly kind: "partialCollection";
    readonly className: string;
    readonly field: string;
    readonly readAt: Place;
  }
  /** The call wrote to rows without their models, whose `listeners` therefore did not run. */
  | { readonly kind: "bulkWrite"; readonly listeners: readonly string[] }
  /** The call added a route that fits the URL, and that was not tried. */
  | { readonly kind: "untriedRoute"; readonly route: Bytes }
  /** The call is a callback that was added at `place` for too few of its hook's arguments. */
  | { readonly kind: "withheldArgument"; readonly parameter: string; readonly place: Place }
  /** Below the call, a library put `given` records under `kept` keys, of which `key` is a repeated one. */
  | {
    readonly kind: "keyedList";
    readonly key: Bytes;
    readonly given: number;
    readonly kept: number;
    readonly reason: string;
  }
  /** The call set an option of the query that `askedAt` made, which had `wanted` for it. */
  | { readonly kind: "overriddenOption"; readonly wanted: Value; readonly askedAt: Place }
  /** The call made a query whose `option` was an empty list, which narrows nothing. */
  | { readonly kind: "emptyIdList"; readonly option: string }
  /** The call stored a field by a format that drops a part of its value. */
  | {
    readonly kind: "cutField";
    readonly field: Bytes;
    readonly value: Value;
    readonly format: Bytes;
  }
  /** The call took the backslash out of this part of a text that it was given. */
  | { readonly kind: "unslashed"; readonly part: Bytes }
  /** The call changed by reference a variable of which the closure that made it has only a copy. */
  | { readonly kind: "copiedReference"; readonly variable: string }
  /** The call parsed a day, and gave it the clock's time. */
  | { readonly kind: "timeOfDay" }
  /** A sort's callback gave this fraction, which PHP cuts to 0. */
  | { readonly kind: "cutOrder"; readonly order: string }
  /** The call does nothing but give a result, and its caller ignored that. */
  | { readonly kind: "unusedResult" }
  /** The call read a field, by its first argument, that the query of the call `loadedBy` left out. */
  | { readonly kind: "missingField"; readonly loadedBy: TracedCall | undefined }
  /** The call changed a date that other code uses too. `date` is the code that names it. */
  | {
    readonly kind: "changedDate";
    readonly date: string;
    /** It is this field of an entity, in which the ORM then found no change. */
    readonly unsavedField?: string;
  }
  /** The call switched some global state, and its caller ended without putting it back, as its `line` would have. */
  | { readonly kind: "unrestored"; readonly restorer: string; readonly line?: number }
  /** The call dispatched an event, which these listeners of its parent class did not get. */
  | {
    readonly kind: "parentListeners";
    readonly event: string;
    readonly parent: string;
    readonly listeners: readonly string[];
  }
  /** The call gave what the call `filledBy` had put in a static variable of a method that `heirs` inherit. */
  | {
    readonly kind: "sharedStatic";
    readonly filledBy: number;
    readonly heirs: readonly string[];
    readonly variable: string;
    readonly place: Place;
  }
  /** The call removed the callback that was running, and so the hook passed `skipped` by. */
  | { readonly kind: "overrun"; readonly hook: string; readonly skipped: readonly IdleCallback[] }
  /** The call merged arrays, and the one under `key` lacks these keys that the first had there. */
  | { readonly kind: "shallowMerge"; readonly key: Bytes; readonly lost: readonly Bytes[] }
  /** The call merged arrays, and these integer keys of them are gone. */
  | { readonly kind: "renumbered"; readonly keys: readonly string[] };

/** The lines that a failure is about: its call's, and any other that it names. */
export function placesOf({ call, fault }: SilentFailure): Place[] {
  return [
    call.place,
    ..."place" in fault ? [fault.place] : [],
    ..."askedAt" in fault ? [fault.askedAt] : [],
  ];
}

/** Most events of a family have no callback, so one is news only as the end of a text's way. */
export function needsText(fault: SilentFault): boolean {
  return fault.kind === "misnamedHook" && fault.isOfFamily;
}
