import { Buffer } from "node:buffer";

export const HEAD_BYTES = 4 * 1024 * 1024;
export const TAIL_BYTES = 256 * 1024;

/** Keeps the start and the end of a stream of any length, in bounded memory. */
export class Capture {
  /** A response may name another charset. A BOM stays, since it is often the fault. */
  decoder: TextDecoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #head = new Uint8Array(0);
  /** A ring: byte N after the head lies at N % TAIL_BYTES. */
  #tail: Uint8Array | undefined;
  #total = 0;

  get total(): number {
    return this.#total;
  }

  get dropped(): number {
    return Math.max(0, this.#total - HEAD_BYTES - TAIL_BYTES);
  }

  write(chunk: Uint8Array): void {
    const room = Math.max(0, HEAD_BYTES - this.#total);
    if (room > 0) this.#writeHead(chunk.subarray(0, room));
    if (chunk.length > room) this.#writeTail(chunk.subarray(room));
  }

  text(): string {
    const head = this.#head.subarray(0, this.#total);
    if (!this.#tail) return this.#decode(head);
    const beyond = this.#total - HEAD_BYTES;
    if (this.dropped === 0) return this.#decode(head, this.#tail.subarray(0, beyond));
    const oldest = beyond % TAIL_BYTES;
    const tail = Buffer.concat([this.#tail.subarray(oldest), this.#tail.subarray(0, oldest)]);
    // The ellipses touch the text, which is how masking recognises a secret cut here.
    return `${this.#decode(head)}…[${this.dropped} bytes dropped]…${this.#decode(tail)}`;
  }

  /** As `text`, but with only `size` bytes of each end, so that a glance at a flood stays cheap. */
  ends(size: number): string {
    if (this.#total <= 2 * size) return this.text();
    const beyond = Math.max(0, this.#total - HEAD_BYTES);
    const oldest = beyond > TAIL_BYTES ? beyond % TAIL_BYTES : 0;
    const ring = this.#tail?.subarray(0, beyond) ?? new Uint8Array(0);
    const head = this.#head.subarray(0, this.#total);
    const tail = Buffer.concat([ring.subarray(oldest), ring.subarray(0, oldest)]);
    const end = beyond > TAIL_BYTES ? tail : Buffer.concat([head.subarray(-size), tail]);
    return `${this.#decode(head.subarray(0, size))}…${this.#decode(end.subarray(-size))}`;
  }

  #writeHead(bytes: Uint8Array): void {
    const needed = this.#total + bytes.length;
    if (needed > this.#head.length) {
      const grown = new Uint8Array(Math.min(HEAD_BYTES, needed * 2));
      grown.set(this.#head);
      this.#head = grown;
    }
    this.#head.set(bytes, this.#total);
    this.#total = needed;
  }

  #writeTail(bytes: Uint8Array): void {
    this.#tail ??= new Uint8Array(TAIL_BYTES);
    this.#total += bytes.length;
    const kept = bytes.subarray(-TAIL_BYTES);
    const start = (this.#total - kept.length - HEAD_BYTES) % TAIL_BYTES;
    this.#tail.set(kept.subarray(0, TAIL_BYTES - start), start);
    this.#tail.set(kept.subarray(TAIL_BYTES - start), 0);
  }

  #decode(...parts: readonly Uint8Array[]): string {
    return this.decoder.decode(Buffer.concat(parts));
  }
}
