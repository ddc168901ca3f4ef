import type { Bytes } from "../../bytes.ts";
import type { Value } from "../../php/value.ts";
import type { ThrowMark, TraceFile } from "../trace-file.ts";
import type { CallIndex } from "./call-index.ts";
import { type IndexedTrace, isDebuggerFile } from "./indexer.ts";
import {
  argumentsInRow,
  type AssignmentRow,
  kindOfRow,
  LEFT_OUT,
  parseAssignmentRow,
  valuesStart,
} from "./rows.ts";
import { type RowChunk, TraceBytes } from "./trace-bytes.ts";
import { TracedCalls } from "./traced-calls.ts";
import type { TracedCode } from "./traced-files.ts";
import { parseTracedValue } from "./values.ts";

export interface Assignment extends AssignmentRow {
  readonly offset: number;
  /** The call in whose body it stands. */
  readonly frame: number;
  /** It was made through `$GLOBALS` or a variable variable. */
  readonly isIndirect: boolean;
}

/** What a call's own body did: an assignment, or the number of a call that it made. */
export type BodyEvent = Assignment | number;

/** A row whose values match a search. For an assignment, `call` is the call in whose body it is. */
export interface RowMatch {
  readonly kind: "entry" | "result" | "assignment";
  readonly offset: number;
  readonly call: number;
}

