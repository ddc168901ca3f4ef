/** A library keeps one record for each key in places where its caller sees only a list. */

import type { KeyedList } from "../../project/framework-calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { isAssignment } from "../flow/body.ts";
import { graveFailuresByLine } from "./repeats.ts";

const MAX_LISTS = 200;
const MAX_ITEMS = 2000;

export function keyedLists(trace: Trace): SilentFailure[] {
  const found = trace.frameworks.keyedLists.flatMap((list) =>
    trace.callsNamed(list.maker).take(MAX_LISTS).flatMap((call) => {
      const asked = leadingCall(trace, call);
      const keys = asked ? keysIn(trace, call, list) : [];
      const repeated = Map.groupBy(keys, (key) => key).values().find((same) => same.length > 1)
        ?.[0];
      if (repeated === undefined || list.needsMix && !mixesClasses(trace, call)) return [];
      const fault = {
        kind: "keyedList",
        key: repeated,
        given: keys.length,
        kept: new Set(keys).size,
        reason: list.reason,
      } as const;
      return [{ asked, fault }];
    }).toArray()
  );
  return graveFailuresByLine(trace, found);
}

function keysIn(trace: Trace, call: number, { keyedBy, takesKey }: KeyedList): string[] {
  return trace.callsNamed(keyedBy, { from: call, to: trace.after(call) })
    .take(MAX_ITEMS)
    .flatMap((each) =>
      [(takesKey ? trace.tracedArguments(each)[0] : trace.tracedResult(each)) ?? []].flat()
    )
    .toArray();
}

/** The call's own rows put objects of several classes into its table. */
function mixesClasses(trace: Trace, call: number): boolean {
  const classes = trace.body(call).filter(isAssignment).take(MAX_ITEMS)
    .map(({ traced }) => /class (\S+)/.exec(traced)?.[1]);
  return new Set(classes.filter(Boolean)).size > 1;
}
