/** PHP's merges number an array's integer keys anew, which loses them where they were ids or codes. */

import { entriesIn } from "../../php/value.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { isAssignment } from "../flow/body.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { listIn, parseTracedValue } from "../reader/values.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

const RENUMBERS = /^array_merge(_recursive)?$/;
/** These leave gaps in a list, which are no ids. */
const FILTERS = /^array_(filter|unique|diff|intersect)/;
const TAKES_VALUES = /^(array_(values|sum)|implode|join|max|min|in_array)$/;
const MAX_EXAMINED = 2000;
/** A list that was filtered has gaps too, but it seldom starts this late. */
const FIRST_ID = 20;

export function renumberedKeys(trace: Trace): SilentFailure[] {
  const found = trace.callsOf(({ name }) => RENUMBERS.test(name))
    .filter((call) => trace.isFromProject(call) || trace.isFromProject(trace.parent(call)))
    .take(MAX_EXAMINED).flatMap((call) => {
      if (
        !trace.tracedArguments(call).some((traced) => /\[[1-9]\d* => | \d{2,} => /.test(traced))
      ) return [];
      const made = leadingCall(trace, call);
      if (dropsKeysAnyway(trace, call, made)) return [];
      const kept = entriesIn(listIn(trace.result(made))).map(({ name }) => name);
      // A library's own arrays are its own business.
      const given = idsGiven(trace, made);
      const lost = idsGiven(trace, call).filter((id) => given.includes(id) && !kept.includes(id));
      // Once some keys are ids, so are those of the other arrays that are gone too.
      const gone = trace.arguments(call).flatMap((list) => entriesIn(list).map(({ name }) => name))
        .filter((name) => /^\d+$/.test(name) && !kept.includes(name));
      return kept.length > 0 && lost.length > 0 ? [{ made, lost, gone }] : [];
    });
  return firstOfEach(found, ({ made }) => siteKey(trace, made)).map((
    { made, lost, gone, count },
  ) => ({
    call: describeCall(trace, made),
    count,
    isGrave: lost.every((key) => Number(key) >= FIRST_ID),
    fault: { kind: "renumbered", keys: [...new Set([...gone, ...lost])] },
  }));
}

/** A merge of one array is meant to renumber it, and so is one whose next call takes only the values. */
function dropsKeysAnyway(trace: Trace, call: number, made: number): boolean {
  const next = trace.after(made);
  return trace.tracedArguments(call).length < 2 ||
    next <= trace.count && TAKES_VALUES.test(trace.callee(next).name) &&
      trace.tracedArguments(next).includes(trace.tracedResult(made) ?? "");
}

function idsGiven(trace: Trace, call: number): string[] {
  const filtered = [...trace.children(trace.parent(call))]
    .filter((other) => other < call && FILTERS.test(trace.callee(other).name))
    .filter((other) => entriesIn(trace.argument(other, 0))[0]?.name === "0")
    .map((other) => trace.tracedResult(other));
  const given = trace.tracedArguments(call).filter((traced) => !filtered.includes(traced));
  const lists = given.map((traced) =>
    entriesIn(listIn(parseTracedValue(traced))).map(({ name }) => name)
      .filter((name) => /^\d+$/.test(name))
  );
  const tables = lists.filter(([first]) => first !== "0");
  return lists.flatMap((keys) => {
    // A key in two of them was meant to take the other's place.
    const isShared = tables.includes(keys) &&
      tables.some((other) => other !== keys && other.some((key) => keys.includes(key)));
    const areFarApart = keys[0] !== "0" && Math.max(...keys.map(Number)) >= FIRST_ID * keys.length;
    return keys.every((key) => Number(key) >= FIRST_ID) || areFarApart || isShared ||
        wereSetByKey(trace, call, keys)
      ? keys
      : [];
  });
}

/** The caller filled the array under these keys, which no list begins with. */
function wereSetByKey(trace: Trace, call: number, [first]: readonly string[]): boolean {
  return first !== undefined && first !== "0" &&
    trace.body(trace.parent(call), trace.start(call)).take(MAX_EXAMINED)
      .some((event) => isAssignment(event) && event.target.endsWith(`[${first}]`));
}
