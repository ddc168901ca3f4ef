/** For a text that nothing visibly lost and that went nowhere: the project calls that got it last. */

import { entriesIn, leafText, type Value } from "../../php/value.ts";
import type { CallPoint } from "../answers/calls.ts";
import type { Receiver, StoringCall } from "../answers/track.ts";
import { describeWithResult } from "../flow/returns.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { channelWritten, describeCrossing } from "./crossings.ts";
import { type HeldRow, holdingIn } from "./leads.ts";
import { codeAt } from "./literals.ts";
import { isNearProject } from "./nearest.ts";
import type { Needle } from "./needle.ts";

const MAX_RECEIVERS = 3;
const MAX_HOLDERS = 12;
const MAX_AROUND = 200;
const MAX_ROWS_READ = 300;
const STORES = /^'\s*(insert|update|replace)\b/i;

/** In the order of the run, each function once. */
export async function lastReceivers(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): Promise<Receiver[]> {
  const entries = rows.filter((row) =>
    row.kind === "entry" && trace.isProject(row.call) && !trace.home(row.call)?.compiled &&
    !isPartOfTemplate(trace, row.call) && !isPassedThrough(trace, row) &&
    !isInObjectsText(trace, needle, row)
  ).slice(-MAX_ROWS_READ);
  // Calls before the one that left its record out only passed it on.
  const last = entries.at(-1)?.call;
  const thinning = last && thinningAround(trace, last);
  if (last && thinning) return [{ call: await describeWithResult(trace, last), thinning }];
  // A call that got the text itself, or a plain array with it, says more than one that got a whole record.
  // The very last is named either way.
  const direct = entries.filter((row) => {
    const { keys = [], isInObject } = holdingIn(trace, needle, row) ?? {};
    return !isInObject && keys.length <= 1;
  });
  const telling = direct.length > 0 ? [...direct, ...entries.slice(-1)] : entries;
  const latest = Map.groupBy(telling, ({ call }) => trace.callee(call))
    .values().flatMap((same) => same.slice(-1)).toArray()
    .sort((a, b) => a.call - b.call).slice(-MAX_RECEIVERS);
  return await Promise.all(
    latest.map(async ({ call }) => ({ call: await describeWithResult(trace, call) })),
  );
}

/** For a text that reached no query: the last vendor call that got it and then wrote to the database. */
export function sinkOf(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): StoringCall | undefined {
  const writes = [...trace.callsOf((callee) => channelWritten(callee) === "database")]
    .filter((call) => trace.tracedArguments(call).some((traced) => STORES.test(traced)));
  for (const row of rows.slice(-MAX_ROWS_READ).toReversed()) {
    const { kind, call } = row;
    if (kind !== "entry" || trace.isProject(call) || leadingCall(trace, call) !== call) continue;
    const holding = holdingIn(trace, needle, row);
    const write = writes.find((write) => write !== call && leadingCall(trace, write) === call);
    if (!holding || holding.isInObject || write === undefined) continue;
    const place = trace.site(call);
    const crossing = describeCrossing(trace, write, "database");
    return { place, code: codeAt(trace, place), call, key: holding.keys.at(-1), crossing };
  }
  return undefined;
}

/** The last point at which each project function had the text itself, or else a record with it. */
export function lastHolders(trace: Trace, needle: Needle, rows: readonly HeldRow[]): CallPoint[] {
  const near = rows.filter((row) =>
    isNearProject(trace, row) && !isPassedThrough(trace, row) &&
    !isInObjectsText(trace, needle, row)
  )
    .slice(-MAX_ROWS_READ)
    .map((row) => ({ ...row, ...holdingIn(trace, needle, row) }))
    // A whole page is made of much else.
    .filter(({ leaf }) => leaf?.kind !== "string" || leaf.size < needle.text.length + MAX_AROUND);
  const direct = near.filter(({ isInObject }) => !isInObject);
  return [...Map.groupBy(direct.length > 0 ? direct : near, ({ call }) => trace.callee(call))]
    .flatMap(([, same]) => same.slice(-1)).slice(-MAX_HOLDERS)
    .map(({ kind, call, offset }) => ({
      call,
      offset: kind === "assignment" ? offset : trace.end(call),
    }));
}

/** A function that gets a post is hardly about a number somewhere in its content. */
function isInObjectsText(trace: Trace, needle: Needle, row: HeldRow): boolean {
  const holding = !needle.isDistinctive && holdingIn(trace, needle, row);
  return !!holding && holding.isInObject && !needle.isAllOf(leafText(holding.leaf) ?? "");
}

/** Every middleware has the whole request and the whole response, whatever it does with them. */
function isPassedThrough(trace: Trace, { kind, call, position }: HeldRow): boolean {
  const middleware = trace.isProject(call) ? call : trace.parent(call);
  const held = kind === "entry" ? trace.argument(call, position) : trace.result(call);
  return kind !== "assignment" && held?.kind === "object" &&
    /(Request|Response)$/.test(held.className) &&
    trace.tracedArguments(middleware)[1]?.startsWith("class Closure ") === true;
}

function isPartOfTemplate(trace: Trace, call: number): boolean {
  return trace.site(call).compiled !== undefined;
}

/** The length of an array, or of the one array that a collection wraps. */
function lengthOf(value: Value | undefined): number | undefined {
  const lists = value?.kind === "object" ? entriesIn(value).map((entry) => entry.value) : [value];
  const [list, other] = lists.filter((each) => each?.kind === "array");
  return list?.kind === "array" && !other && !list.isSizeUnknown ? list.size : undefined;
}

/** The vendor call that ran this callback for more records than it gave back. */
function thinningAround(trace: Trace, callback: number): Receiver["thinning"] {
  const outer = trace.isFromProject(callback) ? 0 : leadingCall(trace, callback);
  const kept = outer ? lengthOf(trace.result(outer)) : undefined;
  if (kept === undefined) return undefined;
  let given = 0;
  for (let call = outer + 1; call < trace.after(outer); call++) {
    if (trace.callee(call) === trace.callee(callback)) given++;
  }
  return kept < given
    ? { by: describeCall(trace, outer), code: codeAt(trace, trace.site(outer)), given, kept }
    : undefined;
}
