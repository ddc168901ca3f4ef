import { leafText, type Value } from "../../php/value.ts";
import { isSamePlace } from "../../project/place.ts";
import type { RunText, Sighting, TextWay } from "../answers/track.ts";
import { describeWithResult } from "../flow/returns.ts";
import { describeWrite } from "../reader/describe.ts";
import { autoloadersOf } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { alterationBy } from "./alterations.ts";
import { overwritesOfLoaded } from "./loaded-properties.ts";
import { omissionsOf } from "./omissions.ts";
import { isLibrarysOwnChoice, withoutCopies } from "./copies.ts";
import { displacementsBy, keyCollisionOf } from "./key-collision.ts";
import { lastHolders, lastReceivers, sinkOf } from "./receivers.ts";
import {
  firstInProject,
  isShortInteger,
  rootsByContext,
  sightedRoots,
  withoutChanceHolders,
  withoutLongerNames,
} from "./roots.ts";
import { selectionsAfter, skipsBeside } from "./selection.ts";
import { silentLossOf } from "./silent-losses.ts";
import { leadsOfSum } from "./sums.ts";
import {
  channelRead,
  channelWritten,
  hasOnlyWholeQueries,
  readsOutputBuffer,
} from "./crossings.ts";
import { literalLeads } from "./echoed.ts";
import { leadsOfEchoedNumber } from "./echoed-numbers.ts";
import { exitsOf } from "./exits.ts";
import { withGivenOption } from "./given-options.ts";
import { originsOfLastUse } from "./last-use.ts";
import { type HeldRow, holdingIn, type Lead, Searches } from "./leads.ts";
import { literalsIn, templatesRun } from "./literals.ts";
import { isNearProject, type NearRow, nearRows } from "./nearest.ts";
import { Needle } from "./needle.ts";
import { findOrigins } from "./origins.ts";
import { overwritesOf } from "./overwrites.ts";
import { partLeads } from "./parts.ts";
import { namesField } from "./request-fields.ts";
import { describeAll, innermost, rank } from "./alteration-choice.ts";

/** What a run took in and gave out, apart from its trace. */
export interface RunTexts {
  readonly inputs: readonly RunText[];
  readonly outputs: readonly RunText[];
}

/** Beyond so many rows of each, vendor code and then project code are no longer examined. */
const MAX_ROWS = 2500;
const MAX_NEAREST = 3;
const INLINE_TAG = /<\/?(span|bdi|b|i|em|strong|small|sup|sub|a|mark|abbr)\b[^<>]*>/g;

