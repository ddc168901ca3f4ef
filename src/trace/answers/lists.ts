import type { Place } from "../../project/place.ts";
import type { TracedCall, TracedWrite, UntracedWrite } from "./calls.ts";

export interface ListedWrite extends TracedWrite {
  /** The function in whose body it stands. */
  readonly within: string;
  /** The variable is declared global there, or written through `$GLOBALS`. */
  readonly isGlobal: boolean;
}

export interface WritesAnswer {
  readonly kind: "writes";
  readonly name: string;
  readonly count: number;
  /** In order. Where there are too many, those near project code are kept. */
  readonly writes: readonly ListedWrite[];
  /** The assignments that threw, and so are not among them. */
  readonly refused: readonly ListedWrite[];
  /** Those that may have followed the last few of them. */
  readonly untraced: readonly UntracedWrite[];
  /** For a name that was never written: similar ones that project code did write. */
  readonly similar: readonly string[];
}

export interface ListedCall extends TracedCall {
  /** The hook or event whose dispatcher made it. */
  readonly hook?: string;
}

export interface CallsAnswer {
  readonly kind: "calls";
  readonly name: string;
  readonly count: number;
  /** In order. Where there are too many, those near project code are kept. */
  readonly calls: readonly ListedCall[];
  /** The class inherits the method, so the calls may be on objects of other classes. */
  readonly inheritedFrom?: string;
  /** How many calls were left out because their arguments lack the text that was asked for. */
  readonly filtered: number;
  /** For a function that was loaded and never called. */
  readonly definedAt?: Place;
  /** PHP may compile calls of it to opcodes, which leave no row. */
  readonly mayBeUntraced: boolean;
  /** A trace has a call for each time that a generator goes on. */
  readonly isGenerator: boolean;
  readonly similar: readonly string[];
}
