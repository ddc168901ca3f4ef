import { type Bytes, toBytes } from "../../bytes.ts";
import { leafText, type Value } from "../../php/value.ts";
import { escapeAsTraced, parseTracedValue } from "../reader/values.ts";
import { asPrinted, unroundedPatterns } from "./floats.ts";
import { type Holding, leavesOf } from "./leaves.ts";
import {
  anySpelling,
  bounded,
  NUMBER,
  numberPattern,
  regexEscape,
  WORD_LENGTH,
} from "./patterns.ts";

/** A longer value is followed by its start. */
const FOLLOWED_BYTES = 80;
const WORD_REACH = 16;
const LONG_TEXT = 100;

/** It is rare enough that meeting it again means something. */
export function isDistinctive(text: Bytes): boolean {
  return NUMBER.test(text)
    ? text.replace(/\D/g, "").replace(/^0+|0+$/g, "").length >= 3
    : text.length >= 4 && !/^(true|false|null)$/.test(text);
}

/** A text or a number to look for, in the rows of a trace and in parsed values. */
export class Needle {
  readonly text: Bytes;
  readonly isDistinctive: boolean;
  /** The user gave the text, which may be any part of a value. */
  readonly isSpelled: boolean;
  /** The text is the name of a field of the request. */
  readonly isFieldName: boolean;
  /** Finds the rows that may hold it. */
  readonly inRows: RegExp;
  readonly #inBytes: RegExp;
  /** A short value that is followed must be all of a string, not a word in it. */
  readonly #inLeaf: RegExp;
  /** A common value counts only on its own, or under this key. */
  readonly #key: Bytes | undefined;
  readonly #isAnywhere: boolean;
  /** The run had it as an array's key. */
  readonly isKeyName: boolean;

  private constructor(
    text: Bytes,
    patterns: { inRows: string; inBytes: string; inLeaf?: string },
    scope: { key?: Bytes; isSpelled: boolean; isFieldName?: boolean; isKeyName?: boolean },
  ) {
    this.text = text;
    this.isDistinctive = isDistinctive(text);
    this.inRows = new RegExp(patterns.inRows, "g");
    this.#inBytes = new RegExp(patterns.inBytes, "g");
    this.#inLeaf = new RegExp(patterns.inLeaf ?? patterns.inBytes);
    this.#key = scope.key;
    this.isSpelled = scope.isSpelled;
    this.#isAnywhere = scope.isSpelled || this.isDistinctive;
    this.isFieldName = scope.isFieldName ?? false;
    this.isKeyName = scope.isKeyName ?? false;
  }

  /** The user's text, in any escaping. The name of a request's field is also found as a key. */
  static async spelled(
    given: string,
    { isFieldName = false, isKeyName = false } = {},
  ): Promise<Needle> {
    const { encodeHTML } = await import("entities");
    const text = given.trim();
    const bytes = toBytes(text);
    const patterns = {
      inRows: [anySpelling(text, encodeHTML, escapeAsTraced), ...unroundedPatterns(text)].join("|"),
      inBytes: bounded(anySpelling(text, encodeHTML), bytes),
    };
    return new Needle(bytes, patterns, { isSpelled: true, isFieldName, isKeyName });
  }

  /** A value that the run had, exactly as it had it. Undefined for an array or an object. */
  static ofValue(value: Value | undefined, key?: Bytes): Needle | undefined {
    const whole = value && leafText(value);
    if (whole === undefined) return undefined;
    const text = whole.slice(0, FOLLOWED_BYTES);
    const isNumber = NUMBER.test(text);
    const plain = isNumber ? numberPattern(text, true) : regexEscape(text);
    const traced = value?.kind === "scalar"
      ? plain.replace(/^[a-z]+$/, (w) => w.toUpperCase())
      : "";
    return new Needle(text, {
      inRows: isNumber ? plain : traced || regexEscape(escapeAsTraced(text)),
      inBytes: bounded(plain, text === whole ? text : `${text} `),
      inLeaf: isNumber || text.length < WORD_LENGTH ? `^${plain}$` : undefined,
    }, { key, isSpelled: false });
  }

  /** The same text, expected under another key. */
  under(key: Bytes | undefined): Needle {
    const [inRows, inBytes, inLeaf] = [
      this.inRows.source,
      this.#inBytes.source,
      this.#inLeaf.source,
    ];
    return new Needle(this.text, { inRows, inBytes, inLeaf }, {
      key,
      isSpelled: this.isSpelled,
      isKeyName: this.isKeyName,
    });
  }