export async function track(trace: Trace, text: string, texts: RunTexts): Promise<TextWay> {
  const { needle, rows: allRows, isCommon } = await sightingsOf(trace, text, texts);
  const searches = new Searches(trace, texts.inputs);
  const outputs = texts.outputs.map(({ name, bytes }) => ({
    name,
    // A price is often split, as in `<span>£</span>127.00`.
    count: needle.positionsIn(bytes).length ||
      needle.positionsIn(bytes.replace(INLINE_TAG, "")).length,
    within: needle.listAround(bytes),
    inWord: needle.wordAround(bytes),
  }));
  const isOutput = outputs.some(({ count }) => count > 0);
  const inputs = texts.inputs.filter(({ bytes }) => needle.isIn(bytes)).map(({ name }) => name);
  const cameFromOutside = inputs.length > 0 ||
    allRows.some(({ call }) => channelRead(trace.callee(call)) === "database");
  // A template's own text passes through the engine that loads and compiles it.
  const isInTemplate = (isOutput || !cameFromOutside) && needle.isDistinctive &&
    (await literalsIn(trace, templatesRun(trace), needle)).length > 0 &&
    !allRows.some((row) =>
      row.kind !== "entry" && trace.isProject(row.call) && !trace.home(row.call)?.compiled &&
      !holdingIn(trace, needle, row)?.isInObject
    );
  const rows = isInTemplate && !isOutput ? [] : withoutLongerNames(trace, needle, allRows);
  const [first] = rows;
  const wasEchoed = !first || isInTemplate || readsOutputBuffer(trace.callee(first.call));
  // The other rows that hold such a number are mostly about something else.
  const isPrintedNumber = isShortInteger(needle) && isOutput &&
    inputs.length === 0;
  const printed = isPrintedNumber ? await rootsByContext(trace, needle, rows, texts.outputs) : [];
  const whole = wasEchoed
    ? await literalLeads(trace, needle, { isOutput })
    : printed.length > 0
    ? printed
    : await sightedRoots(trace, needle, rows, inputs.length > 0 ? [] : texts.outputs);
  const isEchoedInParts = whole.length === 0 && (isOutput || first !== undefined);
  const parts = isEchoedInParts ? await partLeads(trace, text, first?.offset ?? Infinity) : whole;
  const roots = parts.length === 0 && isOutput
    ? await rootsOfUntracedNumber(trace, needle, rows, isPrintedNumber ? [] : texts.outputs)
    : parts;

  // A connection's own properties hold small numbers too.
  const exits = await exitsOf(
    searches,
    rows.filter((row) =>
      !isPrintedNumber && channelWritten(trace.callee(row.call)) &&
      !holdingIn(trace, needle, row)?.isInObject
    ),
  );
  const isIntact = wasEchoed && isOutput || isPrintedNumber;
  const byCalls = isIntact ? [] : [
    ...rows.flatMap((row) => row.kind === "entry" && alterationBy(trace, needle, row) || []),
    ...isOutput ? [] : omissionsOf(trace, needle, rows),
  ];
  const altered = [
    ...Map.groupBy(byCalls, ({ call }) => call).values().flatMap((same) => same.slice(0, 1)),
    ...isIntact ? [] : await overwritesOf(searches, needle, rows),
    ...isOutput ? [] : await overwritesOfLoaded(searches, needle, rows),
    ...isOutput ? [] : await keyCollisionOf(trace, needle, rows),
  ];
  const losses = await rank(
    trace,
    needle,
    withoutCopies(
      trace,
      needle,
      rows,
      altered.filter((loss) =>
        !loss.keepsText && !loss.isComputed &&
        // A text that came out was most likely not in the object that got another.
        !(isOutput && inputs.length === 0 && loss.write?.isGuess) &&
        (inputs.length > 0 || !isLibrarysOwnChoice(trace, loss))
      ),
      texts.outputs,
    ),
    rows,
    isOutput,
  );
  const computed = altered.filter(({ isComputed }) => isComputed && !isOutput);
  const computations = await describeAll(trace, innermost(trace, computed));
  const changes = altered.filter(({ keepsText, call, write, before, after }) =>
    keepsText && !isMerelyExtended(needle, before, after) &&
    // A field that is taken out of the request's body is not changed.
    !texts.inputs.some(({ bytes }) => bytes === leafText(before)) &&
    (write || trace.isProject(call) && !trace.isFromProject(call) ||
      trace.isFromProject(call) && !trace.isProject(call))
  );
  const isUnsaved = inputs.length > 0 && !isCommon && !needle.isFieldName &&
    !exits.some(({ channel }) => channel === "database") && hasOnlyWholeQueries(trace);
  // When one copy was lost and the request's own came out, both ends matter.
  const isAccountedFor = isOutput
    ? inputs.length === 0 || losses.length === 0
    : exits.length + losses.length + computations.length > 0;
  const held = isAccountedFor
    ? undefined
    : rows.findLast((row) =>
      isNearProject(trace, row) && !holdingIn(trace, needle, row)?.isInObject
    ) ?? (isOutput ? undefined : rows.at(-1));
  const isStranded = losses.length === 0 && (isUnsaved || held !== undefined);
  const sink = isStranded && isUnsaved ? sinkOf(trace, needle, rows) : undefined;
  const receivers = isStranded && !sink ? await lastReceivers(trace, needle, rows) : [];
  const isLaterWrite = held?.kind === "assignment" && trace.isProject(held.call) &&
    receivers.every(({ call }) => trace.end(call.number) < held.offset);
  const last = !sink && (receivers.length === 0 || isLaterWrite) ? held : undefined;
  const near = allRows.length > 0 || isOutput ? [] : (await nearRows(trace, text, Infinity))
    .filter(({ row, leaf }) => leaf.kind === "string" || isNearProject(trace, row)).slice(0, 20);
  const isPrintedOnce = outputs.reduce((sum, { count }) => sum + count, 0) === 1;
  const mayBeOfOther = isPrintedOnce && inputs.length === 0 && !wasEchoed && !isPrintedNumber;
  let origins = mayBeOfOther ? await originsOfLastUse(searches, needle, rows, texts.outputs) : [];
  if (origins.length === 0) origins = await findOrigins(searches, roots);
  if (origins.length === 0) {
    origins = await findOrigins(searches, firstInProject(trace, needle, rows));
  }
  origins = await withGivenOption(searches, origins);
  const isEchoed = !first && origins.length > 0;
  const mayBeLostSilently = !isOutput && exits.length === 0 && losses.length < 2;
  const silent = mayBeLostSilently
    ? await silentLossOf(trace, needle, rows, { isEchoed })
    : undefined;
  return {
    kind: "track",
    text,
    sightings: rows.length,
    isCommon: isCommon && !isInTemplate,
    outputs,
    inputs,
    isEchoedInParts: isEchoedInParts && parts.length > 0,
    origins,
    changes: (await describeAll(trace, innermost(trace, changes))).filter(({ place }) =>
      !origins.some((origin) => isSamePlace(origin.place, place))
    ),
    losses,
    // The copy that an `unset` took the field from may be the one that mattered.
    silentLoss: losses.length === 0 || silent?.kind === "unset" ? silent : undefined,
    displaced: isOutput ? await describeAll(trace, displacementsBy(trace, needle, rows)) : [],
    computations,
    isUnsaved,
    exits,
    sink,
    receivers,
    last: last && await sightingAt(trace, last, holdingIn(trace, needle, last)?.leaf),
    selections: isOutput || sink
      ? []
      : held
      ? await selectionsAfter(trace, needle, held)
      : await skipsBeside(trace, needle, rows, losses),
    nearest: await nearestSightings(trace, near),
    // What holds an echoed text is the whole page.
    holders: wasEchoed || printed.length > 0
      ? []
      : lastHolders(trace, needle, withoutChanceHolders(trace, needle, rows)),
  };
}

