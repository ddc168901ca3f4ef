import { type Header, isPlainHeader } from "./header.ts";
import {
  base64SpellingsOf,
  randomStretchesOf,
  secretParts,
  spellingsOf,
} from "./secret-spellings.ts";

export const MASK = "[masked]";

/** Shorter values are too likely to be ordinary text. */
const RUN = 8;
/** Next to a cut, this little of a secret is taken to be the secret. */
const PIECE = 3;

/** Laravel sets new values with each response, so the ones longest out of use are forgotten. */
const MAX_COOKIES = 200;

const HASH_SHIFT = 2;
const HASH_SIZE = 1 << (RUN * HASH_SHIFT);

/** Learns the secrets in headers, and hides them, whole or in part, in any text. */
export class Secrets {
  /** Every run of RUN characters in every spelling of every secret. */
  readonly #runs = new Set<string>();
  /** Marks the hashes of `#runs`, which spares most positions of a text the lookup. */
  #hashes: Uint8Array | undefined;
  readonly #starts = new Set<string>();
  readonly #ends = new Set<string>();
  /** Values such as `Bearer abc`, whose parts are too short to be masked alone. */
  readonly #wholes = new Set<string>();
  /** The jars' values, the one last used at the end. */
  #cookieValues = new Set<string>();
  #cookies: Secrets | undefined;

  learn(headers: readonly Header[]): void {
    for (const [name, rawValue] of headers) {
      const value = rawValue.trim();
      if (isPlainHeader(name) || value.length < RUN) continue;
      const parts = secretParts([name, value]);
      const long = parts.filter((part) => part.length >= RUN);
      for (const part of long) {
        spellingsOf(part).forEach((spelling) => this.#add(spelling));
        base64SpellingsOf(part).forEach((spelling) => this.#addRuns(spelling));
      }
      if (long.length === 0 && parts.length > 0) {
        spellingsOf(value).forEach((spelling) => this.#wholes.add(spelling));
      }
    }
  }

  /**
   * A jar takes every cookie, also one that holds ordinary words. So its value is masked where it is
   * whole, and only its random stretches are masked in part too.
   */
  learnCookie(value: string): void {
    if (value.length < RUN) return;
    const isKnown = this.#cookieValues.delete(value);
    this.#cookieValues.add(value);
    if (isKnown) return;
    const isFull = this.#cookieValues.size > MAX_COOKIES;
    if (isFull) {
      this.#cookieValues = new Set([...this.#cookieValues].slice(-MAX_COOKIES / 2));
      this.#cookies = undefined;
    }
    const cookies = this.#cookies ??= new Secrets();
    for (const each of isFull ? this.#cookieValues : [value]) {
      const stretches = randomStretchesOf(each);
      cookies.learn(stretches.map((stretch) => ["X-Cookie", stretch]));
      for (const spelling of spellingsOf(each)) cookies.#wholes.add(spelling);
    }
  }

  mask(unmasked: string): string {
    const text = this.#cookies?.mask(unmasked) ?? unmasked;
    if (!this.#hashes && this.#wholes.size === 0) return text;
    const hidden = new Uint8Array(text.length);
    this.#hideRuns(text, hidden);
    this.#hidePiecesAtCuts(text, hidden);
    for (const whole of this.#wholes) {
      for (const at of positionsOf(whole, text)) hidden.fill(1, at, at + whole.length);
    }
    let masked = "";
    let shownFrom = 0;
    for (let start = hidden.indexOf(1); start >= 0; start = hidden.indexOf(1, shownFrom)) {
      masked += text.slice(shownFrom, start) + MASK;
      const end = hidden.indexOf(0, start);
      shownFrom = end < 0 ? text.length : end;
    }
    return masked + text.slice(shownFrom);
  }

  #add(spelling: string): void {
    this.#addRuns(spelling);
    for (let length = PIECE; length < RUN; length++) {
      this.#starts.add(spelling.slice(0, length));
      this.#ends.add(spelling.slice(-length));
    }
  }

  #addRuns(spelling: string): void {
    this.#hashes ??= new Uint8Array(HASH_SIZE);
    for (let end = 1, hash = 0; end <= spelling.length; end++) {
      hash = roll(hash, spelling.charCodeAt(end - 1));
      if (end < RUN) continue;
      this.#hashes[hash] = 1;
      this.#runs.add(spelling.slice(end - RUN, end));
    }
  }

  #hideRuns(text: string, hidden: Uint8Array): void {
    const hashes = this.#hashes;
    if (!hashes) return;
    for (let end = 1, hash = 0; end <= text.length; end++) {
      hash = roll(hash, text.charCodeAt(end - 1));
      if (end >= RUN && hashes[hash] === 1 && this.#runs.has(text.slice(end - RUN, end))) {
        hidden.fill(1, end - RUN, end);
      }
    }
  }

  #hidePiecesAtCuts(text: string, hidden: Uint8Array): void {
    for (const cut of positionsOf("…", text)) {
      const end = text[cut - 1] === '"' ? cut - 1 : cut;
      const start = text[cut + 1] === '"' ? cut + 2 : cut + 1;
      for (let length = PIECE; length < RUN; length++) {
        const from = Math.max(0, end - length);
        if (this.#starts.has(text.slice(from, end))) hidden.fill(1, from, end);
        if (this.#ends.has(text.slice(start, start + length))) {
          hidden.fill(1, start, start + length);
        }
      }
    }
  }
}

/** A hash of the last RUN characters: each older one has been shifted out. */
function roll(hash: number, character: number): number {
  return ((hash << HASH_SHIFT) ^ Math.imul(character, 0x9E37)) & (HASH_SIZE - 1);
}

function* positionsOf(part: string, text: string): Generator<number> {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) yield at;
}
