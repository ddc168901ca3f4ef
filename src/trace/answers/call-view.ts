import type { Value } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { QuotedLine, TracedCall, TracedWrite } from "./calls.ts";

/** What one assignment, call or operand of a line was worth, each time that the line ran. */
export interface LineValue {
  /** Such as `$sum +=`, a function's name, or `$cart->total =`. */
  readonly label: string;
  readonly kind: "write" | "call" | "operand";
  readonly count: number;
  /** The first few and the last. A call whose result is not known has none. */
  readonly values: readonly Value[];
  /** The first call, where there is more to see in it. */
  readonly call?: number;
  /** For project code that gives no result: the properties that the first call wrote. */
  readonly writes?: readonly TracedWrite[];
  /** For a setting that was asked for: where its file declares it. */
  readonly declaredAt?: Place;
  /** Shown only where there is no source. */
  readonly args?: readonly Value[];
}

export interface ViewedLine {
  readonly number: number;
  /** Undefined when the source is not on the host. */
  readonly code: string | undefined;
  readonly values: readonly LineValue[];
  /** The call ended by this line's `return`. */
  readonly isExit: boolean;
}

export interface ExcerptLine extends ViewedLine {
  /** Stands for an `else` or a `case`, whose own line is not shown. */
  readonly branch?: string;
  readonly isSkipped: boolean;
  /** The declarations of the class constants that it names. */
  readonly constants: readonly QuotedLine[];
  /** It changes a date in place, and so for all that hold the object. */
  readonly changesGivenDate: boolean;
  /** A cache answered it, and did not call its closure. */
  readonly isCacheHit: boolean;
  /** It is a `foreach` whose variable is still a reference from the loop on that line. */
  readonly referenceLine?: number;
}

/** Some lines of a call that bears on a symptom. */
export interface Excerpt {
  readonly call: TracedCall;
  readonly parameters: readonly string[];
  /** Another call of the function, which gave the same for other arguments, as a stale memo does. */
  readonly twin?: TracedCall;
  /** The function's calls with other texts or numbers, if there are few. */
  readonly otherCalls: readonly TracedCall[];
  /** The parameters that the call left to their defaults, with the source of those. */
  readonly defaults: readonly { readonly name: string; readonly code: string }[];
  /** For a callback that got too few arguments: the line that last added it to its hook. */
  readonly addedBy?: { readonly place: Place; readonly code: string };
  readonly lines: readonly ExcerptLine[];
  /** Where its last statement starts. */
  readonly lastLine: number;
  /** Its statements, each with the lines that it needs, and how much it is worth showing. */
  readonly parts: readonly {
    readonly line: number;
    readonly lines: readonly number[];
    readonly worth: number;
    /** A finding points at it, or it is a known trap. */
    readonly isTelling: boolean;
  }[];
}

export interface CallViewAnswer {
  readonly kind: "call";
  readonly call: TracedCall;
  readonly parameters: readonly string[];
  readonly file: Omit<Place, "line"> | undefined;
  readonly lines: readonly ViewedLine[];
  /** The nearest project functions above it, each placed at the line that led here. */
  readonly callers: readonly TracedCall[];
  /** The project functions that vendor code called back in it. */
  readonly callbacks: readonly TracedCall[];
}
