/** A call that leaves the text out of a copy has lost nothing while the text itself goes on. */

import { toText } from "../../bytes.ts";
import { writesIn } from "../../php/sql-writes.ts";
import { leafText, textOf } from "../../php/value.ts";
import type { RunText } from "../answers/track.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import type { Altered } from "./alterations.ts";
import { channelWritten } from "./crossings.ts";
import { listGuardedBy } from "./field-guards.ts";
import type { HeldRow } from "./leads.ts";
import { isNearProject } from "./nearest.ts";
import type { Needle } from "./needle.ts";
import { queryAt } from "./queries.ts";

const MAKES_SLUG = /slug|^sanitize_title/;

export function withoutCopies(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
  losses: readonly Altered[],
  outputs: readonly RunText[],
): Altered[] {
  const rest = losses.filter((loss) =>
    !isVendorCopy(trace, needle, rows, loss) && !isWorkingCopy(trace, needle, loss) &&
    !isUnusedCopy(trace, rows, loss, outputs)
  );
  const lastLoss = Math.max(...rest.map(({ offset }) => offset));
  const results = rows.filter(({ kind, call, offset }) =>
    kind === "result" && offset < lastLoss && trace.isFromProject(call)
  );
  return rest.filter((loss) =>
    !isOtherPart(trace, results, loss) && !isSideResult(trace, rows, loss, lastLoss)
  );
}

/** A function picked some fields of a record, and its caller went on with the text, to lose it later. */
function isSideResult(
  trace: Trace,
  rows: readonly HeldRow[],
  { call, write, after, offset }: Altered,
  lastLoss: number,
): boolean {
  return !write && !after && trace.isProject(call) && offset < lastLoss &&
    rows.some((row) =>
      row.kind === "entry" && row.offset > offset && row.offset < lastLoss &&
      trace.parent(row.call) === trace.parent(call) && trace.callee(row.call) !== trace.callee(call)
    );
}

/** A library took some fields of a record, such as its id, and no project line asked for that. */
export function isLibrarysOwnChoice(trace: Trace, { call, write, after }: Altered): boolean {
  return !write && !after && !trace.isProject(call) && !leadingCall(trace, call) &&
    !listGuardedBy(trace, call);
}

/** A built-in made something of the text, in a function that gave the text itself back. */
function isWorkingCopy(trace: Trace, needle: Needle, { call, write, isKey }: Altered): boolean {
  return !write && !isKey && trace.callee(call).kind === "builtin" && trace.isFromProject(call) &&
    needle.findTraced(trace.tracedResult(trace.parent(call)))?.isInObject === false;
}

/** A built-in made something of the text, such as a slug, that went nowhere. The same function stored the text later. */
function isUnusedCopy(
  trace: Trace,
  rows: readonly HeldRow[],
  { call, write, offset, after }: Altered,
  outputs: readonly RunText[],
): boolean {
  const made = after?.kind === "string" ? after.bytes : "";
  if (write || !made || trace.callee(call).kind !== "builtin") return false;
  const wentOn = rows.some((row) =>
    row.kind === "assignment" && row.call === trace.parent(call) && row.offset > offset
  );
  return wentOn && !outputs.some(({ bytes }) => bytes.includes(made)) &&
    !trace.callsOf((callee) => channelWritten(callee) !== undefined, { from: call })
      .some((sending) => trace.tracedArguments(sending).some((traced) => traced.includes(made)));
}

/** A list was split, as by two `array_filter` calls, and the text went on in the later part. */
function isOtherPart(
  trace: Trace,
  results: readonly HeldRow[],
  { call, write, after }: Altered,
): boolean {
  return !write && !after &&
    results.some((row) =>
      row.call > call && trace.parent(row.call) === trace.parent(call) &&
      trace.callee(row.call) === trace.callee(call)
    );
}

/** Vendor code thins and alters copies for its own ends, while the value itself goes on. */
function isVendorCopy(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
  { call, write, offset, before, isRefused }: Altered,
): boolean {
  if (write || isRefused || trace.isProject(call) || trace.isFromProject(call)) return false;
  // A parser takes pieces of a text. Where a library cuts one short, its function's result shows that.
  if (/(^|^mb_|::)substr$/.test(trace.callee(call).name)) return true;
  const wasStored = rows.some((row) =>
    row.offset < offset && channelWritten(trace.callee(row.call)) === "database" &&
    writesIn(toText(textOf(queryAt(trace, row.call)?.sql) ?? "")).length > 0
  );
  if (wasStored) return true;
  if (listGuardedBy(trace, call)) return false;
  const leading = leadingCall(trace, call);
  const isForSlug = trace.stack(call).some((frame) =>
    frame > leading && MAKES_SLUG.test(trace.callee(frame).shortName)
  );
  const isStillUsed = rows.some((row) => row.offset > offset && trace.contains(leading, row.call));
  if (leading && isForSlug && isStillUsed) return true;
  if (leading && needle.findTraced(trace.tracedResult(leading))) return true;
  // A caller keeps its own copy of what it passed, so seeing that again proves nothing.
  const wasPassed = trace.tracedArguments(leading).some((traced) => {
    const passed = needle.findTraced(traced)?.leaf;
    return passed && leafText(passed) === leafText(before);
  });
  return !wasPassed && rows.some((row) => row.offset > offset && isNearProject(trace, row));
}
