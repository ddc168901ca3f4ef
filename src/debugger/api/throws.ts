import type { SourceLine } from "../../php/source/source-text.ts";
import type { Thrown } from "../../php/thrown.ts";
import type { Frame, Place } from "../../project/place.ts";
import type { FrameSnapshot } from "./stop.ts";

export const SNAPSHOTS_PER_PLACE = 10;
export const SNAPSHOTS_PER_RUN = 200;
/** Past this many throws we stop watching, and the script runs at full speed. */
export const THROWS_WATCHED = 20_000;

/** An exception in a chain of previous ones. */
export interface PreviousThrow extends Thrown {
  /** Its place, as results name it. */
  readonly at: string;
  readonly place?: Place;
  readonly detail?: string;
}

export interface AskedFunction {
  readonly name: string;
  readonly place: Place;
  readonly source: readonly SourceLine[];
}

/** Whom a framework asked before it refused access. */
export interface AccessRefusal {
  /** The ability or attribute that was asked for. */
  readonly subject?: string;
  /** Missing when the framework has nobody to ask. */
  readonly callback?: AskedFunction;
  /** The other voters that refused too. */
  readonly others?: readonly AskedFunction[];
  /** The controller or closure that the request did not reach, and the words that lead up to its name. */
  readonly action?: AskedFunction;
  readonly link?: string;
  /** The path pattern of the `access_control` rule that applied. */
  readonly rule?: string;
  /** It threw nothing, and is only the last that came before the status. */
  readonly isEarlier?: boolean;
  /** Every voter abstained. */
  readonly hasNoVote?: boolean;
  /** The callback needs a user, and was not called since there is none. */
  readonly isForGuest?: boolean;
  /** Another callback comes first, and may have answered in its place. */
  readonly mayBeOverruled?: boolean;
}

/** One exception or fatal error, followed from its throw to its catch. */
export interface ThrowRecord {
  readonly thrown: Thrown;
  readonly place: Place;
  /** Its position among the run's throws, from 1. Results name it by this number. */
  readonly order: number;
  /** The nearest project frame, when vendor code threw it, or the user's own when a published plugin did. */
  readonly projectPlace?: Place;
  /** The frames and snapshots are empty when a cap kept us from taking them. */
  readonly frames: readonly Frame[];
  /** Snapshots by their frame's depth. The first is the one to show. */
  readonly snapshots: ReadonlyMap<number, FrameSnapshot>;
  /** The last catch, if it was thrown again in between. `height` counts the frames left. */
  readonly caught?: {
    readonly frame: Frame;
    readonly height: number;
    /** What took it, if no `catch` did: a `finally` that returned, or the last exception handler. */
    readonly by?: "finally" | "handler";
  };
  /** The place that the exception itself names. For a syntax error that is the broken file. */
  readonly origin?: string;
  /** `origin` is a project line that is not on the stack, such as a template's with a syntax error. */
  readonly isMadeElsewhere?: boolean;
  /** That line's text. */
  readonly originText?: string;
  /** What its message leaves out, such as the fields that failed validation. */
  readonly detail?: string;
  /** The test that was running, if PHPUnit threw after its body, as for an expectation that was not met. */
  readonly test?: Place;
  readonly refusal?: AccessRefusal;
  /** A queue gave a job up for it. `by` is the project line that asked for that, and may never have thrown it. */
  readonly failedJob?: { readonly by: Place | undefined };
  readonly previous: readonly PreviousThrow[];
  readonly endedTheScript: boolean;
}

export interface OtherThrow {
  readonly record: ThrowRecord;
  readonly count: number;
  /** Those that `count` includes differ in their message, or in where they were caught. */
  readonly isVaried: boolean;
  /** The project threw it or caught it. */
  readonly isOwn: boolean;
}

export interface PostMortem {
  /** The throw that most likely made the run fail. */
  readonly cause: ThrowRecord | undefined;
  /** The signs that point to the cause are weak. */
  readonly isGuess: boolean;
  /** The exception that vendor code wrapped the cause in. */
  readonly wrapper: ThrowRecord | undefined;
  /** One entry for each other class and place, apart from those that are routine. */
  readonly others: readonly OtherThrow[];
  /** For a failure without a cause: how many throws stayed in vendor code of which nothing is known. */
  readonly unexplained: number;
  /** What `context` and the like show: the cause, or else the first that the project threw or caught. */
  readonly explorable: ThrowRecord | undefined;
  readonly total: number;
  readonly isCapped: boolean;
}

export interface ThrowsReport {
  readonly records: readonly ThrowRecord[];
  /** Those that became a response, an exit code or a test's result. */
  readonly handled: readonly ThrowRecord[];
  readonly postMortem: PostMortem;
}

/** A warning, notice or deprecation, with how often it occurred. */
export interface PhpWarning {
  readonly thrown: Thrown;
  readonly place: Place;
  /** The project line that first led to a place in vendor code. */
  readonly lead?: Place;
  /** `@` kept it quiet every time. Undefined until that is known. */
  readonly isSilenced?: boolean;
  readonly count: number;
}
