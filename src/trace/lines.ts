import { Buffer } from "node:buffer";
import { Failure } from "../failure.ts";

const NEWLINE = 10;
const GZIP_FIRST_BYTE = 0x1f;

/**
 * Hands over each whole line of a file, gzipped or not, cut to `maxBytes`. Each is a string of its
 * own, so keeping one does not keep its chunk alive.
 */
export async function readLines(
  stream: ReadableStream<Uint8Array>,
  maxBytes: number,
  onLine: (line: string) => void,
): Promise<void> {
  let rest = Buffer.alloc(0);
  for await (const chunk of unpacked(stream)) {
    const bytes = Buffer.concat([rest, chunk]);
    let start = 0;
    for (let end; (end = bytes.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      onLine(bytes.toString("utf8", start, Math.min(end, start + maxBytes)).replace(/\r$/, ""));
    }
    rest = bytes.subarray(start, start + maxBytes);
  }
}

async function* unpacked(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const chunks = stream.values();
  try {
    const { value: first } = await chunks.next();
    if (!first) return;
    const all = (async function* (): AsyncGenerator<BufferSource & Uint8Array> {
      yield Uint8Array.from(first);
      for await (const chunk of chunks) yield new Uint8Array(chunk);
    })();
    if (first[0] !== GZIP_FIRST_BYTE) return yield* all;
    yield* ReadableStream.from(all).pipeThrough(new DecompressionStream("gzip"));
  } catch (error) {
    // An unfinished archive ends in a TypeError. The readers notice that their last line is missing.
    if (error instanceof Failure || !(error instanceof TypeError)) throw error;
  } finally {
    await chunks.return?.();
  }
}
