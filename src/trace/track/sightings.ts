/** Where a run had a text: in what it took in, in its trace, and in what it gave out. */

import { leafText } from "../../php/value.ts";
import type { RunText, TextWay } from "../answers/track.ts";
import { autoloadersOf } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { channelRead, channelWritten, readsOutputBuffer } from "./crossings.ts";
import { type HeldRow, holdingIn } from "./leads.ts";
import { literalsIn, templatesRun } from "./literals.ts";
import { isNearProject } from "./nearest.ts";
import { Needle } from "./needle.ts";
import { spellingsInAnyCase } from "./patterns.ts";
import { namesField } from "./request-fields.ts";
import { isShortInteger, withoutLongerNames } from "./chance-rows.ts";

/** What a run took in and gave out, apart from its trace. */
export interface RunTexts {
  readonly inputs: readonly RunText[];
  readonly outputs: readonly RunText[];
}

export interface Sightings extends Pick<TextWay, "text" | "outputs" | "inputs" | "isCommon"> {
  readonly needle: Needle;
  readonly texts: RunTexts;
  readonly rows: readonly HeldRow[];
  /** Some row holds it, if only one that is left out of `rows`. */
  readonly isTraced: boolean;
  readonly isOutput: boolean;
  /** No value made it: at most a template's source or an output buffer held it. */
  readonly wasEchoed: boolean;
  /** The last call that took it from an output buffer, if it is a template's own text and did not come out. */
  readonly lastCapture: number | undefined;
  /** It is a short number that came out, so the rows that hold it are mostly about something else. */
  readonly isPrintedNumber: boolean;
}

/** Beyond so many rows of each, vendor code and then project code are no longer examined. */
const MAX_ROWS = 2500;
const INLINE_TAG = /<\/?(span|bdi|b|i|em|strong|small|sup|sub|a|mark|abbr)\b[^<>]*>/g;

export async function findSightings(
  trace: Trace,
  text: string,
  texts: RunTexts,
): Promise<Sightings> {
  const { needle, rows: allRows, isCommon } = await search(trace, text, texts);
  const outputs = texts.outputs.map(({ name, bytes }) => ({
    name,
    // A price is often split, as in `<span>£</span>127.00`.
    count: needle.positionsIn(bytes).length ||
      needle.positionsIn(bytes.replace(INLINE_TAG, "")).length,
    within: needle.listAround(bytes),
    inWord: needle.wordAround(bytes),
    inOtherCase: needle.isDistinctive ? spellingsInAnyCase(text, bytes)[0] : undefined,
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
  return {
    text,
    needle,
    texts,
    rows,
    outputs,
    inputs,
    isOutput,
    isTraced: allRows.length > 0,
    isCommon: isCommon && !isInTemplate,
    wasEchoed: !first || isInTemplate || readsOutputBuffer(trace.callee(first.call)),
    lastCapture: isInTemplate && !isOutput
      ? allRows.findLast(({ call }) => readsOutputBuffer(trace.callee(call)))?.call
      : undefined,
    isPrintedNumber: isShortInteger(needle) && isOutput && inputs.length === 0,
  };
}

/** A text that came out only as a JSON key, or is in no value and did not come out, may be a key of the project's. */
async function search(
  trace: Trace,
  text: string,
  { inputs, outputs }: RunTexts,
): Promise<{ needle: Needle; rows: HeldRow[]; isCommon: boolean }> {
  const needle = await Needle.spelled(text, { isFieldName: namesField(inputs, text) });
  const asValue = { needle, ...await rowsHolding(trace, needle) };
  const printed = outputs.flatMap(({ bytes }) =>
    needle.positionsIn(bytes).map((start) => bytes.slice(start - 1, start + needle.text.length + 2))
  );
  const isJsonKey = printed.length > 0 && printed.every((part) => part === `"${needle.text}":`);
  // The second search has the same pattern, and so finds no row that the first did not meet.
  const mayBeKey = asValue.isInTrace &&
    (isJsonKey || printed.length === 0 && asValue.rows.length === 0);
  if (!mayBeKey) return asValue;
  const key = await Needle.spelled(text, { isKeyName: true });
  const asKey = { needle: key, ...await rowsHolding(trace, key) };
  const first = asKey.rows.find((row) =>
    isNearProject(trace, row) && (!isJsonKey || holdingIn(trace, key, row)?.isKey)
  );
  if (!first || !isJsonKey) return first ? asKey : asValue;
  // A key may have been made from a value.
  const isFromValue = asValue.rows.some((row) =>
    row.offset < first.offset && isNearProject(trace, row)
  );
  return isFromValue ? asValue : { ...asKey, rows: asKey.rows.slice(asKey.rows.indexOf(first)) };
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
