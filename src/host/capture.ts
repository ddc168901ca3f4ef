export const HEAD_BYTES = 4 * 1024 * 1024;
export const TAIL_BYTES = 256 * 1024;

/** Keeps the start and the end of a stream of any length, in bounded memory. */
export class Capture {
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
    if (!this.#tail) return decode(head);
    const beyond = this.#total - HEAD_BYTES;
    if (this.dropped === 0) return decode(concat(head, this.#tail.subarray(0, beyond)));
    const oldest = beyond % TAIL_BYTES;
    const tail = concat(this.#tail.subarray(oldest), this.#tail.subarray(0, oldest));
    // The ellipses touch the text, which is how masking recognises a secret cut here.
    return `${decode(head)}…[${this.dropped} bytes dropped]…${decode(tail)}`;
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
}

function concat(first: Uint8Array, second: Uint8Array): Uint8Array {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function decode(bytes: Uint8Array): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    return UTF8.decode(escapeInvalid(bytes));
  }
}

function escapeInvalid(bytes: Uint8Array): Uint8Array {
  const digit = (value: number): number => "0123456789ABCDEF".charCodeAt(value);
  const escaped = new Uint8Array(bytes.length * 4);
  let size = 0;
  let validUntil = 0;
  bytes.forEach((byte, index) => {
    if (index >= validUntil) validUntil = index + characterLength(bytes, index);
    if (index < validUntil) {
      escaped[size++] = byte;
      return;
    }
    escaped[size++] = 0x5C;
    escaped[size++] = 0x78;
    escaped[size++] = digit(byte >> 4);
    escaped[size++] = digit(byte & 15);
  });
  return escaped.subarray(0, size);
}

/** The length of the well-formed UTF-8 character at `index`, or 0. */
function characterLength(bytes: Uint8Array, index: number): number {
  const lead = bytes[index] ?? 0;
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  // These bounds exclude overlong forms, surrogates and all beyond U+10FFFF.
  const lowest = lead === 0xE0 ? 0xA0 : lead === 0xF0 ? 0x90 : 0x80;
  const highest = lead === 0xED ? 0x9F : lead === 0xF4 ? 0x8F : 0xBF;
  const second = bytes[index + 1] ?? 0;
  if (second < lowest || second > highest) return 0;
  const length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  for (let next = 2; next < length; next++) {
    if ((bytes[index + next] ?? 0) >> 6 !== 2) return 0;
  }
  return length;
}
