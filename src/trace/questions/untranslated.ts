/** Keys that a translator gave back, as it does when it has no text for them. */

import { textOf } from "../../php/value.ts";
import type { SilentFailure } from "../answers/story.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

/** A sentence is its own key, and rightly comes back in the language that it is written in. */
const DOTTED_KEY = /^[\w:/-]+(\.[\w-]+)+$/;

export function untranslatedKeys(trace: Trace): SilentFailure[] {
  const asks = trace.callsOf(({ name }) => trace.frameworks.translators.includes(name)).flatMap(
    (call) => {
      const key = textOf(trace.argument(call, 0)) ?? "";
      const ask = DOTTED_KEY.test(key) ? leadingCall(trace, call) : 0;
      return ask && [call, ask].every((each) => textOf(trace.result(each)) === key) ? [ask] : [];
    },
  );
  const keys = Map.groupBy(new Set(asks), (ask) => trace.tracedResult(ask));
  return [...keys.values()].map(([first = 0, ...others]) => ({
    call: describeCall(trace, first),
    count: others.length + 1,
    isGrave: false,
    fault: { kind: "untranslated" },
  }));
}
