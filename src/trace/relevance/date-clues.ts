/** What changes a date or a number's spelling, far from where that shows and with no assignment. */

import { textOf } from "../../php/value.ts";
import { DATE_METHOD } from "../flow/date-changes.ts";
import { changesDate } from "../questions/changed-dates.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import type { Clue } from "./rank.ts";

type CluePoint = Omit<Clue, "weight">;

const DATE_CHANGES_WEIGHED = 3;
const GOES_BY_LOCALE = /^(Number|IntlDate|Message)Formatter::|^Collator::|^(strftime|localeconv)$/;

function pointOf(trace: Trace, call: number, isTelling: boolean): CluePoint {
  return { call: trace.parent(call), offset: trace.end(call), line: trace.line(call), isTelling };
}

/** The project overrode the zone that a library had set, which every later date goes by. */
export function zoneChange(trace: Trace): CluePoint[] {
  const calls = [...trace.callsNamed("date_default_timezone_set")];
  const [first, call] = [calls[0], calls.at(-1)];
  if (!first || !call || !trace.isFromProject(call)) return [];
  if (trace.tracedArguments(first)[0] === trace.tracedArguments(call)[0]) return [];
  return [pointOf(trace, call, true)];
}

/** The project line that chose the locale by which one of `frames` formatted or parsed. */
export function localeChange(trace: Trace, frames: readonly number[]): CluePoint[] {
  const use = trace.callsOf(({ name }) => GOES_BY_LOCALE.test(name))
    .find((call) => frames.includes(trace.parent(call)));
  const calls = trace.callsOf(
    ({ name }) => /^(Locale::setDefault|setlocale)$/.test(name),
    { to: use ?? 0 },
  ).toArray();
  const localeOf = (call = 0): string | undefined => trace.tracedArguments(call).at(-1);
  const change = calls.findLast((call) => leadingCall(trace, call) > 0);
  return change && localeOf(change) === localeOf(calls.at(-1))
    ? [pointOf(trace, leadingCall(trace, change), true)]
    : [];
}

/** A date that is changed in place gets no assignment, and one that is parsed in a zone keeps its text. */
export function dateChanges(trace: Trace, text: string): CluePoint[] {
  const parsesInZone = (call: number): boolean =>
    trace.tracedArguments(call).some((traced) => traced.startsWith("class DateTimeZone ")) &&
    trace.arguments(call).some((value) => textOf(value)?.includes(text));
  const calls = trace.callsOf(({ name }) => DATE_METHOD.test(name))
    .filter((call) => trace.isFromProject(call) && (changesDate(trace, call) || parsesInZone(call)))
    .toArray();
  const day = new Date(`${text} UTC`).toJSON()?.slice(0, "2000-01-01".length);
  const exact = day && calls.findLast((call) => trace.tracedResult(call)?.includes(`'${day} `));
  return exact
    ? [pointOf(trace, exact, true)]
    : calls.slice(-DATE_CHANGES_WEIGHED).map((call) => pointOf(trace, call, false));
}
