/** A merge replaces an inner array whole, so a partial one loses the other's keys. */

import { entriesIn, entryNamed, type Value } from "../../php/value.ts";
import type { SilentFailure, SilentFault } from "../answers/failures.ts";
import { isAssignment } from "../flow/body.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { regexEscape } from "../track/patterns.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

const MAX_EXAMINED = 500;
const SENDS_WHOLE = /^(json_encode|print_r|var_(dump|export)|http_build_query|extract)$/;

type ShallowMerge = SilentFault & { kind: "shallowMerge" };

export async function shallowMerges(trace: Trace): Promise<SilentFailure[]> {
  const found = trace.callsNamed(["array_merge", "array_replace"])
    // A helper such as `wp_parse_args` hands the project's arrays on.
    .filter((call) => trace.isFromProject(call) || trace.isFromProject(trace.parent(call)))
    .take(MAX_EXAMINED).flatMap((call) => {
      const asked = leadingCall(trace, call);
      const [first = "", second = ""] = trace.tracedArguments(call);
      const isOwn = [first, second].every((traced) =>
        traced.includes("=> [") && trace.tracedArguments(asked).includes(traced)
      );
      const fault = isOwn && lossBy(trace.argument(call, 0), trace.result(call));
      return fault && !isMended(trace, asked, fault) ? [{ asked, fault }] : [];
    });
  const failures: SilentFailure[] = [];
  for (const { asked, fault, count } of firstOfEach(found, ({ asked }) => siteKey(trace, asked))) {
    const call = describeCall(trace, asked);
    const isAside = !await isWantedLater(trace, asked, fault);
    failures.push({ call, count, isGrave: false, isAside, fault });
  }
  return failures;
}

/** A loss of keys that the rest of the run neither asks for nor sends out has no effect on it. */
async function isWantedLater(
  trace: Trace,
  merge: number,
  { key, lost }: ShallowMerge,
): Promise<boolean> {
  const names = `(${lost.map(regexEscape).join("|")})\\b`;
  // A loop over the inner array names none of its keys.
  const read = new RegExp(`[[(.>]\\s*['"]?${names}|['"]${regexEscape(key)}['"]\\s*[\\])]`);
  const later = trace.callsOf((each) => trace.isProjectCallee(each), { from: trace.after(merge) });
  const readers = new Set(
    [trace.stack(merge), later].values().flatMap((calls) =>
      calls.map((call) => trace.callee(call))
    ),
  );
  if (readers.values().some((each) => trace.isProjectCallee(each) && trace.mentions(each, read))) {
    return true;
  }
  const isSentWhole = trace.callsOf(({ name }) => SENDS_WHOLE.test(name), {
    from: trace.after(merge),
  })
    .take(MAX_EXAMINED).some((call) =>
      trace.tracedArguments(call).some((traced) => traced.includes(`'${key}' => [`))
    );
  return isSentWhole ||
    !(await trace.search(new RegExp(`['.]${names}'(?! =>)`, "g"), trace.end(merge)).next())
      .done;
}

/** An inner array whose keys are all among the default's is meant to change those, and not to drop the rest. */
function lossBy(defaults: Value | undefined, result: Value | undefined): ShallowMerge | undefined {
  for (const { name: key, value } of entriesIn(defaults)) {
    const inner = entryNamed(entriesIn(result), key)?.value;
    if (value.kind !== "array" || inner?.kind !== "array" || inner.isSizeUnknown) continue;
    const [all = [], kept = []] = [value, inner].map(({ entries }) =>
      entries.map(({ name }) => name)
    );
    const lost = all.filter((name) => !kept.includes(name));
    const isPartial = kept.length > 0 &&
      kept.every((name) => /\D/.test(name) && all.includes(name));
    if (isPartial && lost.length > 0) return { kind: "shallowMerge", key, lost };
  }
  return undefined;
}

/** A later statement of the caller may merge the inner arrays too. */
function isMended(trace: Trace, merge: number, { key, lost }: ShallowMerge): boolean {
  return trace.body(trace.parent(merge)).take(MAX_EXAMINED).filter(isAssignment).some((write) => {
    if (write.offset < trace.start(merge)) return false;
    const inner = entryNamed(entriesIn(parseTracedValue(write.traced)), key)?.value;
    return write.target.includes(`['${key}']`) ||
      lost.every((name) => entryNamed(entriesIn(inner), name));
  });
}
