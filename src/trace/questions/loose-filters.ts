/** A filter that is meant to drop blanks with `!= ''` or `!= null` also drops `false`, and perhaps 0. */

import { partsRead } from "../../php/source/routine-statements.ts";
import { entriesIn, entryNamed, leafText } from "../../php/value.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { routineOf } from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue } from "../reader/values.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

const MAX_EXAMINED = 2000;
const BLANK = /^(''|""|null)$/i;

export async function looseFilters(trace: Trace): Promise<SilentFailure[]> {
  const drops = trace.callsNamed("array_filter")
    .filter((call) => trace.isFromProject(call)).take(MAX_EXAMINED).flatMap((call) => {
      const [callback] = trace.children(call);
      if (callback === undefined || !/=> (FALSE|0)\b/.test(trace.tracedArguments(call)[0] ?? "")) {
        return [];
      }
      const kept = trace.result(call);
      const dropped = kept && !isCutValue(kept) &&
        entriesIn(trace.argument(call, 0)).find(({ name, value }) =>
          /\D/.test(name) && value.kind === "scalar" && /^(false|0)$/.test(leafText(value) ?? "") &&
          !entryNamed(entriesIn(kept), name)
        );
      return dropped ? [{ call, callback, dropped }] : [];
    });
  const found: SilentFailure[] = [];
  const firsts = firstOfEach(drops, ({ call }) => siteKey(trace, call));
  for (const { call, callback, dropped: { name: key, value }, count } of firsts) {
    const operations = (await routineOf(trace, callback))?.statements.flatMap(partsRead)
      .flatMap((part) => part.kind === "operation" ? part : []) ?? [];
    // With any other test beside it, that one may have dropped the value.
    const [test, other] = operations;
    if (test?.operator !== "!=" || other) continue;
    const blank = test.operands.find(({ code }) => BLANK.test(code));
    if (!blank || !test.operands.some(({ kind }) => kind === "variable")) continue;
    const fault = { kind: "looseFilter", key, value, code: test.code } as const;
    found.push({ call: describeCall(trace, call), count, isGrave: true, fault });
  }
  return found;
}
