/** The calls by which project code wrote to the database. */

import { toText } from "../../bytes.ts";
import { nameOfWrite, writesIn } from "../../php/sql-writes.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { sentSql } from "../track/crossings.ts";

const MAX_WRITES = 300;

/** For each such call, its writes as in `INSERT orders`. `settingReaders` keep a cache, which is no news. */
export function writesByCall(
  trace: Trace,
  settingReaders: readonly string[],
): Map<number, string[]> {
  const isForSetting = (frame: number): boolean =>
    settingReaders.some((prefix) => trace.callee(frame).name.startsWith(prefix));
  const writes = sentSql(trace).flatMap(({ call, sql }) => {
    const names = writesIn(toText(sql)).filter(({ tables }) => tables.length > 0).map(nameOfWrite);
    const leading = names.length > 0 && !trace.stack(call).some(isForSetting) &&
      leadingCall(trace, call);
    return leading ? [{ leading, names }] : [];
  });
  return new Map(
    [...Map.groupBy(writes.take(MAX_WRITES), ({ leading }) => leading)]
      .map(([leading, same]) => [leading, [...new Set(same.flatMap(({ names }) => names))]]),
  );
}
