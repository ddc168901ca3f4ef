/** For a text whose way has no visible end: who had it last, or what was nearest to it. */

import { toText } from "../../bytes.ts";
import { writesIn } from "../../php/sql-writes.ts";
import type { Value } from "../../php/value.ts";
import type { Sighting, TextWay } from "../answers/track.ts";
import { describeWithResult } from "../flow/returns.ts";
import { describeWrite } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { hasOnlyWholeQueries } from "./crossings.ts";
import { type HeldRow, holdingIn } from "./leads.ts";
import { isNearProject, nearRows } from "./nearest.ts";
import { sentSql } from "./queries.ts";
import { lastReceivers, sinkOf } from "./receivers.ts";
import { selectionsAfter, skipsBeside } from "./selection.ts";
import type { Sightings } from "./sightings.ts";
import type { WayForward } from "./way-forward.ts";

const MAX_NEAR_ROWS = 20;
const MAX_NEAREST = 3;

export async function lastSightings(
  trace: Trace,
  sightings: Sightings,
  forward: WayForward,
): Promise<Pick<TextWay, "isUnsaved" | "sink" | "receivers" | "last" | "selections">> {
  const { needle, rows, inputs, isCommon, isOutput } = sightings;
  const { exits, losses } = forward;
  const isUnsaved = (inputs.length > 0 || wasSetOnRecord(trace, sightings)) && !isCommon &&
    !needle.isFieldName &&
    !exits.some(({ channel }) => channel === "database") && hasOnlyWholeQueries(trace);
  const held = isAccountedFor(sightings, forward) ? undefined : lastRowOfNote(trace, sightings);
  const isStranded = losses.length === 0 && (isUnsaved || held !== undefined);
  const sink = isStranded && isUnsaved ? sinkOf(trace, needle, rows) : undefined;
  const receivers = isStranded && !sink ? await lastReceivers(trace, needle, rows) : [];
  const isLaterWrite = held?.kind === "assignment" && trace.isProject(held.call) &&
    receivers.every(({ call }) => trace.end(call.number) < held.offset);
  const last = !sink && (receivers.length === 0 || isLaterWrite) ? held : undefined;
  return {
    isUnsaved,
    sink,
    receivers,
    last: last && await sightingAt(trace, last, holdingIn(trace, needle, last)?.leaf),
    selections: isOutput || sink
      ? []
      : held
      ? await selectionsAfter(trace, needle, held)
      : await skipsBeside(trace, needle, rows, losses),
  };
}

/** A setter was the last to have it, in a run in which a library saved records. */
function wasSetOnRecord(trace: Trace, { rows, isOutput }: Sightings): boolean {
  const last = rows.findLast(({ kind, call }) => kind === "assignment" && trace.isProject(call));
  return !isOutput && last !== undefined && /::set[A-Z]/.test(trace.callee(last.call).name) &&
    sentSql(trace).some(({ call, sql }) =>
      !trace.isFromProject(call) && writesIn(toText(sql)).length > 0
    );
}

/** When one copy was lost and the request's own came out, both ends matter. */
function isAccountedFor(
  { inputs, isOutput }: Sightings,
  { exits, losses, computations }: WayForward,
): boolean {
  return isOutput
    ? inputs.length === 0 || losses.length === 0
    : exits.length + losses.length + computations.length > 0;
}

function lastRowOfNote(trace: Trace, { needle, rows, isOutput }: Sightings): HeldRow | undefined {
  return rows.findLast((row) =>
    isNearProject(trace, row) && !holdingIn(trace, needle, row)?.isInObject
  ) ?? (isOutput ? undefined : rows.at(-1));
}

export async function nearestSightings(trace: Trace, text: string): Promise<Sighting[]> {
  const near = (await nearRows(trace, text, Infinity))
    .filter(({ row, leaf }) => leaf.kind === "string" || isNearProject(trace, row))
    .slice(0, MAX_NEAR_ROWS);
  const rows = near.filter(({ row }, index) =>
    near.findIndex((other) => other.row.call === row.call) === index
  ).slice(0, MAX_NEAREST);
  const sightings = await Promise.all(rows.map(({ row, leaf }) => sightingAt(trace, row, leaf)));
  return sightings.flatMap((sighting) => sighting ?? []);
}

async function sightingAt(
  trace: Trace,
  { kind, call, offset }: HeldRow,
  value: Value | undefined,
): Promise<Sighting | undefined> {
  if (!value) return undefined;
  return kind === "assignment"
    ? { kind: "write", write: describeWrite(trace, trace.assignment(offset, call)), value }
    : {
      kind: kind === "entry" ? "argument" : "result",
      call: await describeWithResult(trace, call),
      value,
    };
}
