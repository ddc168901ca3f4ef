/** Whether a cache's key holds a value, in any of the forms in which keys are written. */

import type { Bytes } from "../../bytes.ts";
import { entriesIn, type Entry, leafText, textOf, type Value } from "../../php/value.ts";
import { isDate, timeOf } from "../flow/date-changes.ts";
import type { Trace } from "../reader/trace.ts";
import { idOfRecord, leavesOf } from "../track/leaves.ts";
import type { CapturedVariable } from "./captured-variables.ts";

const SMALL_OBJECT = 3;
/** A year, or a padded number, has a fixed length and so needs nothing after it. */
const YEAR = /^(19|20)\d\d$/;
const PADS = /^(v?sprintf|str_pad)$/;

/** The variable if the key has nothing of it, or else the fields of a small object that the key has only in part. */
export function partsLeftOut(
  trace: Trace,
  capture: CapturedVariable,
  parts: Bytes,
  making: readonly number[],
  all: readonly CapturedVariable[],
): Entry[] {
  const { name, value, isUsedWhole } = capture;
  if (isLeftOut(trace, capture, parts, making) && !isWithinWord(value, parts, all)) {
    return [{ name, value }];
  }
  const isSmall = value.kind === "object" && isUsedWhole && !isDate(value) &&
    value.size <= SMALL_OBJECT &&
    idOfRecord(value) === undefined &&
    value.entries.every((field) => /\w/.test(textOf(field.value) ?? ""));
  const lacking = (isSmall ? value.entries : []).filter((field) =>
    !hasLettersOf(parts, textOf(field.value) ?? "")
  );
  return lacking.length < entriesIn(value).length
    ? lacking.map((field) => ({ name: `${name}->${field.name}`, value: field.value }))
    : [];
}

/** The whole numbers that follow each other in a key with nothing between them, as 1 and 12 do in 112. */
export function numbersRunTogether(
  trace: Trace,
  captures: readonly CapturedVariable[],
  parts: Bytes,
  making: readonly number[],
): Entry[] {
  if (making.some((call) => PADS.test(trace.callee(call).name))) return [];
  const words = wordsOf(parts);
  const numbers = captures.filter(({ value }) => {
    const text = value.kind === "scalar" ? leafText(value) ?? "" : "";
    return /^\d+$/.test(text) && !YEAR.test(text) && !words.includes(` ${text} `);
  });
  return numbers.flatMap((first) =>
    numbers.filter((next) =>
      next !== first && parts.includes(`${leafText(first.value)}${leafText(next.value)}`)
    ).map((next) => [first, next])
  )[0] ?? [];
}

/** A key may have a value with nothing between it and the next, unless that word is another variable's. */
function isWithinWord(value: Value, parts: Bytes, all: readonly CapturedVariable[]): boolean {
  const taken = all.flatMap((each) => [...leavesOf(each.value)])
    .flatMap(({ leaf }) => wordsOf(leafText(leaf) ?? "").split(" "));
  const rest = wordsOf(parts).split(" ").filter((word) => !taken.includes(word)).join(" ");
  const sought = wordsOf(leafText(value) ?? "").trim();
  return sought !== "" &&
    (sought.includes(" ") ? hasLettersOf(parts, sought) : rest.includes(sought));
}

function isLeftOut(
  trace: Trace,
  { value, isUsedWhole }: CapturedVariable,
  parts: Bytes,
  making: readonly number[],
): boolean {
  const words = wordsOf(parts);
  const isIn = (text: Bytes | undefined): boolean =>
    text !== undefined && text.length > 0 && words.includes(wordsOf(text));
  // A key may have a date in any format, and each has its year or is a long number.
  if (isDate(value)) {
    return !parts.includes(timeOf(value)?.slice(0, 4) ?? "") && !/\d{6}/.test(parts);
  }
  if (value.kind === "object") {
    const leaves = [...leavesOf(value)];
    const className = value.className.replace(/.*\\/, "");
    // A proxy shows only its id, and its getters tell the rest.
    const got = making.filter((call) => trace.callee(call).name.includes(`\\${className}::`))
      .map((call) => trace.result(call));
    return isUsedWhole && idOfRecord(value) !== undefined &&
      ![...leaves.map(({ leaf }) => leaf), ...got].some((each) => isIn(leafText(each)));
  }
  const text = value.kind === "string" || /^-?[\d.]+$/.test(leafText(value) ?? "")
    ? leafText(value)
    : undefined;
  // A function may have turned it into what the key has, as an e-mail address into a user's id.
  const isTurned = (call: number): boolean =>
    trace.arguments(call).some((given) => leafText(given) === text) &&
    [...leavesOf(trace.result(call) ?? value)].some(({ leaf }) => isIn(leafText(leaf)));
  // A store may have been made for it, as with a folder or a namespace of its own.
  const makesStore = (call: number): boolean =>
    trace.callee(call).shortName === "__construct" && !trace.isProject(call) &&
    trace.arguments(call).some((given) =>
      wordsOf(textOf(given) ?? "").includes(wordsOf(text ?? ""))
    );
  return Boolean(text) && !isIn(text) && !making.some((call) => isTurned(call) || makesStore(call));
}

/** A key may join a text's words by other separators, or by none. */
function hasLettersOf(parts: Bytes, text: Bytes): boolean {
  return wordsOf(parts).replaceAll(" ", "").includes(wordsOf(text).replaceAll(" ", ""));
}

/** In lower case, with one space around each word and each number. */
export function wordsOf(text: Bytes): Bytes {
  return ` ${text.toLowerCase().match(/[a-z\x80-\xff]+|\d+/g)?.join(" ") ?? ""} `;
}
