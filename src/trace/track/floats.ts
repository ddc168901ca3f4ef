/** PHP prints a float with 14 digits. A trace of Xdebug 3.4 has it in full, as `259.20000000000005`. */

import type { Bytes } from "../../bytes.ts";
import { NUMBER, regexEscape } from "./patterns.ts";

const PRINTED_DIGITS = 14;
const FULL_DIGITS = 17;
/** It is less than a step of the last printed digit, and more than a float's own error. */
const OFFSET = 1e-15;

/** A float with more digits than PHP prints, as it is printed. Any other text stays as it is. */
export function asPrinted(text: Bytes): Bytes {
  const isLong = text.length > PRINTED_DIGITS && text.includes(".") && NUMBER.test(text);
  return isLong ? String(Number(Number(text).toPrecision(PRINTED_DIGITS))) : text;
}

/** Patterns for the floats just above and just below a number, among which are all that print as it. */
export function unroundedPatterns(text: string): string[] {
  if (!NUMBER.test(text) || Number(text) === 0) return [];
  return [1 + OFFSET, 1 - OFFSET]
    .map((factor) => (Number(text) * factor).toPrecision(FULL_DIGITS))
    .filter((full) => NUMBER.test(full))
    .map((full) => full.slice(0, PRINTED_DIGITS - FULL_DIGITS))
    .filter((start) => start.includes("."))
    .map((start) => `${regexEscape(start)}\\d+`);
}
