import { type Bytes, toBytes } from "../../bytes.ts";
import {
  type Compound,
  type Entry,
  entryNamed,
  isCompound,
  leafText,
  type Value,
} from "../../php/value.ts";
import { escapeAsTraced, parseTracedValue } from "../reader/values.ts";

/** Where in a value a text stands. */
export interface Holding {
  readonly keys: readonly Bytes[];
  /** The string or number that holds it. */
  readonly leaf: Value;
  /** It lies in an object that has a class, which is seldom what a call is about. */
  readonly isInObject: boolean;
  /** The text is the last of `keys`, and `leaf` is that key. */
  readonly isKey?: boolean;
}

const NUMBER = /^-?\d+(\.\d+)?$/;
/** A shorter text matches only as a whole word. */
const WORD_LENGTH = 8;
/** A longer value is followed by its start. */
const FOLLOWED_BYTES = 80;
const BLANKS = [" ", "\t", "\n", "\r", "+", "%20", "%0A", "%0D", "\\n", "\\r", "\\t"];
const NO_BREAK_SPACES = ["\u00a0", "\u202f"];

export function regexEscape(bytes: Bytes): string {
  return bytes.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

/** It is rare enough that meeting it again means something. */
export function isDistinctive(text: Bytes): boolean {
  return NUMBER.test(text)
    ? text.replace(/\D/g, "").replace(/^0+|0+$/g, "").length >= 3
    : text.length >= 4 && !/^(true|false|null)$/.test(text);
}

/** The strings and scalars in a value, with their keys. */
export function* leavesOf(
  value: Value,
  keys: Bytes[] = [],
  isInObject = false,
): Generator<Holding> {
  if (!isCompound(value)) return yield { keys, leaf: value, isInObject };
  const isInner = isInObject || (value.kind === "object" && value.className !== "stdClass");
  for (const entry of value.entries) {
    if (tellsPlaceInCode(value, entry)) continue;
    yield* leavesOf(entry.value, [...keys, entry.name], isInner);
  }
}

/** A closure, an exception and a stack's frame hold their line, which is none of the run's data. */
function tellsPlaceInCode({ className, entries }: Compound, { name }: Entry): boolean {
  if (className === "Closure") return name === "name" || name === "line";
  return name === "line" && leafText(entryNamed(entries, "file")?.value)?.endsWith(".php") === true;
}

/** One character as it is, and as HTML, JSON, URLs and SQL escape it. */
function spellingsOf(character: string, encodeHtml: (text: string) => string): Bytes[] {
  const code = character.codePointAt(0) ?? 0;
  const hex = (number: number, length: number): string[] => {
    const digits = number.toString(16).padStart(length, "0");
    return [digits, digits.toUpperCase()];
  };
  const bytes = toBytes(character);
  const escaped = (units: string, prefix: string, length: number): string[] =>
    [0, 1].map((style) =>
      units.split("").map((unit) => prefix + hex(unit.charCodeAt(0), length)[style]).join("")
    );
  return [
    encodeHtml(character),
    `&#${code};`,
    `&#${String(code).padStart(3, "0")};`,
    ...hex(code, 2).map((digits) => `&#x${digits};`),
    ...escaped(character, "\\u", 4),
    ...escaped(bytes, "%", 2),
    ...`"'/\\`.includes(character) ? [`\\${character}`] : [],
    ...character === "'" ? ["''"] : [],
    bytes,
  ];
}

/** `17.10` is also `17.1`. A round number is left alone, as `17.00` would match every 17. */
function numberPattern(text: string, isRoundToo: boolean): string {
  const [whole = "", fraction = ""] = text.split(".");
  const digits = fraction.replace(/0+$/, "");
  if (digits !== "") return `${whole}\\.${digits}0*`;
  return isRoundToo || fraction === "" ? `${whole}(?:\\.0+)?` : regexEscape(text);
}

/** A comma is part of a number only before its decimals or a group of three. Any other parts two fields. */
function commaBefore(text: Bytes): string {
  if (/^\d{3}(?!\d)/.test(text)) return String.raw`|(?<![\d.])\d{1,3},`;
  return /^\d{1,2}(?![.,]?\d)/.test(text) ? String.raw`|\d,` : "";
}

function commaAfter(text: Bytes): string {
  if (/[.,]\d{1,2}$/.test(text)) return "";
  const group = /(?<!\d)\d{1,3}$/.test(text) ? String.raw`|,\d{3}(?!\d)` : "";
  return String.raw`|,\d{1,2}(?![.,]?\d)${group}`;
}

/** Keeps `0,00` from matching in `10,00`, and `Ann` in `Annex`. A blank may be escaped. */
function bounded(pattern: string, text: Bytes): string {
  const isShort = text.length < WORD_LENGTH || NUMBER.test(text);
  const edge = isShort ? "[A-Za-z\\d]" : "\\d";
  const afterEscape = String.raw`(?<=\\[nrt]|\\u[\da-fA-F]{4}|%[0-389AB][\dA-F])`;
  const start = /^\d/.test(text)
    ? `(?<!${edge}|\\d\\.${commaBefore(text)})`
    : isShort && `(?<!${edge})`;
  const end = /\d$/.test(text) ? `(?!${edge}|\\.\\d${commaAfter(text)})` : isShort && `(?!${edge})`;
  return [
    start && /^\w/.test(text) ? `(?:${start}|${afterEscape})` : "",
    pattern,
    end && /\w$/.test(text) ? end : "",
  ].join("");
}

const WORD_REACH = 16;
const LONG_TEXT = 100;

/** A text or a number to look for, in the rows of a trace and in parsed values. */
export class Needle {
  readonly text: Bytes;
  readonly isDistinctive: boolean;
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
  readonly #isKeyToo: boolean;

  private constructor(
    text: Bytes,
    patterns: { inRows: string; inBytes: string; inLeaf?: string },
    scope: { key?: Bytes; isGiven: boolean; isFieldName?: boolean; isKeyToo?: boolean },
  ) {
    this.text = text;
    this.isDistinctive = isDistinctive(text);
    this.inRows = new RegExp(patterns.inRows, "g");
    this.#inBytes = new RegExp(patterns.inBytes, "g");
    this.#inLeaf = new RegExp(patterns.inLeaf ?? patterns.inBytes);
    this.#key = scope.key;
    this.#isAnywhere = scope.isGiven || this.isDistinctive;
    this.isFieldName = scope.isFieldName ?? false;
    this.#isKeyToo = this.isFieldName || (scope.isKeyToo ?? false);
  }

  /** The user's text, in any escaping. The name of a request's field is also found as a key. */
  static async spelled(
    given: string,
    { isFieldName = false, isKeyToo = false } = {},
  ): Promise<Needle> {
    const { encodeHTML } = await import("entities");
    const text = given.trim();
    const spell = (character: string): Bytes[] => spellingsOf(character, encodeHTML);
    const pattern = (asWritten: (bytes: Bytes) => Bytes): string => {
      const anyOf = (spellings: Bytes[]): string =>
        `(?:${[...new Set(spellings)].map((each) => regexEscape(asWritten(each))).join("|")})`;
      return NUMBER.test(text)
        ? numberPattern(text, false)
        : text.replace(/\s+|[^A-Za-z\d]/gu, (character) =>
          /\s/.test(character)
            ? `${anyOf([...BLANKS, ...NO_BREAK_SPACES.flatMap(spell)])}+`
            : anyOf(spell(character)));
    };
    const bytes = toBytes(text);
    const patterns = {
      inRows: pattern(escapeAsTraced),
      inBytes: bounded(pattern((b) => b), bytes),
    };
    return new Needle(bytes, patterns, { isGiven: true, isFieldName, isKeyToo });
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
    }, { key, isGiven: false });
  }

  /** The same text, expected under another key. */
  under(key: Bytes | undefined): Needle {
    const [inRows, inBytes, inLeaf] = [
      this.inRows.source,
      this.#inBytes.source,
      this.#inLeaf.source,
    ];
    return new Needle(this.text, { inRows, inBytes, inLeaf }, { key, isGiven: this.#isAnywhere });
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
    return bytes.replace(this.#inBytes, "") === "";
  }

  find(value: Value | undefined): Holding | undefined {
    if (!value) return undefined;
    let found: Holding | undefined;
    for (const holding of leavesOf(value)) {
      const text = leafText(holding.leaf);
      if (text === undefined || !this.#inLeaf.test(text) && !this.#isBacking(holding.leaf)) {
        continue;
      }
      if (holding.keys.length === 0 || holding.keys.at(-1) === this.#key) return holding;
      if (this.#isAnywhere) found ??= holding;
    }
    const mayBeKey = this.#isKeyToo ||
      this.#isAnywhere && this.isDistinctive && /\d/.test(this.text);
    return found ?? (mayBeKey ? this.#findKey(value, []) : undefined);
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
