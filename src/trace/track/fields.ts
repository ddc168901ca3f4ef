/** A common number, a list or a date is found by no search, but it tells one turn's record from another's. */

import type { Bytes } from "../../bytes.ts";
import { valueChanges } from "../../php/changes.ts";
import { isCompound, type Value } from "../../php/value.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import { isDate, timeOf } from "../flow/date-changes.ts";
import type { Assignment } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { regexEscape } from "./patterns.ts";

/** What was read from some record. Without a key it is a date, which counts under any. */
export interface ReadField {
  readonly key?: Bytes;
  readonly fits: (value: Value) => boolean;
}

const MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";
/** The letters of a date's format that settle its day. */
const DAY_LETTERS: Readonly<Record<string, string>> = {
  d: "(?<day>\\d\\d)",
  j: "(?<day>\\d\\d?)",
  m: "(?<month>\\d\\d)",
  n: "(?<month>\\d\\d?)",
  M: "(?<month>[A-Z][a-z]{2})",
  F: "(?<month>[A-Z][a-z]{2})[a-z]*",
  Y: "(?<year>\\d{4})",
  y: "(?<year>\\d\\d)",
};

export function fieldOf(key: Bytes | undefined, value: Value | undefined): ReadField | undefined {
  const fits = (other: Value): boolean => !!value && valueChanges("", value, other).length === 0;
  if (isDate(value)) return { fits };
  return value && key !== undefined ? { key, fits } : undefined;
}

/** A trace lacks the date that `format` was called on, and the format says how to read it back. */
export function fieldOfFormatted(format: Bytes, text: Bytes): ReadField | undefined {
  const used = new Set<string>();
  const pattern = format.replace(/\\?./gs, (letter) => {
    const group = DAY_LETTERS[letter];
    const name = group?.slice(0, group.indexOf(">"));
    if (group && name && used.size < used.add(name).size) return group;
    return /^[a-z]$/i.test(letter) ? ".+?" : regexEscape(letter.slice(-1));
  });
  const { day, month, year = "" } = new RegExp(`^${pattern}$`).exec(text)?.groups ?? {};
  if (!day || !month) return undefined;
  const number = Number(month) || MONTHS.indexOf(month) / 3 + 1;
  const ending = `${year}-${String(number).padStart(2, "0")}-${day.padStart(2, "0")} `;
  return {
    fits: (value) => timeOf(value)?.includes(ending) === true,
  };
}

/** The latest of a line's writes that has the field, unless all do. `key` is the field's, if it lies within the value. */
export function turnWithField(
  runs: readonly Assignment[],
  field: ReadField,
): { write: Assignment; key: Bytes | undefined } | undefined {
  const found = runs.flatMap((write) => {
    const keys = keysTo(field, parseTracedValue(write.traced), pathOfWrite(write).keys.at(-1));
    return keys && write.operator === "=" ? { write, key: keys.at(-1) } : [];
  });
  return found.length < runs.length ? found[0] : undefined;
}

function keysTo(field: ReadField, value: Value, name: Bytes | undefined): Bytes[] | undefined {
  if ((field.key ?? name) === name && field.fits(value)) return [];
  for (const entry of isCompound(value) ? value.entries : []) {
    const keys = keysTo(field, entry.value, entry.name);
    if (keys) return [entry.name, ...keys];
  }
  return undefined;
}
