/** Where a function is declared. `file` is the container's path. */
export interface Definition {
  readonly file: string;
  readonly line: number;
  readonly endLine: number;
}

/** The point of a trace at which something was thrown. */
export interface ThrowMark {
  /** How much of the trace had been written by then. */
  readonly offset: number;
  readonly line: number;
  /** The property that an error of PHP itself names, as when it refuses an assignment. */
  readonly property: string;
}

/** The trace of one script, on the host. */
export interface TraceFile {
  /** A plain file that only its owner can read. */
  readonly path: string;
  /** The container's path of the application's entry script. */
  readonly script: string;
  /** The container's paths of xdbg's own PHP files, whose rows are not the application's. */
  readonly ownFiles: readonly string[];
  /** By `ns\fn` and `Ns\Class::method`. It may be empty if PHP died. */
  readonly definitions: ReadonlyMap<string, Definition>;
  /** Each class's parent. */
  readonly parents: ReadonlyMap<string, string>;
  readonly throwMarks: readonly ThrowMark[];
  readonly ending: "complete" | "capped" | "unfinished";
}
