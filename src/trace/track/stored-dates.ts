/** A date is an object in PHP and a text in the database, so no search for the one finds the other. */

import { textOf, type Value } from "../../php/value.ts";
import { isDate, timeOf } from "../flow/date-changes.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead, Sought } from "./leads.ts";
import { leavesOf } from "./leaves.ts";
import { Needle } from "./needle.ts";

const DAY_LENGTH = "2000-01-01".length;
const MAX_CALLS_READ = 100;

/** For the date that a library's `__get` made: the text that it had kept under that name. */
export function leadOfCastDate(trace: Trace, call: number): Lead | undefined {
  if (trace.callee(call).shortName !== "__get" || trace.isProject(call)) return undefined;
  const [date, name] = [trace.result(call), trace.argument(call, 0)];
  if (!isDate(date)) return undefined;
  const key = textOf(name);
  const last = Math.min(trace.after(call), call + MAX_CALLS_READ);
  for (let inner = call + 1; inner < last; inner++) {
    const text = textOf(trace.argument(inner, 0)) === key ? trace.result(inner) : undefined;
    if (spells(text, date)) {
      return { kind: "result", call: inner, key, needle: Needle.ofValue(text, key) };
    }
  }
  return undefined;
}

/** The one column of a fetched row that spells the date. */
export function columnWithDate(
  row: Value | undefined,
  date: Value | undefined,
): Sought | undefined {
  const [column, other] = row && isDate(date)
    ? leavesOf(row).filter(({ leaf }) => spells(leaf, date))
    : [];
  const key = column?.keys.at(-1);
  return column && !other ? { key, needle: Needle.ofValue(column.leaf, key) } : undefined;
}

/** The text is the date's day, or its day and time. */
function spells(text: Value | undefined, date: Value | undefined): boolean {
  const [start = "", whole] = [textOf(text), timeOf(date)];
  return start.length >= DAY_LENGTH && whole?.startsWith(start) === true;
}