/** As Xdebug writes it for a function that threw. */
const NO_RESULT = "*uninitialized*";
/** An update through `$GLOBALS` reads `(null) += 1`, `['qty'] += 1` or `++['qty']`. */
const NAMELESS_TARGET = /^(\(null\)|(?=\[|->))/;
const NAMELESS_ROW = String.raw`\(null\)|\d\t(?:\+\+|--)?(?:\[|->)`;

/** A trace's calls with their values and assignments, which are read from disk for one question. */
export class Trace extends TracedCalls implements Disposable {
  readonly files: readonly TraceFile[];
  readonly #index: CallIndex;
  readonly #bytes: TraceBytes;

  constructor(
    { parts, index, writtenAt }: IndexedTrace,
    files: readonly TraceFile[],
    code: TracedCode,
    signal?: AbortSignal,
  ) {
    super(index, code, writtenAt);
    this.#index = index;
    this.#bytes = new TraceBytes(parts, signal);
    this.files = files;
  }

  /** It reaches to the end of each script, so a call that it lacks was not made. */
  get isWhole(): boolean {
    return !this.#index.isFull && this.files.every(({ ending }) => ending === "complete");
  }

  /** Xdebug 3.0 writes none. */
  get hasAssignments(): boolean {
    return this.#index.hasAssignments;
  }

  get throwMarks(): readonly ThrowMark[] {
    return this.#index.throwMarks;
  }

  /** No other method gives these. */
  get refusedWrites(): Assignment[] {
    return [...this.#index.refused].map(([offset, frame]) => this.assignment(offset, frame));
  }

  refuse({ offset, frame }: Assignment): void {
    this.#index.refused.set(offset, frame);
  }

  nameGlobalAt({ file, line }: Pick<Assignment, "file" | "line">, variable: string): void {
    this.#index.globalNames.set(`${file}:${line}`, variable);
  }

  /** Widens the pattern of the writes to `variable` by those whose rows have no name. */
  withNamelessWrites(pattern: string, variable: string): RegExp {
    const isUpdated = this.#index.globalNames.values().some((name) => name === variable);
    return new RegExp(isUpdated ? `${pattern}|${NAMELESS_ROW}` : pattern, "g");
  }

  markThrown(call: number): void {
    this.#index.thrown.add(call);
  }

  /** A call that has no result may have thrown all the same. */
  hasSurelyThrown(call: number): boolean {
    return this.#index.thrown.has(call);
  }

  tracedArguments(call: number): Bytes[] {
    const first = this.#index.resumed.get(call) ?? call;
    return call > 0 ? argumentsInRow(this.#bytes.row(this.start(first))) : [];
  }

  hasSameArguments(a: number, b: number): boolean {
    return this.tracedArguments(a).join() === this.tracedArguments(b).join();
  }

  arguments(call: number): Value[] {
    return this.tracedArguments(call).map(parseTracedValue);
  }

  argument(call: number, position: number): Value | undefined {
    const traced = this.tracedArguments(call)[position];
    return traced === undefined || traced === LEFT_OUT ? undefined : parseTracedValue(traced);
  }

  tracedResult(call: number): Bytes | undefined {
    const offset = this.#index.results.get(call);
    if (this.#index.thrown.has(call)) return NO_RESULT;
    if (offset === 0) return undefined;
    const row = this.#bytes.row(offset);
    return row.slice(valuesStart(row, 0, "result"));
  }

  /** Unset for a call that threw, and undefined where the caller ignored the result. */
  result(call: number): Value | undefined {
    const traced = this.tracedResult(call);
    return traced === undefined ? undefined : parseTracedValue(traced);
  }

  /** A call whose result the caller ignored may have returned all the same. */
  hasSurelyReturned(call: number): boolean {
    return (this.result(call)?.kind ?? "unset") !== "unset";
  }

  assignment(offset: number, frame: number, row = this.#bytes.row(offset)): Assignment {
    const parsed = parseAssignmentRow(row);
    // Xdebug writes `$aa` for `$GLOBALS['a']`, and for `$$name` when the name is "a".
    const half = /^\$(\w+)\1$/.exec(parsed.target)?.[1];
    const isDoubled = half &&
      this.source(parsed.file)?.line(parsed.line).includes(parsed.target) === false;
    // Xdebug leaves the `$` off a superglobal or an entry of `$GLOBALS` that is written into.
    const named = isDoubled ? `$${half}` : parsed.target.replace(/^\w+(\[|->)/, "$$$&");
    const global = NAMELESS_TARGET.test(named) &&
      this.#index.globalNames.get(`${parsed.file}:${parsed.line}`);
    const target = global ? named.replace(NAMELESS_TARGET, () => global) : named;
    return { ...parsed, target, offset, frame, isIndirect: Boolean(isDoubled || global) };
  }

  /** What the body of `frame` did before the offset `before`, in order. */
  *body(frame: number, before = Infinity): Generator<BodyEvent> {
    const last = Math.min(before, this.end(frame));
    let child = frame + 1;
    for (let offset = this.start(frame); offset < last;) {
      if (child < this.after(frame) && offset >= this.start(child)) {
        yield child;
        offset = Math.max(this.end(child), offset + 1);
        child = this.after(child);
        continue;
      }
      const row = this.#bytes.row(offset);
      if (frame > 0 && kindOfRow(row) === "assignment" && !this.#index.isHidden(offset)) {
        const assignment = this.assignment(offset, frame, row);
        if (!isDebuggerFile(assignment.file, this.files)) yield assignment;
      }
      offset += row.length + 1;
    }
  }

  /** The rows in whose values `pattern`, which must be global, is found. */
  async *search(pattern: RegExp, from = 0, to = Infinity): AsyncGenerator<RowMatch[]> {
    for await (const { text, offset } of this.#chunksFor(pattern, from, to)) {
      const matches: RowMatch[] = [];
      pattern.lastIndex = 0;
      for (let found; (found = pattern.exec(text));) {
        const start = text.lastIndexOf("\n", found.index) + 1;
        const next = text.indexOf("\n", found.index) + 1 || text.length;
        const kind = kindOfRow(text, start);
        const values = kind && kind !== "exit" ? valuesStart(text, start, kind) : next;
        // A match in the row's head, such as in a line number, says nothing of its values.
        pattern.lastIndex = found.index + found[0].length <= values ? Math.min(values, next) : next;
        if (!kind || kind === "exit" || found.index + found[0].length <= values) continue;
        const call = this.#callOfRow(kind, offset + start);
        const isOwn = kind === "assignment" && isDebuggerFile(text.slice(start, values), []);
        if (call > 0 && !isOwn) matches.push({ kind, offset: offset + start, call });
      }
      if (matches.length > 0) yield matches;
    }
  }

  giveWay(): Promise<void> {
    return this.#bytes.giveWay();
  }

  [Symbol.dispose](): void {
    this.#bytes[Symbol.dispose]();
  }

  async *#chunksFor({ source, flags }: RegExp, from: number, to: number): AsyncGenerator<RowChunk> {
    const { searched, size } = this.#index;
    const isPrepared = searched?.pattern.source === source && searched.pattern.flags === flags;
    for (const [start, end] of isPrepared ? searched.stretches : [[0, size] as const]) {
      yield* this.#bytes.chunks(Math.max(from, start), Math.min(to, end));
    }
  }

  #callOfRow(kind: RowMatch["kind"], offset: number): number {
    const index = this.#index;
    if (index.isHidden(offset)) return 0;
    for (const call of this.stack(index.starts.lastAtMost(offset))) {
      if (kind === "entry") return this.start(call) === offset ? call : 0;
      if (kind === "result" && index.results.get(call) === offset) return call;
      if (offset < this.end(call)) return kind === "assignment" ? call : 0;
    }
    return 0;
  }
}
