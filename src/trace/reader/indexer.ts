import type { Bytes } from "../../bytes.ts";
import type { TraceFile } from "../trace-file.ts";
import { CallIndex } from "./call-index.ts";
import { EVALUATED, EvaluationRows } from "./evaluations.ts";
import { ROW_KINDS, skipFields } from "./rows.ts";
import { openTrace, TraceBytes, type TracePart } from "./trace-bytes.ts";

/** The index then takes 128 MB. */
export const MAX_INDEXED_CALLS = 4_000_000;
const MAX_OFFSET = 2 ** 32 - 1;
const UNSETTLED_BYTES = 256 * 1024;
/** While PHP runs, each of its halts waits for the turn to end. */
const SHORT_TURN_MS = 0.5;
/** The classes that the debugger declares in PHP. Their files are known only at the script's end. */
const OWN_CLASS = /^Xdbg[A-Z]\w*::/;

/** A run's trace files with their index. */
export interface IndexedTrace {
  readonly parts: readonly TracePart[];
  readonly index: CallIndex;
  /** When the last row was written, in milliseconds since 1970. */
  readonly writtenAt: number;
}

interface UnreturnedCall {
  readonly level: number;
  /** Xdebug's own number, which its exit row repeats. */
  readonly engineNumber: number;
  /** 0 for a call of the debugger's. */
  readonly call: number;
  /** A fiber has levels of its own. */
  readonly isInFiber: boolean;
}

/** Builds one index. It can read the first file while PHP still writes it, which hides most of the time. */
export class IndexBuilder {
  readonly #index = new CallIndex();
  #indexer: Indexer | undefined;

  /** A search for `pattern` is prepared on the way, as it would take a pass of its own. */
  constructor(pattern?: RegExp) {
    this.#index.searched = pattern && { pattern, stretches: [] };
  }

  /** Reads what has arrived of a run's first file, but for its end, whose rows depend on the next. */
  async readAhead(file: TraceFile, signal: AbortSignal): Promise<void> {
    const { size } = statOfTrace(file);
    const part = { path: file.path, from: 0, to: Math.min(size, MAX_OFFSET) };
    using bytes = new TraceBytes([part], signal, SHORT_TURN_MS);
    await this.#read(file, bytes, part, part.to - UNSETTLED_BYTES);
  }

  /** Reads the rest of the files, as far as they are written. The builder is then used up. */
  async finish(files: readonly TraceFile[], signal?: AbortSignal): Promise<IndexedTrace> {
    const index = this.#index;
    const parts: TracePart[] = [];
    let writtenAt = 0;
    for (const file of files) {
      const { size, mtime } = statOfTrace(file);
      writtenAt = Math.max(writtenAt, mtime?.getTime() ?? Infinity);
      const from = parts.at(-1)?.to ?? 0;
      const part = { path: file.path, from, to: Math.min(from + size, MAX_OFFSET) };
      parts.push(part);
      using bytes = new TraceBytes([part], signal);
      await this.#read(file, bytes, part, Infinity);
      this.#indexer?.closeDownTo(0, index.size);
      this.#indexer = undefined;
      index.define(file);
      for (const error of file.throwMarks) {
        index.throwMarks.push({ ...error, offset: from + error.offset });
      }
    }
    index.close(0, index.size);
    return { parts, index, writtenAt };
  }

  async #read(file: TraceFile, bytes: TraceBytes, part: TracePart, limit: number): Promise<void> {
    const index = this.#index;
    const indexer = this.#indexer ??= new Indexer(index, file);
    const evaluations = new EvaluationRows(bytes, part.from);
    for await (const { text, offset } of bytes.chunks(Math.max(index.size, part.from), part.to)) {
      if (index.count >= MAX_INDEXED_CALLS) index.isFull = true;
      if (index.isFull || offset + text.length > limit) break;
      indexer.read(text, offset, evaluations);
      index.size = offset + text.length;
      const { pattern, stretches } = index.searched ?? {};
      if (pattern && text.search(pattern) >= 0) stretches?.push([offset, index.size]);
    }
  }
}

export function statOfTrace({ path }: TraceFile): Deno.FileInfo {
  using file = openTrace(path);
  return file.statSync();
}

function numberAt(text: Bytes, from: number): number {
  let number = 0;
  for (let at = from, digit; (digit = text.charCodeAt(at) - 48) >= 0 && digit <= 9; at++) {
    number = number * 10 + digit;
  }
  return number;
}

/** Turns one file's rows into calls. It runs for every row, so it slices as little as it can. */
class Indexer {
  readonly #index: CallIndex;
  readonly #file: TraceFile;
  readonly #stack: UnreturnedCall[] = [];
  /** The stacks of the suspended fibers, by the engine's number of the innermost call. */
  readonly #waiting = new Map<number, readonly UnreturnedCall[]>();
  readonly #isOwnFile: boolean[] = [];
  readonly #isOwnCallee: boolean[] = [];
  #lastClosed: UnreturnedCall | undefined;

  constructor(index: CallIndex, file: TraceFile) {
    this.#index = index;
    this.#file = file;
  }

