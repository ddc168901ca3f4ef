import { Buffer } from "node:buffer";
import { setImmediate } from "node:timers/promises";
import type { Bytes } from "../../bytes.ts";
import { Failure } from "../../failure.ts";

/** A trace's file, and where its bytes lie when a run's files are read as one. */
export interface TracePart {
  readonly path: string;
  readonly from: number;
  readonly to: number;
}

/** Whole rows. `text` is only for searching: a slice of it would keep all of it in memory. */
export interface RowChunk {
  readonly text: Bytes;
  readonly offset: number;
}

const NEWLINE = 10;
/** V8 allocates longer strings in a space that it collects late. */
const CHUNK_BYTES = 96 * 1024;
const ROW_BYTES = 16 * 1024;
const TURN_MS = 25;

/** Reads a run's trace files by offset, for the length of one question. */
export class TraceBytes implements Disposable {
  readonly #parts: readonly TracePart[];
  readonly #signal: AbortSignal | undefined;
  readonly #open = new Map<TracePart, Deno.FsFile>();
  #window: { bytes: Buffer; offset: number } = { bytes: Buffer.alloc(0), offset: 0 };
  readonly #rowBuffer = Buffer.alloc(ROW_BYTES);
  readonly #turnMs: number;
  #turnEnds: number;

  constructor(parts: readonly TracePart[], signal?: AbortSignal, turnMs = TURN_MS) {
    this.#turnMs = turnMs;
    this.#turnEnds = performance.now() + turnMs;
    this.#parts = parts;
    this.#signal = signal;
  }

  /** The row that starts at `offset`, without its line end. */
  row(offset: number): Bytes {
    let start = offset - this.#window.offset;
    if (start < 0 || start >= this.#window.bytes.length) {
      this.#window = { bytes: this.#wholeRows(offset, this.#rowBuffer), offset };
      start = 0;
    }
    const { bytes } = this.#window;
    const end = Uint8Array.prototype.indexOf.call(bytes, NEWLINE, start);
    return bytes.toString("latin1", start, Math.max(start, end));
  }

  async *chunks(from: number, to: number): AsyncGenerator<RowChunk> {
    const buffer = Buffer.alloc(CHUNK_BYTES);
    for (const part of this.#parts) {
      for (let offset = Math.max(from, part.from); offset < Math.min(to, part.to);) {
        await this.giveWay();
        const bytes = this.#wholeRows(offset, buffer);
        if (bytes.length === 0) break;
        yield { text: bytes.toString("latin1", 0, Math.min(bytes.length, to - offset)), offset };
        offset += bytes.length;
      }
    }
  }

  /** Reading is synchronous, which is quicker, so long loops call this to let other calls in. */
  async giveWay(): Promise<void> {
    if (performance.now() < this.#turnEnds) return;
    await setImmediate();
    if (this.#signal?.aborted) throw new Failure("Cannot read the trace: the call was cancelled.");
    this.#turnEnds = performance.now() + this.#turnMs;
  }

  [Symbol.dispose](): void {
    for (const file of this.#open.values()) file.close();
    this.#open.clear();
  }

  /** At least one row, unless the file ends in the middle of it. */
  #wholeRows(offset: number, buffer: Buffer): Buffer {
    const part = this.#parts.find(({ to }) => offset < to);
    if (!part) return buffer.subarray(0, 0);
    const file = this.#open.get(part) ?? openTrace(part.path);
    this.#open.set(part, file);
    for (let room = buffer;; room = Buffer.alloc(room.length * 4)) {
      file.seekSync(offset - part.from, Deno.SeekMode.Start);
      const size = file.readSync(room.subarray(0, part.to - offset)) ?? 0;
      const end = Uint8Array.prototype.lastIndexOf.call(room.subarray(0, size), NEWLINE) + 1;
      if (end > 0 || size < room.length) return room.subarray(0, end);
    }
  }
}

export function openTrace(path: string): Deno.FsFile {
  try {
    return Deno.openSync(path);
  } catch (cause) {
    throw new Failure(
      `Cannot read the trace: ${cause instanceof Error ? cause.message : cause}. ` +
        "Call rerun with trace: true.",
    );
  }
}
