import { sleep } from "../deadline.ts";
import { DiskStack } from "./disk-stack.ts";
import { readLines } from "./lines.ts";

export interface ProfiledFunction {
  readonly id: number;
  readonly name: string;
  /** `php:internal` for a built-in function. */
  readonly file: string;
}

/** One finished call. */
export interface ProfiledCall {
  readonly routine: ProfiledFunction;
  readonly ownMs: number;
  readonly totalMs: number;
  /** The line in the caller. */
  readonly line: number;
}

export interface CallVisitor {
  enter(call: ProfiledCall): void;
  leave(): void;
}

const MAX_LINE_BYTES = 4096;
const TICKS_PER_MS = 100_000;
const CALLS_PER_TURN = 50_000;

/**
 * Replays the calls of a profiler's file, each before its callees, and says whether the file was
 * finished. Xdebug writes a call when it ends, so they are stacked up and then taken backwards.
 */
export async function replayCachegrind(
  stream: ReadableStream<Uint8Array>,
  visitor: CallVisitor,
  signal?: AbortSignal,
): Promise<boolean> {
  using records = new DiskStack();
  const parser = new Parser(records);
  await readLines(stream, MAX_LINE_BYTES, (line) => parser.take(line));
  parser.endRecord();

  /** For each open call, the callees that have yet to come, as pairs of line and routine. */
  using awaited = new DiskStack();
  using reversed = new DiskStack();
  const remaining: number[] = [];
  for (let count = 1; count <= parser.records; count++) {
    if (count % CALLS_PER_TURN === 0) await sleep(0);
    if (signal?.aborted) return false;
    const [id, own, total, callees] = [records.pop(), records.pop(), records.pop(), records.pop()];
    let line = 0;
    const due = remaining.pop();
    if (due !== undefined) {
      // Fibers and forks interleave their calls, so the next one need not be the one awaited.
      const awaitedId = awaited.pop();
      if (awaitedId === id) line = awaited.pop();
      else awaited.push(awaitedId);
      remaining.push(awaitedId === id ? due - 1 : due);
    }
    const routine = parser.routines[id] ?? { id, name: "", file: "" };
    visitor.enter({ routine, line, ownMs: own / TICKS_PER_MS, totalMs: total / TICKS_PER_MS });
    for (let moved = 0; moved < 2 * callees; moved++) reversed.push(records.pop());
    while (!reversed.isEmpty) awaited.push(reversed.pop());
    remaining.push(callees);
    for (; remaining.at(-1) === 0; remaining.pop()) visitor.leave();
  }
  remaining.forEach(() => visitor.leave());
  return parser.isFinished;
}

/** Stacks each record as its callees' lines and ids, their number, total and own time, and its id. */
class Parser {
  readonly routines: ProfiledFunction[] = [];
  /** How many belong to the last run: `xdebug.profiler_append` puts several into one file. */
  records = 0;
  isFinished = false;
  readonly #stack: DiskStack;
  readonly #files = new Map<string, string>();
  readonly #names = new Map<string, string>();
  readonly #ids = new Map<string, number>();
  #file = "";
  #callee: number | undefined;
  #record?: { id: number; own: number; total: number; callees: number };

  constructor(stack: DiskStack) {
    this.#stack = stack;
  }

  take(line: string): void {
    if (line.startsWith("fl=") || line.startsWith("cfl=")) {
      this.#file = define(this.#files, line);
    } else if (line.startsWith("fn=")) {
      this.endRecord();
      this.#record = { id: this.#routine(line), own: 0, total: 0, callees: 0 };
    } else if (line.startsWith("cfn=")) {
      this.#callee = this.#routine(line);
    } else if (/^\d/.test(line)) {
      this.#cost(line);
    } else if (line.startsWith("summary:")) {
      this.isFinished = true;
    } else if (line.startsWith("version:")) {
      this.endRecord();
      this.records = 0;
      this.isFinished = false;
      this.#ids.clear();
    }
  }

  endRecord(): void {
    if (!this.#record) return;
    const { id, own, total, callees } = this.#record;
    for (const value of [callees, total, own, id]) this.#stack.push(value);
    this.records++;
    this.#record = this.#callee = undefined;
  }

  #cost(text: string): void {
    const record = this.#record;
    if (!record) return;
    const line = parseInt(text);
    const ticks = parseInt(text.slice(text.indexOf(" "))) || 0;
    // A negative time, which Xdebug's subtractions can give, is written as a huge unsigned one.
    const time = ticks > 0 && Number.isSafeInteger(ticks) ? ticks : 0;
    record.total += time;
    if (this.#callee === undefined) {
      record.own += time;
      return;
    }
    this.#stack.push(line);
    this.#stack.push(this.#callee);
    record.callees++;
    this.#callee = undefined;
  }

  #routine(line: string): number {
    const name = define(this.#names, line);
    const key = this.#file + name;
    let id = this.#ids.get(key);
    if (id === undefined) {
      id = this.routines.length;
      const file = this.#files.get(this.#file) ?? "";
      this.routines.push({ id, name: (this.#names.get(name) ?? "").replace(/^php::/, ""), file });
      this.#ids.set(key, id);
    }
    return id;
  }
}

/** The `(7)` of a line such as `fn=(7) name`. The name comes only the first time. */
function define(known: Map<string, string>, line: string): string {
  const end = line.indexOf(")") + 1;
  const reference = line.slice(line.indexOf("("), end);
  if (end < line.length) known.set(reference, line.slice(end + 1));
  return reference;
}