  /** Finds the rows that may hold it as the value of `key`. */
  inRowsUnder(key: Bytes): RegExp {
    const value = this.text === "" ? "'" : `(?:${this.inRows.source})(?![\\w.])`;
    return new RegExp(`[$'>]${regexEscape(escapeAsTraced(key))}'?\\]? =>? '?${value}`, "g");
  }

  /** Where it stands in plain bytes, such as a response or a line of source. */
  positionsIn(bytes: Bytes): number[] {
    return [...bytes.matchAll(this.#inBytes)].map(({ index }) => index);
  }

  /** The first digits and commas in `bytes` of which the text is one or more fields. */
  listAround(bytes: Bytes): Bytes | undefined {
    if (!/^[\d.,]+$/.test(this.text)) return undefined;
    return bytes.matchAll(/\d[\d.]*(?:,\d+(?:\.\d+)?)+/g).map(([list]) => list)
      .find((list) => `,${list},`.includes(`,${this.text},`));
  }

  /** The first longer word in `bytes` of which the text is a part. A number needs letters beside it, as in `750g`. */
  wordAround(bytes: Bytes): Bytes | undefined {
    if (NUMBER.test(this.text)) {
      const [number, letters] = [regexEscape(this.text), `[a-z]{1,${WORD_REACH}}`];
      return new RegExp(`(?<![\\w.])(?:${letters}${number}|${number}${letters})(?!\\w|\\.\\d)`, "i")
        .exec(bytes)?.[0];
    }
    const at = /[a-z]/i.test(this.text) ? bytes.indexOf(this.text) : -1;
    if (at < 0) return undefined;
    const end = at + this.text.length;
    const before = /\w*$/.exec(bytes.slice(Math.max(0, at - WORD_REACH), at))?.[0];
    return `${before}${this.text}${/^\w*/.exec(bytes.slice(end, end + WORD_REACH))?.[0]}`;
  }

  isIn(bytes: Bytes): boolean {
    return bytes.search(this.#inBytes) >= 0;
  }

  /** An integer of a few digits stands in many a long text, as a length or an id. */
  isByChanceIn({ leaf }: Holding): boolean {
    const text = leafText(leaf) ?? "";
    return /^\d{1,4}$/.test(this.text) && text.length > LONG_TEXT;
  }

  /** `bytes` are the text in some escaping, and nothing more. */
  isAllOf(bytes: Bytes): boolean {
    return bytes.replace(this.#inBytes, "") === "" || this.#isPrintOf(bytes);
  }

  /** The user saw a float as it was printed. */
  #isPrintOf(float: Bytes): boolean {
    const printed = this.isSpelled ? asPrinted(float) : float;
    return printed !== float && printed.replace(this.#inBytes, "") === "";
  }

  find(value: Value | undefined): Holding | undefined {
    if (!value) return undefined;
    let found: Holding | undefined;
    for (const holding of leavesOf(value)) {
      if (!this.#isInLeaf(holding.leaf)) continue;
      if (holding.keys.length === 0 || holding.keys.at(-1) === this.#key) return holding;
      if (this.#isAnywhere) found ??= holding;
    }
    const mayBeKey = this.isFieldName || this.isKeyName ||
      this.#isAnywhere && this.isDistinctive && /\d/.test(this.text);
    return found ?? (mayBeKey ? this.#findKey(value, []) : undefined);
  }

  #isInLeaf(leaf: Value): boolean {
    const text = leafText(leaf);
    if (text === undefined) return false;
    return this.#inLeaf.test(text) || this.#isBacking(leaf) ||
      leaf.kind === "scalar" && this.#isPrintOf(text);
  }

  /** A column, a form and JSON hold an enum's case by its value. */
  #isBacking(leaf: Value): boolean {
    return leaf.kind === "scalar" && !!leaf.backing && this.isAllOf(leaf.backing);
  }

  /** Ids and codes are often an array's keys. Most names are left alone, as every record repeats them. */
  #findKey(value: Value, above: readonly Bytes[]): Holding | undefined {
    if (value.kind !== "array") return undefined;
    for (const { name, value: inner } of value.entries) {
      const keys = [...above, name];
      if (name !== this.text) {
        const found = this.#findKey(inner, keys);
        if (found) return found;
        continue;
      }
      const leaf: Value = /^[1-9]\d*$/.test(name)
        ? { kind: "scalar", text: name }
        : { kind: "string", bytes: name, size: name.length };
      return { keys, leaf, isInObject: false, isKey: true };
    }
    return undefined;
  }

  /** The same for a value that is not parsed yet, which most need not be. */
  findTraced(traced: Bytes | undefined): Holding | undefined {
    const mayHold = traced !== undefined && traced.search(this.inRows) >= 0;
    return mayHold ? this.find(parseTracedValue(traced)) : undefined;
  }
}
