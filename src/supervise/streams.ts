import { Buffer } from "node:buffer";
import type { ConditionVariable } from "./condition.ts";
import { KEPT_CHARACTERS, type LongLine, MAX_LINE_CHARACTERS } from "./long-line.ts";

/**
 * Yields each line without its end, and a last one that has none. Of a line past the limit, only
 * the two ends are kept. A broken stream just ends.
 */
export async function* readLines(
  reader: ReadableStreamDefaultReader<Uint8Array>,
): AsyncGenerator<string | LongLine> {
  let line: string | LongLine = "";
  for await (const text of readText(reader)) {
    const [first = "", ...others] = text.split("\n");
    line = extend(line, first);
    for (const next of others) {
      yield typeof line === "string" && line.endsWith("\r") ? line.slice(0, -1) : line;
      line = next;
    }
  }
  if (line) yield line;
}

function extend(line: string | LongLine, more: string): string | LongLine {
  if (typeof line !== "string") {
    return { head: line.head, tail: (line.tail + more).slice(-KEPT_CHARACTERS) };
  }
  const whole = line + more;
  if (whole.length <= MAX_LINE_CHARACTERS) return whole;
  return { head: whole.slice(0, KEPT_CHARACTERS), tail: whole.slice(-KEPT_CHARACTERS) };
}

export async function* readText(
  reader: ReadableStreamDefaultReader<Uint8Array>,
): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  while (true) {
    const chunk = await reader.read().catch(() => undefined);
    if (!chunk || chunk.done) return;
    yield decoder.decode(chunk.value, { stream: true });
  }
}

const CONGESTED_BYTES = 1024 * 1024;

/** Our stdout or stderr. Writes keep their order and never block; producers watch `congested`. */
export class OutputQueue {
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  readonly #changes: ConditionVariable;
  #unwrittenBytes = 0;
  #broken = false;

  constructor(stream: WritableStream<Uint8Array>, changes: ConditionVariable) {
    this.#writer = stream.getWriter();
    this.#changes = changes;
  }

  get congested(): boolean {
    return this.#unwrittenBytes > CONGESTED_BYTES;
  }

  get flushed(): boolean {
    return this.#unwrittenBytes === 0;
  }

  get broken(): boolean {
    return this.#broken;
  }

  write(text: string): void {
    const bytes = Buffer.from(text);
    this.#unwrittenBytes += bytes.length;
    this.#writer.write(bytes).catch(() => this.#broken = true).then(() => {
      this.#unwrittenBytes -= bytes.length;
      this.#changes.notify();
    });
  }
}
