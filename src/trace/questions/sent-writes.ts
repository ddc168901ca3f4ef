/** The calls by which project code wrote to the database. */

import { toText } from "../../bytes.ts";
import { nameOfWrite, writesIn } from "../../php/sql-writes.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { Searches } from "../track/searches.ts";
import { isExecution, sentSql } from "../track/queries.ts";
import { sendingCallOf } from "../track/statement-handles.ts";

const MAX_WRITES = 300;
const MAX_EXECUTIONS = 100;

/** For each such call, its writes as in `INSERT orders`. A framework's readers of settings keep a cache, which is no news. */
export async function writesByCall(trace: Trace): Promise<Map<number, string[]>> {
  const isForSetting = (frame: number): boolean =>
    trace.frameworks.settingReaders.some((prefix) => trace.callee(frame).name.startsWith(prefix));
  const namesBySender = new Map(
    sentSql(trace).flatMap(({ call, sql }) => {
      const names = writesIn(toText(sql)).filter(({ tables }) => tables.length > 0).map(
        nameOfWrite,
      );
      return names.length > 0 && !trace.stack(call).some(isForSetting)
        ? [[call, names] as const]
        : [];
    }).take(MAX_WRITES),
  );
  const found = new Map<number, string[]>();
  const add = (call: number, names: readonly string[] | undefined): void => {
    if (call && names) found.set(call, [...new Set([...found.get(call) ?? [], ...names])]);
  };
  const executionsIn = (from: number, to: number): IteratorObject<number> =>
    trace.callsOf(({ shortName }) => shortName.endsWith("execute"), { from, to })
      .filter((call) => isExecution(trace, call));
  for (const [call, names] of namesBySender) {
    const leading = leadingCall(trace, call);
    // A statement that is only prepared has written nothing.
    const hasRun = !trace.callee(call).name.endsWith("prepare") ||
      executionsIn(call, trace.after(leading)).some(Boolean);
    if (hasRun) add(leading, names);
  }
  const searches = new Searches(trace, []);
  const own = executionsIn(1, namesBySender.size > 0 ? Infinity : 0).filter((call) =>
    trace.isFromProject(call)
  );
  for (const call of own.take(MAX_EXECUTIONS)) {
    add(call, namesBySender.get(await sendingCallOf(searches, call) ?? 0));
  }
  return found;
}
