import { positionsOf, withMasks } from "./masks.ts";
import { isMereKeyName, isSecretName } from "./secret-names.ts";
import { spellingsOf, UNIQUE_LENGTH } from "./secret-spellings.ts";
import { secretsInSetting } from "./setting-secrets.ts";

export type EnvironmentEntry = readonly [name: string, value: string];

/** A worker may see a new password with every job, so the ones longest out of use are forgotten. */
const MAX_SECRETS = 500;
/** Next to a cut, this much of a secret is taken to be the secret. */
const PIECE = 6;
/** The same, where the piece does not begin a word. */
const PIECE_IN_WORD = 9;
const NO_VALUE = /^(|null|true|false|\(null\)|\$\{\w+\})$/i;
/** A text that an application may well hold for another reason: a short one, a word or a number. */
const ORDINARY = /^(.{0,5}|[A-Z]?[a-z]{0,11}|[A-Z]{0,11}|\d{0,11})$/s;
/** A name such as `created_at` or `orders.new`. */
const JOINED_WORDS = /^[a-z]{1,12}([_.:][a-z]{1,12}){1,3}$/;
const CUT_AFTER = /^["']?(…|\.\.\.)/;
const CUT_BEFORE = /…["']?$/;
/** What stands between a name and its value: in our results, in JSON, in SQL or in a query string. */
const NAME_BEFORE = /([\w.-]+)\\?["'`]?\]?(?:(?: ?(?:=>|=|:) ?)\\?["']|=)$/;
const USER_BEFORE = /:\/\/[^\s/:@]*:$/;

interface AppSecret {
  readonly spellings: readonly string[];
  /** Other text may read the same, so it is masked only where it is called a secret. */
  readonly isOrdinary: boolean;
}

/**
 * The secrets of the debugged application. People choose these, and in development they are often
 * words such as `password`. So they are masked only whole, or at a cut.
 */
export class AppSecrets {
  /** By their values, the one last seen at the end. */
  readonly #secrets = new Map<string, AppSecret>();

  /** Takes an environment with its `.env` files. `script` is the path of the running script. */
  learnSettings(settings: readonly EnvironmentEntry[], script: string): void {
    const plain = settings.filter((setting) => secretsInSetting(...setting).length === 0);
    // A password that is also the database's name, or a folder's, turns up in harmless places.
    const harmless = new Set([
      ...script.split("/"),
      ...plain.map(([, value]) => value).filter(({ length }) => length < UNIQUE_LENGTH),
    ]);
    for (const [name, value] of settings) {
      for (const secret of secretsInSetting(name, value)) {
        this.#add(
          secret,
          harmless.has(secret) || (isMereKeyName(name) && JOINED_WORDS.test(secret)),
        );
      }
    }
  }

  /** Takes a value that the code itself marks as sensitive. */
  learn(value: string): void {
    this.#add(value, this.#secrets.get(value)?.isOrdinary ?? false);
  }

  mask(text: string): string {
    if (this.#secrets.size === 0) return text;
    const hidden = new Uint8Array(text.length);
    for (const { spellings, isOrdinary } of this.#secrets.values()) {
      for (const spelling of spellings) {
        const ranges = isOrdinary ? namedRanges(spelling, text) : allRanges(spelling, text);
        for (const [start, end] of ranges) hidden.fill(1, start, end);
      }
    }
    return withMasks(text, hidden);
  }

  #add(value: string, isHarmless: boolean): void {
    if (NO_VALUE.test(value)) return;
    const spellings = this.#secrets.get(value)?.spellings ??
      [...spellingsOf(value), ...linesOfKey(value)];
    this.#secrets.delete(value);
    this.#secrets.set(value, { spellings, isOrdinary: isHarmless || ORDINARY.test(value) });
    const [oldest = ""] = this.#secrets.keys();
    if (this.#secrets.size > MAX_SECRETS) this.#secrets.delete(oldest);
  }
}

/** A key in PEM form is also shown line by line. */
function linesOfKey(value: string): string[] {
  return value.split(/\r?\n|\\n/).filter((line) =>
    line !== value && line.length >= UNIQUE_LENGTH && !line.startsWith("-----")
  );
}

type TextRange = readonly [start: number, end: number];

function isWordEdge(text: string, at: number): boolean {
  return !/^[A-Za-z\d]{2}$/.test(text.slice(Math.max(0, at - 1), at + 1));
}

/** Where `spelling` is the whole value of a name such as `password`, or a URL's password. */
function* namedRanges(spelling: string, text: string): Generator<TextRange> {
  for (const start of positionsOf(spelling, text)) {
    const end = start + spelling.length;
    const [before, next] = [text.slice(Math.max(0, start - 80), start), text[end] ?? "\n"];
    if (next === "@" && USER_BEFORE.test(before)) yield [start, end];
    const isWhole = before.endsWith("=") ? /[\s&;"')]/.test(next) : /["'\\]/.test(next);
    const name = isWhole ? NAME_BEFORE.exec(before)?.[1] ?? "" : "";
    // A bare `$key` is most often an array's key.
    if (name.toLowerCase() !== "key" && isSecretName(name)) yield [start, end];
  }
}

/** Where `spelling` is whole and no part of a longer word, or where a cut has left a piece of it. */
function* allRanges(spelling: string, text: string): Generator<TextRange> {
  for (const start of positionsOf(spelling.slice(0, PIECE), text)) {
    let length = PIECE;
    while (length < spelling.length && text[start + length] === spelling[length]) length++;
    const end = start + length;
    const isSecret = length < spelling.length
      ? (length >= PIECE_IN_WORD || isWordEdge(text, start)) &&
        CUT_AFTER.test(text.slice(end, end + 4))
      : length >= UNIQUE_LENGTH || (isWordEdge(text, start) && isWordEdge(text, end));
    if (isSecret) yield [start, end];
  }
  for (const at of positionsOf(spelling.slice(-PIECE), text)) {
    const end = at + PIECE;
    let length = PIECE;
    while (length < spelling.length && text[end - length - 1] === spelling.at(-length - 1)) {
      length++;
    }
    const start = end - length;
    if (CUT_BEFORE.test(text.slice(Math.max(0, start - 2), start))) yield [start, end];
  }
}
