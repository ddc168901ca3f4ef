/** Where a text left the process. */

import { shapeOfSql } from "../../php/sql.ts";
import { leafText } from "../../php/value.ts";
import type { Crossing, TextWay } from "../answers/track.ts";
import { leadingCall } from "../reader/describe.ts";
import { channelWritten, usesOwnStream } from "./crossings.ts";
import type { HeldRow } from "./leads.ts";
import type { Searches } from "./searches.ts";
import { describeUse } from "./statement-handles.ts";

const MAX_SITES = 20;
const MAX_CALLS_READ = 20;

/** The calls of one line are one exit, unless they sent different queries. */
export async function exitsOf(
  searches: Searches,
  rows: readonly HeldRow[],
): Promise<TextWay["exits"]> {
  const { trace } = searches;
  const sent = rows.filter(({ kind, call }) =>
    kind === "entry" &&
    // A compiled template or a cache of code is no way out.
    !trace.tracedArguments(call).some((traced) => traced.includes("<?php"))
  );
  const sites = Map.groupBy(
    sent,
    ({ call }) => `${trace.callee(call).name} ${trace.line(leadingCall(trace, call))}`,
  );
  const exits: TextWay["exits"][number][] = [];
  for (const same of sites.values().take(MAX_SITES)) {
    const crossings: Crossing[] = [];
    for (const { call } of same.slice(0, MAX_CALLS_READ)) {
      const channel = channelWritten(trace.callee(call));
      // A framework logs each request by itself.
      const isOwnLog = (channel === "file" || channel === "log") && !leadingCall(trace, call) &&
        trace.stack(call).some((frame) => trace.callee(frame).name.includes("Logger::"));
      if (channel && !isOwnLog && !usesOwnStream(trace, call)) {
        crossings.push(await describeUse(searches, call, channel));
      }
    }
    const byShape = Map.groupBy(
      crossings,
      ({ query }) => shapeOfSql(query && leafText(query.sql) || ""),
    );
    for (const [crossing, ...others] of byShape.values()) {
      if (crossing) {
        exits.push({ ...crossing, count: byShape.size === 1 ? same.length : others.length + 1 });
      }
    }
  }
  return exits;
}