  read(text: Bytes, offset: number, evaluations: EvaluationRows): void {
    for (let at = 0, end; (end = text.indexOf("\n", at)) >= 0; at = end + 1) {
      const numberField = skipFields(text, at, 1);
      const kindField = skipFields(text, numberField, 1);
      // The header, the footer and the rest of a name that holds a line break are not rows.
      if (kindField >= end || text[kindField + 1] !== "\t") continue;
      const kind = ROW_KINDS[text[kindField] ?? ""];
      const number = numberAt(text, numberField);
      let subject = this.#stack.at(-1);
      if (kind === "entry") {
        subject = this.#enter(text, at, kindField, number, offset + at, evaluations);
      } else if (kind === "exit") this.#exit(number, offset + at);
      else if (kind === "result") subject = this.#addResult(number, offset + at);
      else if (kind === "assignment") this.#index.hasAssignments = true;
      if (subject?.call === 0) this.#index.hide(offset + at, offset + end + 1);
    }
  }

  closeDownTo(depth: number, offset: number): void {
    while (this.#stack.length > depth) {
      this.#lastClosed = this.#stack.pop();
      if (this.#lastClosed?.call) this.#index.close(this.#lastClosed.call, offset);
    }
  }

  #exit(engineNumber: number, offset: number): void {
    if (this.#waiting.size > 0) this.#resume(engineNumber, offset);
    const depth = this.#stack.findLastIndex((open) => open.engineNumber === engineNumber);
    if (depth < 0) return;
    const top = this.#stack.at(-1);
    if (top?.isInFiber && depth < this.#stack.length - 1) {
      const waiting = this.#stack.slice(depth + 1);
      this.#waiting.set(top.engineNumber, waiting);
      for (const { call } of waiting) this.#index.suspended.add(call);
    }
    this.closeDownTo(depth, offset);
  }

  /** A fiber goes on with the exit row of its `Fiber::suspend`. */
  #resume(engineNumber: number, offset: number): void {
    for (const open of this.#waiting.get(engineNumber) ?? []) {
      const parent = this.#stack.at(-1)?.call ?? 0;
      const call = open.call && this.#index.addResumed(open.call, offset, parent);
      this.#stack.push({ ...open, call });
    }
    this.#waiting.delete(engineNumber);
  }

  #addResult(engineNumber: number, offset: number): UnreturnedCall | undefined {
    const closed = this.#lastClosed;
    if (closed?.engineNumber !== engineNumber) return undefined;
    if (closed.call) this.#index.results.set(closed.call, offset);
    return closed;
  }

  #enter(
    text: Bytes,
    at: number,
    kindField: number,
    engineNumber: number,
    offset: number,
    evaluations: EvaluationRows,
  ): UnreturnedCall {
    const index = this.#index;
    const level = numberAt(text, at);
    // After a fatal error, the calls that were open get no exit rows.
    for (let top; (top = this.#stack.at(-1)) && top.level >= level && !top.isInFiber;) {
      this.closeDownTo(this.#stack.length - 1, offset);
    }
    const nameField = skipFields(text, kindField, 3);
    const fileField = skipFields(text, nameField, 3);
    const lineField = skipFields(text, fileField, 1);
    const file = text.slice(fileField, lineField - 1);
    let line = numberAt(text, lineField);
    let fields = text.slice(nameField, fileField - 1);
    const caller = this.#stack.at(-1);
    // Our prepended file requires the user's own `auto_prepend_file`, which is the application's.
    const isPrepended = !caller && fields.startsWith("require\t") && !file.includes(EVALUATED);
    let fileId = index.fileId(file);
    let isOwn = caller?.call === 0 || !isPrepended && this.#isOwn(fileId);
    if (caller && !isOwn) {
      isOwn = evaluations.has(text, at, offset - at, index.starts.get(caller.call));
    }
    if (fields.startsWith("{main}\t")) fields += file;
    else if (fields.startsWith("eval\t")) fields = "eval\t1\t";

    const calleeId = isOwn ? 0 : index.calleeId(fields);
    const callee = index.callees[calleeId];
    isOwn ||= this.#isOwnCallee[calleeId] ??= OWN_CLASS.test(callee?.name ?? "") ||
      this.#isOwnPath(callee?.definition?.file ?? "");
    const parent = caller?.call ?? 0;
    // Newer versions of Xdebug destroy a function's variables after its exit row, but at its last line.
    const ended = callee?.shortName === "__destruct" ? this.#lastClosed?.call : undefined;
    if (
      ended && parent && index.parents.get(ended) === parent && index.fileIds.get(ended) !== fileId
    ) {
      [fileId, line] = [index.fileIds.get(ended), index.lines.get(ended)];
    }
    const call = isOwn ? 0 : index.add(offset, parent, calleeId, fileId, line);
    const above = index.callees[index.calleeIds.get(parent)];
    // Xdebug 3.2 gives a magic call a row of its own, and places `__call` at that row's caller.
    if (call && above?.kind === "function" && !callee?.shortName.startsWith("__call")) {
      above.seenAt ??= { file: index.files[fileId] ?? "", line };
    }
    const isInFiber = caller?.isInFiber === true || fields.startsWith("Fiber->");
    const open = { level, engineNumber, call, isInFiber };
    this.#stack.push(open);
    return open;
  }

  #isOwn(fileId: number): boolean {
    return this.#isOwnFile[fileId] ??= this.#isOwnPath(this.#index.files[fileId] ?? "");
  }

  #isOwnPath(path: string): boolean {
    return isDebuggerFile(path, [this.#file]);
  }
}

export function isDebuggerFile(path: string, files: readonly TraceFile[]): boolean {
  return path.includes(EVALUATED) || files.some(({ ownFiles }) => ownFiles.includes(path));
}
