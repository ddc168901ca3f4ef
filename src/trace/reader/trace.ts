import type { Bytes } from "../../bytes.ts";
import type { Value } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { ThrowMark, TraceFile } from "../trace-file.ts";
import type { Callee, CallIndex } from "./call-index.ts";
import { type IndexedTrace, isDebuggerFile } from "./indexer.ts";
import {
  argumentsInRow,
  type AssignmentRow,
  kindOfRow,
  parseAssignmentRow,
  valuesStart,
} from "./rows.ts";
import { type RowChunk, TraceBytes } from "./trace-bytes.ts";
import { type TracedCode, TracedFiles } from "./traced-files.ts";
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
const UNKNOWN: Callee = { kind: "builtin", name: "", shortName: "", definition: undefined };

/** An indexed trace, open for one question. Offsets into it also serve as points in time. */
export class Trace extends TracedFiles implements Disposable {
  readonly files: readonly TraceFile[];
  readonly #index: CallIndex;
  readonly #bytes: TraceBytes;
  readonly #isProjectFile: boolean[] = [];

  constructor(
    { parts, index, writtenAt }: IndexedTrace,
    files: readonly TraceFile[],
    code: TracedCode,
    signal?: AbortSignal,
  ) {
    super(code, writtenAt);
    this.#index = index;
    this.#bytes = new TraceBytes(parts, signal);
    this.files = files;
  }

  get count(): number {
    return this.#index.count;
  }

  /** Xdebug 3.0 writes none. */
  get hasAssignments(): boolean {
    return this.#index.hasAssignments;
  }

  get callees(): readonly Callee[] {
    return this.#index.callees;
  }

  /** The files that ran, by the container's names. */
  get filesRun(): string[] {
    const run = this.callees.filter(({ kind }) => kind === "include" || kind === "script");
    return [...new Set(run.flatMap(({ definition }) => definition?.file ?? []))];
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

  markThrown(call: number): void {
    this.#index.thrown.add(call);
  }

  /** A call that has no result may have thrown all the same. */
  hasSurelyThrown(call: number): boolean {
    return this.#index.thrown.has(call);
  }

  /** The innermost call that was under way at `offset`. */
  callAt(offset: number): number {
    const latest = this.#index.starts.lastAtMost(offset - 1);
    return this.stack(latest).find((call) => offset <= this.end(call)) ?? 0;
  }

  callee(call: number): Callee {
    return this.callees[this.#index.calleeIds.get(call)] ?? UNKNOWN;
  }

  setCallee(call: number, callee: Callee): void {
    const { callees, calleeIds } = this.#index;
    const known = callees.lastIndexOf(callee);
    calleeIds.set(call, known < 0 ? callees.push(callee) - 1 : known);
  }

  parent(call: number): number {
    return this.#index.parents.get(call);
  }

  /** The first call that is not below `call`. */
  after(call: number): number {
    return this.#index.afters.get(call);
  }

  start(call: number): number {
    return this.#index.starts.get(call);
  }

  end(call: number): number {
    return this.#index.ends.get(call);
  }

  contains(outer: number, inner: number): boolean {
    return outer <= inner && inner < this.after(outer);
  }

  *children(call: number): Generator<number> {
    for (let child = call + 1; child < this.after(call); child = this.after(child)) yield child;
  }

  /** The calls that the caller of `call` made before it, the latest first. */
  *earlierSiblings(call: number): Generator<number> {
    const parent = this.parent(call);
    for (let sibling = call - 1; sibling > parent; sibling--) {
      while (this.parent(sibling) > parent) sibling = this.parent(sibling);
      yield sibling;
    }
  }

  /** The latest call that the body of `frame` made before `offset`. */
  childBefore(frame: number, offset: number): number | undefined {
    const latest = this.#index.starts.lastAtMost(offset);
    return this.stack(latest).find((call) => this.parent(call) === frame);
  }

  /** `call`, its caller, and so on. */
  *stack(call: number): Generator<number> {
    for (let frame = call; frame > 0; frame = this.parent(frame)) yield frame;
  }

  /** The calls of the callees that `isWanted` accepts, in order. */
  *callsOf(
    isWanted: (callee: Callee) => boolean,
    { from, to } = { from: 1, to: Infinity },
  ): Generator<number> {
    const wanted = this.callees.map(isWanted);
    if (!wanted.includes(true)) return;
    for (let call = from; call <= this.count && call < to; call++) {
      if (wanted[this.#index.calleeIds.get(call)]) yield call;
    }
  }

  /** Whether a line of a function's source has `text`. Most have not, and then need no parsing. */
  mentions({ definition }: Callee, text: string | RegExp): boolean {
    const { file = "", line = 1, endLine = 0 } = definition ?? {};
    const lines = this.source(file)?.lines.slice(line - 1, endLine) ?? [];
    return lines.some((each) => typeof text === "string" ? each.includes(text) : text.test(each));
  }

  /** The line that made the call. */
  site(call: number): Place {
    return this.place(this.#siteFile(call), this.line(call));
  }

  line(call: number): number {
    return this.#index.lines.get(call);
  }

  /** Where the callee is defined, or else a line in its body. */
  home(call: number): Place | undefined {
    const { definition, seenAt } = this.callee(call);
    const known = definition ?? seenAt;
    return known && this.place(known.file, known.line);
  }

  /** The callee is project code. */
  isProject(call: number): boolean {
    return this.isProjectCallee(this.callee(call));
  }

  isProjectCallee({ definition, seenAt }: Callee): boolean {
    const file = (definition ?? seenAt)?.file;
    return file !== undefined && this.file(file).isProject;
  }

  /** A project line made the call. PHP's own calls, as at shutdown, have line 0. */
  isFromProject(call: number): boolean {
    const id = this.#index.fileIds.get(call);
    return (this.#isProjectFile[id] ??= this.file(this.#siteFile(call)).isProject) &&
      this.line(call) > 0;
  }

  tracedArguments(call: number): Bytes[] {
    const first = this.#index.resumed.get(call) ?? call;
    return call > 0 ? argumentsInRow(this.#bytes.row(this.start(first))) : [];
  }

  /** Its fiber was suspended before it returned. */
  isSuspended(call: number): boolean {
    return this.#index.suspended.has(call);
  }

  /** It is the rest of a suspended call. */
  isResumed(call: number): boolean {
    return this.#index.resumed.has(call);
  }

  arguments(call: number): Value[] {
    return this.tracedArguments(call).map(parseTracedValue);
  }

  argument(call: number, position: number): Value | undefined {
    const traced = this.tracedArguments(call)[position];
    return traced === undefined ? undefined : parseTracedValue(traced);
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

  assignment(offset: number, frame: number, row = this.#bytes.row(offset)): Assignment {
    const parsed = parseAssignmentRow(row);
    // Xdebug writes `$aa` for `$GLOBALS['a']`, and for `$$name` when the name is "a".
    const half = /^\$(\w+)\1$/.exec(parsed.target)?.[1];
    const isDoubled = half &&
      this.source(parsed.file)?.line(parsed.line).includes(parsed.target) === false;
    // Xdebug leaves the `$` off a superglobal or an entry of `$GLOBALS` that is written into.
    const target = isDoubled ? `$${half}` : parsed.target.replace(/^\w+(\[|->)/, "$$$&");
    return { ...parsed, target, offset, frame, isIndirect: Boolean(isDoubled) };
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

  #siteFile(call: number): string {
    return this.#index.files[this.#index.fileIds.get(call)] ?? "";
  }
}