/** A number that `+=` or an `echo` made is in no row. The words beside it find its line, or else the arithmetic. */
async function rootsOfUntracedNumber(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
  outputs: readonly RunText[],
): Promise<Lead[]> {
  let roots = await rootsByContext(trace, needle, rows, outputs);
  if (roots.length === 0) roots = await leadsOfSum(trace, needle);
  return roots.length > 0 ? roots : await leadsOfEchoedNumber(trace, needle);
}

/** A page grows around the text many times on its way out. */
function isMerelyExtended({ text }: Needle, before: Value, after: Value | undefined): boolean {
  const [from, to] = [leafText(before) ?? "", after && leafText(after) || ""];
  if (to.length > 2 * from.length + 30 || to.includes(`>${from}<`)) return true;
  return from.length > text.length + 8 &&
    (to.includes(from.trim()) || from.length > text.length + 200);
}

/** A text that is in no value, and did not come out, may have been a key of the project's. */
async function sightingsOf(
  trace: Trace,
  text: string,
  { inputs, outputs }: RunTexts,
): Promise<{ needle: Needle; rows: HeldRow[]; isCommon: boolean }> {
  const needle = await Needle.spelled(text, { isFieldName: namesField(inputs, text) });
  const asValue = { needle, ...await rowsHolding(trace, needle) };
  // The second search has the same pattern, and so finds no row that the first did not meet.
  const mayBeKey = asValue.isInTrace && asValue.rows.length === 0;
  if (!mayBeKey || outputs.some(({ bytes }) => needle.isIn(bytes))) return asValue;
  const key = await Needle.spelled(text, { isKeyToo: true });
  const asKey = { needle: key, ...await rowsHolding(trace, key) };
  return asKey.rows.some((row) => isNearProject(trace, row)) ? asKey : asValue;
}

async function rowsHolding(
  trace: Trace,
  needle: Needle,
): Promise<{ rows: HeldRow[]; isCommon: boolean; isInTrace: boolean }> {
  const rows: HeldRow[] = [];
  const left = { project: 4 * MAX_ROWS, vendor: MAX_ROWS };
  const autoloaders = autoloadersOf(trace);
  let [isCommon, isInTrace] = [false, false];
  for await (const matches of trace.search(needle.inRows)) {
    isInTrace = true;
    for (const match of matches) {
      const matters = isNearProject(trace, match) || channelWritten(trace.callee(match.call));
      const area = matters ? "project" : "vendor";
      isCommon ||= left[area] <= 0;
      if (left[area] <= 0) continue;
      const holding = holdingIn(trace, needle, match);
      // A row that only seemed to hold it, as `17` in `170`, costs less.
      left[area] -= holding ? 1 : 0.1;
      // A framework reads the source of a file for its header or an error page, and not as data.
      const isSource = !trace.isProject(match.call) && !channelWritten(trace.callee(match.call)) &&
        leafText(holding?.leaf)?.startsWith("<?php");
      const isChance = holding && !matters &&
        (needle.isByChanceIn(holding) ||
          trace.stack(match.call).some((frame) => autoloaders.has(trace.callee(frame))));
      if (holding && !isSource && !isChance) rows.push({ ...match, position: holding.position });
    }
  }
  return { rows, isCommon, isInTrace };
}

async function nearestSightings(trace: Trace, near: readonly NearRow[]): Promise<Sighting[]> {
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
