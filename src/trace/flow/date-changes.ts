/** A method such as `modify` changes a date in place, and leaves no assignment. */

import type { Bytes } from "../../bytes.ts";
import { entriesIn, entryNamed, textOf, type Value } from "../../php/value.ts";
import type { Callee } from "../reader/call-index.ts";
import type { Trace } from "../reader/trace.ts";

const DATE = /(^|\\)(DateTime|Carbon)(Immutable)?$/;
export const DATE_METHOD = /^(DateTime(Immutable)?|\S*Carbon\S*)::/;
export const MUTABLE_DATE = /(^|\\)(DateTime|Carbon)$/;
const CHANGES_DATE = /^(modify|add|sub|set|(start|end|first|last|nth)of|next|previous|__call$)/;

export function isDate(value: Value | undefined): boolean {
  return value?.kind === "object" && DATE.test(value.className);
}

/** A date's day and time, as in `2027-01-11 00:00:00.000000`. */
export function timeOf(date: Value | undefined): Bytes | undefined {
  return textOf(entryNamed(entriesIn(date), "date")?.value);
}

export function isChangingMethod({ shortName }: Callee): boolean {
  return CHANGES_DATE.test(shortName);
}

/** It is a date, and project code changed some date between the two offsets. */
export function mayHaveChanged(
  trace: Trace,
  value: Value,
  { from, to }: { from: number; to: number },
): boolean {
  if (value.kind !== "object" || !MUTABLE_DATE.test(value.className)) return false;
  const frame = trace.callAt(from);
  return trace.callsOf(
    (callee) => DATE_METHOD.test(callee.name) && isChangingMethod(callee),
    { from: frame, to: trace.after(frame) },
  ).some((call) => trace.isFromProject(call) && from < trace.start(call) && trace.end(call) < to);
}
