import assert from "node:assert/strict";
import type {
  BreakpointView,
  FrameSnapshot,
  Outcome,
  PostMortem,
  Reports,
  RequestResult,
  ThrowRecord,
} from "../../src/debugger/api.ts";
import type { Entry, Value } from "../../src/php/value.ts";
import type { Frame, Place } from "../../src/project/place.ts";

/** Builders of the data in `debugger/api.ts`, with defaults for what a test does not care about. */

/** Compares a formatter's whole text. `expected` begins with a line break, to keep its margin. */
export function reads(actual: string | readonly string[], expected: string): void {
  assert.equal(`\n${[actual].flat().join("\n")}`, expected);
}

export function value(plain: unknown, className = ""): Value {
  if (typeof plain === "string") return { kind: "string", bytes: plain, size: plain.length };
  if (plain === null || typeof plain !== "object") return { kind: "scalar", text: String(plain) };
  if ("kind" in plain) return plain as Value;
  const all = entries(plain);
  return { kind: className ? "object" : "array", className, size: all.length, entries: all };
}

export function entries(plain: object): Entry[] {
  return Object.entries(plain).map(([name, each]) => ({ name, value: value(each) }));
}

export function place(shown: string, line: number): Place {
  return { path: `/app/${shown}`, shown, line, isProject: !shown.startsWith("vendor/") };
}

export function frame(name: string, shown: string, line: number): Frame {
  return { ...place(shown, line), name };
}

/** `source` is the frame's line, with the one before it and the one after. */
export function snapshot(at: Frame, source: readonly string[], variables: object): FrameSnapshot {
  return {
    place: at,
    name: at.name,
    source: source.map((text, index) => ({ number: at.line - 1 + index, text })),
    variables: entries(variables),
  };
}

export function thrown(
  className: string,
  message: string,
  at: Place,
  rest: Partial<ThrowRecord> = {},
): ThrowRecord {
  return {
    thrown: { className, message },
    place: at,
    order: 1,
    frames: [],
    snapshots: new Map(),
    previous: [],
    endedTheScript: false,
    ...rest,
  };
}

export function postMortem(rest: Partial<PostMortem> = {}): PostMortem {
  return {
    cause: undefined,
    isGuess: false,
    wrapper: undefined,
    others: [],
    unexplained: 0,
    explorable: undefined,
    total: 0,
    isCapped: false,
    ...rest,
  };
}

export const NO_REPORTS: Reports = {
  throws: { records: [], handled: [], postMortem: postMortem() },
  warnings: [],
  timeLimit: undefined,
  recursion: undefined,
  effects: {
    isWatched: true,
    effects: [],
    limits: [],
    lateClasses: [],
    statuses: [],
    ending: undefined,
  },
  log: { lines: [], total: 0, logpoints: [] },
  steps: { recording: undefined, series: [] },
  profile: undefined,
  trace: undefined,
};

export function response(
  status: number,
  statusText: string,
  headers: Record<string, string>,
): RequestResult {
  return {
    kind: "request",
    head: { status, statusText, headers: Object.entries(headers) },
    hops: [],
    isLoop: false,
    jar: undefined,
    error: undefined,
    hasFailed: status >= 500,
  };
}

/** A command that ended well, unless `rest` or `reports` says otherwise. */
export function run(rest: Partial<Outcome> = {}, reports: Partial<Reports> = {}): Outcome {
  return {
    number: 1,
    launch: { trigger: { kind: "command", command: "php cart.php" } },
    result: { kind: "command", exit: { code: 0, signal: null }, hasFailed: false },
    hasEnded: true,
    isBackground: false,
    isWorker: false,
    servedBy: undefined,
    dismissal: undefined,
    connections: 1,
    sessions: [],
    strangers: new Map(),
    proxyGaveUp: false,
    endedDuringPause: undefined,
    harmedAt: undefined,
    reports: { ...NO_REPORTS, ...reports },
    output: {},
    misses: [],
    lost: [],
    ...rest,
  };
}

export function breakpoint(rest: Partial<BreakpointView> = {}): BreakpointView {
  return {
    id: 1,
    site: {
      kind: "line",
      place: place("src/Cart.php", 12),
      line: 12,
      text: "$sum += $price;",
      partOf: undefined,
    },
    enabled: true,
    temporary: false,
    isLasting: true,
    condition: undefined,
    hitCount: undefined,
    log: undefined,
    hits: 0,
    doubt: undefined,
    mayLackRows: false,
    ...rest,
  };
}
