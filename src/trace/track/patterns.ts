/** Regular expressions that find a text in its escapings, and not inside a longer word or number. */

import { type Bytes, toBytes } from "../../bytes.ts";

export const NUMBER = /^-?\d+(\.\d+)?$/;
/** A shorter text matches only as a whole word. */
export const WORD_LENGTH = 8;
const BLANKS = [" ", "\t", "\n", "\r", "+", "%20", "%0A", "%0D", "\\n", "\\r", "\\t"];
const NO_BREAK_SPACES = ["\u00a0", "\u202f"];

export function regexEscape(bytes: Bytes): string {
  return bytes.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

/** `asWritten` adds the escaping of the place that is searched, such as a trace's. */
export function anySpelling(
  text: string,
  encodeHtml: (text: string) => string,
  asWritten: (bytes: Bytes) => Bytes = (bytes) => bytes,
): string {
  if (NUMBER.test(text)) return numberPattern(text, false);
  const spell = (character: string): Bytes[] => spellingsOf(character, encodeHtml);
  const anyOf = (spellings: Bytes[]): string =>
    `(?:${[...new Set(spellings)].map((each) => regexEscape(asWritten(each))).join("|")})`;
  return text.replace(
    /\s+|[^A-Za-z\d]/gu,
    (character) =>
      /\s/.test(character)
        ? `${anyOf([...BLANKS, ...NO_BREAK_SPACES.flatMap(spell)])}+`
        : anyOf(spell(character)),
  );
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
export function numberPattern(text: string, isRoundToo: boolean): string {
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
export function bounded(pattern: string, text: Bytes): string {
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

/** The ways in which `bytes` spell a text, whatever their letter case. */
export function spellingsInAnyCase(text: string, bytes: Bytes = ""): Bytes[] {
  const wanted = toBytes(text.trim());
  return [...new Set(bytes.match(new RegExp(bounded(regexEscape(wanted), wanted), "gi")))];
}
