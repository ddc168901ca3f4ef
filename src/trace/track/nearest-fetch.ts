/** Several queries may fetch one record, and a trace does not show whose copy was read. */

import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { channelRead } from "./crossings.ts";
import type { Lead } from "./leads.ts";

const MAX_FETCHES_READ = 1000;

/** In place of the run's first fetch of a value: the first within the innermost project call around `frame` that made one. */
export function nearestFetch(
  trace: Trace,
  first: Lead,
  { frame, before }: { readonly frame: number; readonly before: number },
): Lead {
  if (first.kind !== "result" || channelRead(trace.callee(first.call)) !== "database") return first;
  const fetches = trace.callsOf((callee) => channelRead(callee) === "database", {
    from: first.call,
    to: trace.after(frame),
  }).take(MAX_FETCHES_READ).filter((call) =>
    trace.start(call) < before &&
    first.needle?.findTraced(trace.tracedResult(call))?.keys.at(-1) === first.key
  ).toArray();
  const around = trace.stack(frame).find((call) =>
    trace.isProject(call) && fetches.some((fetch) => trace.contains(call, fetch))
  );
  const near = fetches.filter((fetch) => !around || trace.contains(around, fetch));
  const askers = new Set(near.map((fetch) => leadingCall(trace, fetch)));
  return { ...first, call: near[0] ?? first.call, isGuess: first.isGuess || askers.size > 1 };
}

/** A record's field was fetched for it, whatever array of the project had that key and value before. */
export function fetchOfAttribute(
  trace: Trace,
  first: Lead,
  { frame, before }: { readonly frame: number; readonly before: number },
): Lead | undefined {
  const { needle, key } = first;
  const from = first.kind === "result"
    ? first.call
    : first.kind === "assignment" && !first.assignment.target.includes("->") &&
      first.assignment.frame;
  if (!from || !trace.isProject(from) || key === undefined) return undefined;
  const call = trace.callsOf((callee) => channelRead(callee) === "database", {
    from,
    to: trace.after(frame),
  }).take(MAX_FETCHES_READ).find((fetch) =>
    trace.start(fetch) < before &&
    needle?.findTraced(trace.tracedResult(fetch))?.keys.at(-1) === key
  );
  return call ? { needle, key, kind: "result", call, isGuess: true } : undefined;
}
