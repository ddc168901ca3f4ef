export type ProfileKind = "time" | "calls" | "coverage";

/** A line of a file. A finished profile has all paths, also those in names, as results show them. */
export interface CallSite {
  readonly file: string;
  readonly line: number;
}

export interface FunctionCost {
  readonly name: string;
  readonly calls: number;
  readonly ownMs: number;
  /** With all that it calls. A recursive call counts once. */
  readonly totalMs: number;
  /** It is project code, or project code calls it directly. */
  readonly touchesProject: boolean;
  /** The nearest project lines above its calls, the costliest first. */
  readonly leads: readonly (CallSite & { readonly calls: number })[];
}

export interface TimeProfile {
  readonly kind: "time";
  /** Of the whole run, whatever the filter. */
  readonly totalMs: number;
  readonly functions: readonly FunctionCost[];
}

/** One call's values, as Xdebug writes them. It records no result that the caller discards. */
export interface Sample {
  readonly args: readonly string[];
  readonly result?: string;
}

/** All calls of one function from one line, below one parent. */
export interface CallNode {
  readonly name: string;
  readonly site: CallSite;
  /** The function itself is project code. */
  readonly isProject: boolean;
  readonly isFromProject: boolean;
  readonly count: number;
  /** The count includes the calls that it made to itself from the same line. */
  readonly recurses: boolean;
  readonly first: Sample;
  readonly last: Sample;
  /** Calls inside vendor code below it. */
  readonly folded: number;
  readonly children: readonly CallNode[];
}

export interface CallsProfile {
  readonly kind: "calls";
  readonly calls: number;
  /** Calls that found no room in the tree. */
  readonly dropped: number;
  readonly roots: readonly CallNode[];
}

export interface FileCoverage {
  readonly file: string;
  /** The lines that hold code, in order. */
  readonly lines: readonly { readonly line: number; readonly ran: boolean }[];
}

export interface CoverageProfile {
  readonly kind: "coverage";
  readonly files: readonly FileCoverage[];
}

export type ProfileData = TimeProfile | CallsProfile | CoverageProfile;

export type Profile = ProfileData & {
  readonly filter?: string;
  /** PHP was killed or is still running, so the end is missing. */
  readonly isPartial: boolean;
};
