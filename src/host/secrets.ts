import { AppSecrets } from "./app-secrets.ts";
import { type Header, isPlainHeader } from "./header.ts";
import { positionsOf, withMasks } from "./masks.ts";
import {
  base64SpellingsOf,
  ownPartsOf,
  randomStretchesOf,
  secretParts,
  secretsInUrl,
  spellingsOf,
} from "./secret-spellings.ts";

/** Shorter values are too likely to be ordinary text. */
const RUN = 8;
/** Next to a cut, this little of a secret is taken to be the secret. */
const PIECE = 3;

/** Laravel sets new values with each response, so the ones longest out of use are forgotten. */
const MAX_COOKIES = 200;

/** JSON in base64, as in a JWT or a Laravel cookie. Any two of those share long runs. */
const ENCODED_JSON = /(?<![\w+/%.-])eyJ[\w+/%.-]+/g;

const HASH_SHIFT = 2;
const HASH_SIZE = 1 << (RUN * HASH_SHIFT);

/** Learns the secrets in headers, and hides them, whole or in part, in any text. */
export class Secrets {
  readonly app = new AppSecrets();
  /** Every run of RUN characters in every spelling of every secret's own parts. */
  readonly #runs = new Set<string>();
  /** Marks the hashes of `#runs`, which spares most positions of a text the lookup. */
  #hashes: Uint8Array | undefined;
  readonly #starts = new Set<string>();
  readonly #ends = new Set<string>();
  /** The spellings of whole secrets, also of values such as `Bearer abc` with no long part. */
  readonly #wholes = new Set<string>();
  /** The jars' values, the one last used at the end. */
  #cookieValues = new Set<string>();
  #cookies: Secrets | undefined;

  learn(headers: readonly Header[]): void {
    for (const [name, rawValue] of headers) {
      const value = rawValue.trim();
      if (/^referer$/i.test(name)) secretsInUrl(value).forEach((secret) => this.#add(secret));
      if (isPlainHeader(name) || value.length < RUN) continue;
      const parts = secretParts([name, value]);
      const long = parts.filter((part) => part.length >= RUN);
      long.forEach((part) => this.#add(part));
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

  mask(text: string): string {
    return this.app.mask(this.maskHeaders(text));
  }

  /** PHP cuts values with no mark, so in DBGp traffic a secret's start or end is masked anywhere. */
  maskTraffic(unmasked: string): string {
    const text = this.mask(unmasked);
    const hidden = new Uint8Array(text.length);
    for (const piece of [...this.#starts, ...this.#ends].filter(({ length }) => length > PIECE)) {
      for (const at of positionsOf(piece, text)) hidden.fill(1, at, at + piece.length);
    }
    return withMasks(text, hidden);
  }

  /** Leaves the application's secrets, for a value that the agent asked for by name. */
  maskHeaders(unmasked: string): string {
    const text = this.#cookies?.maskHeaders(unmasked) ?? unmasked;
    if (!this.#hashes && this.#wholes.size === 0) return text;
    const hidden = new Uint8Array(text.length);
    this.#hideRuns(text, hidden);
    for (const { 0: token, index } of text.matchAll(ENCODED_JSON)) {
      // A token that is ours only in places is another token of the same kind.
      const marks = hidden.subarray(index, index + token.length);
      if (marks.subarray(0, -1).includes(0)) marks.fill(0);
    }
    this.#hidePiecesAtCuts(text, hidden);
    for (const whole of this.#wholes) {
      for (const at of positionsOf(whole, text)) hidden.fill(1, at, at + whole.length);
    }
    return withMasks(text, hidden);
  }

  #add(secret: string): void {
    if (secret.length < RUN) return;
    for (const spelling of [...spellingsOf(secret), ...base64SpellingsOf(secret)]) {
      this.#wholes.add(spelling);
    }
    for (const part of ownPartsOf(secret).filter(({ length }) => length >= RUN)) {
      base64SpellingsOf(part).forEach((spelling) => this.#addRuns(spelling));
      for (const spelling of spellingsOf(part)) {
        this.#addRuns(spelling);
        for (let length = PIECE; length < RUN; length++) {
          this.#starts.add(spelling.slice(0, length));
          this.#ends.add(spelling.slice(-length));
        }
      }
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
