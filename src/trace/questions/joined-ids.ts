/** A model that is made from all columns of a join gets the id of the joined table. */

import { toText } from "../../bytes.ts";
import { outerKeywordAt } from "../../php/sql.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { sentSql } from "../track/queries.ts";
import { authorsOf, comparableWords, fragmentsOfQuery } from "./query-fragments.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

export async function joinedIds(trace: Trace): Promise<SilentFailure[]> {
  const found = sentSql(trace).flatMap(({ call, sql }) => {
    const text = toText(sql).replace(/[`"]/g, "");
    const join = /^select \* from /i.test(text) ? outerKeywordAt(text, "join") : -1;
    const [, table] = join < 0 ? [] : /^join (\w+) on /i.exec(text.slice(join)) ?? [];
    const asked = table && `${text} `.includes(` ${table}.id `) &&
      trace.stack(call).some((frame) =>
        trace.frameworks.modelMakers.includes(trace.callee(frame).name)
      ) &&
      leadingCall(trace, call);
    return asked ? [{ asked, call, sql, table }] : [];
  });
  const firsts = firstOfEach(found, ({ asked }) => siteKey(trace, asked));
  return await Promise.all(firsts.map(async ({ asked, call, sql, table, count }) => ({
    call: describeCall(trace, asked),
    count,
    isGrave: true,
    fault: { kind: "joinedId", table } as const,
    lines: await authorsOf(
      trace,
      fragmentsOfQuery(trace, call, sql),
      ([method = "", ...words]) =>
        method.endsWith("join") && comparableWords(table).every((word) => words.includes(word)),
    ),
  })));
}
