import type { Place } from "../../project/place.ts";

export type BreakpointTarget =
  | { readonly kind: "line"; readonly file: string; readonly line: number }
  | { readonly kind: "match"; readonly file: string; readonly text: string }
  | { readonly kind: "function"; readonly name: string; readonly onReturn: boolean }
  /** Without a class: what project code throws, and fatal errors. */
  | { readonly kind: "exception"; readonly className?: string };

export interface HitCount {
  readonly operator: "" | ">=" | "%";
  readonly count: number;
}

/** Text with expressions in braces. There is one more of `texts` than of `expressions`. */
export interface LogTemplate {
  readonly source: string;
  readonly texts: readonly string[];
  readonly expressions: readonly string[];
}

/** A new breakpoint, with its hit count and log message as the user wrote them. */
export interface BreakpointRequest {
  readonly target: BreakpointTarget;
  readonly condition?: string;
  readonly hitCount?: string;
  readonly temporary?: boolean;
  readonly log?: string;
}

/** An empty `condition` or `hitCount` removes it. */
export interface BreakpointUpdate {
  readonly enabled?: boolean;
  readonly condition?: string;
  readonly hitCount?: string;
}

export type SiteView =
  /** `place` is the line that was asked for; `line` and `text` are the statement that it stands on. */
  | {
    readonly kind: "line";
    readonly place: Place;
    readonly line: number;
    readonly text: string;
    /** Where the statement begins, if the asked line is a part of it that PHP may leave out. */
    readonly partOf: number | undefined;
    /** The asked line belongs to the statement, on whichever of its lines PHP reports that. */
    readonly isOnStatement: boolean;
  }
  | {
    readonly kind: "function";
    readonly name: string;
    readonly onReturn: boolean;
    /** Why no declaration was found, so that the name is used as it was spelled. */
    readonly problem: string | undefined;
  }
  | { readonly kind: "exception"; readonly className?: string }
  /** An edit removed the target. */
  | { readonly kind: "lost"; readonly name: string; readonly reason: string };

/** Why a count of hits may be wrong, where neither the source nor the engine could tell. */
export type HitDoubt =
  /** The line is a loop's whole body, and a turn over an equal item looked like the rest of a pass. */
  | "equalItems"
  /** PHP also halts on the last line of a `for (;;)` as the loop turns. */
  | "endlessLoop"
  /** The line is a loop's whole body, and its way out of the loop looks like one more turn. */
  | "lastTurn"
  /** The line is a loop's whole body, and assigns the variable that tells the turns apart. */
  | "sharedVariable"
  | "forHead"
  /** A closure on the line halts there too, each time that it is called. */
  | "closure";

export interface BreakpointView {
  readonly id: number;
  readonly site: SiteView;
  readonly enabled: boolean;
  readonly temporary: boolean;
  /** False for one that a launch brought for its own run. */
  readonly isLasting: boolean;
  readonly condition: string | undefined;
  readonly hitCount: HitCount | undefined;
  readonly log: LogTemplate | undefined;
  /** Its hits in the current or last run. */
  readonly hits: number;
  readonly doubt: HitDoubt | undefined;
  /** It printed so fast that PHP sent its rows in batches, and the last batch has not come. */
  readonly mayLackRows: boolean;
}

/** Why a breakpoint never paused or logged. */
export type MissCause =
  | { readonly kind: "lost" | "unknownFunction" | "conditionError"; readonly detail: string }
  | { readonly kind: "neverTrue"; readonly warning: string | undefined }
  /** A worker has the breakpoint too, and may yet reach it. */
  | { readonly kind: "leftToWorker"; readonly run: number }
  | { readonly kind: "tooFewHits"; readonly hits: number }
  | { readonly kind: "closureNotCalled"; readonly statementLine: number }
  | { readonly kind: "wrongMapping"; readonly script: string; readonly dockerRoot: string }
  | {
    readonly kind:
      | "inlineCode"
      | "loopHead"
      | "notReached"
      | "notLoaded"
      | "otherTemplate"
      | "notCalled"
      | "notThrown"
      | "outdatedTemplate"
      | "unmappedLine"
      | "oldEngine";
  };

export interface Miss {
  readonly breakpoint: BreakpointView;
  readonly cause: MissCause;
}
