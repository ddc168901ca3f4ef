/** Keys for which a translator had no text, and gave the key back or another locale's text. */

import { textOf } from "../../php/value.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { firstOfEach } from "./repeats.ts";

/** A sentence is its own key, and rightly comes back in the language that it is written in. */
const DOTTED_KEY = /^[\w:/-]+(\.[\w-]+)+$/;
/** A product, a host and a version are their own text too. */
const DOTTED_NAME = /^([A-Z]\w*\.\w+|[\w.-]+\.(com|org|net|io)|v?[\d.]+)$/;

export function untranslatedKeys(trace: Trace): SilentFailure[] {
  const asks = trace.callsNamed(trace.frameworks.translators).flatMap(
    (call) => {
      const key = textOf(trace.argument(call, 0)) ?? "";
      const ask = DOTTED_KEY.test(key) && !DOTTED_NAME.test(key) ? leadingCall(trace, call) : 0;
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

export function fallbackTranslations(trace: Trace): SilentFailure[] {
  const found = trace.frameworks.localeLookups.flatMap(({ method, localeAt }) => {
    const lookups = Map.groupBy(
      trace.callsNamed(method),
      (call) => trace.parent(call),
    );
    return [...lookups].flatMap(([translator, calls]) => {
      const [wanted, used] = [calls[0], calls.at(-1)].map((call = 0) =>
        textOf(trace.argument(call, localeAt))
      );
      const ask = leadingCall(trace, translator);
      const text = textOf(trace.result(calls.at(-1) ?? 0));
      return ask && wanted && used && wanted !== used && text && text === textOf(trace.result(ask))
        ? [{ ask, wanted, used }]
        : [];
    });
  });
  return firstOfEach(found, ({ ask }) => trace.tracedResult(ask)).map((
    { ask, wanted, used, count },
  ) => ({
    call: describeCall(trace, ask),
    count,
    isGrave: false,
    fault: { kind: "fallbackLocale", wanted, used },
  }));
}
