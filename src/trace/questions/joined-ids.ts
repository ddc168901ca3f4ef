/** A model that is made from all columns of a join gets the id of the joined table. */

import { toText } from "../../bytes.ts";
import { outerKeywordAt } from "../../php/sql.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { sentSql } from "../track/queries.ts";
import { graveFailuresByLine } from "./repeats.ts";

export function joinedIds(trace: Trace): SilentFailure[] {
  const found = sentSql(trace).flatMap(({ call, sql }) => {
    const text = toText(sql).replace(/[`"]/g, "");
    const join = /^select \* from /i.test(text) ? outerKeywordAt(text, "join") : -1;
    const [, table] = join < 0 ? [] : /^join (\w+) on /i.exec(text.slice(join)) ?? [];
    const asked = table && `${text} `.includes(` ${table}.id `) &&
      trace.stack(call).some((frame) =>
        trace.frameworks.modelMakers.includes(trace.callee(frame).name)
      ) &&
      leadingCall(trace, call);
    return asked ? [{ asked, fault: { kind: "joinedId", table } as const }] : [];
  });
  return graveFailuresByLine(trace, found);
}
