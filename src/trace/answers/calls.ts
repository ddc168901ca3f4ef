import type { Value } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";

/** A place, and for one in vendor code the nearest project line that led to it. */
export interface TracedPlace {
  readonly place: Place;
  readonly lead?: Place;
}

/** One call, with its values. */
export interface TracedCall extends TracedPlace {
  readonly number: number;
  /** For a script or an include, the file as results name it. */
  readonly name: string;
  readonly isFile: boolean;
  /** Where the function is defined. */
  readonly home?: Place;
  readonly args: readonly Value[];
  /** A trace has none where the caller ignores it. */
  readonly result?: Value;
  /** The result is not in the trace, but follows from the source and the call's other values. */
  readonly isResultInferred?: boolean;
  /** Its fiber was suspended before it returned. */
  readonly isSuspended?: boolean;
  /** It is the rest of such a call. */
  readonly isResumed?: boolean;
  /** It threw, or the script ended in it. */
  readonly isAborted?: boolean;
  /** It was aborted and a caller went on, which rules out `exit` and a fatal error. */
  readonly hasThrown?: boolean;
}

/** One assignment. `value` is its right side, which for `+=` is not the result. */
export interface TracedWrite extends TracedPlace {
  /** The call in whose body it stands. */
  readonly call: number;
  readonly target: string;
  readonly operator: string;
  readonly value?: Value;
}

/** Some of many like things, in order, with their number. */
export interface Repeats<T> {
  readonly count: number;
  readonly kept: readonly T[];
}

/** A point of the run: an offset in the trace, and the call in whose body it lies. */
export interface CallPoint {
  readonly call: number;
  readonly offset: number;
}

/** A `foreach` or an `extract` that may have replaced a variable, which a trace has no row for. */
export interface UntracedWrite {
  readonly place: Place;
  readonly call: number;
  readonly code: string;
  readonly variable: string;
  /** What `extract` put there. */
  readonly value: Value | undefined;
  /** A later statement reads the variable, and so may have wanted its earlier value. */
  readonly isReadLater: boolean;
  /** An earlier loop left the variable a reference, so this writes into that loop's array. */
  readonly isReference: boolean;
}

export interface QuotedLine {
  readonly place: Place;
  readonly code: string;
}
