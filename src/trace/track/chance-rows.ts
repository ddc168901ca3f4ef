/** Leaves out the rows that hold a text by chance, and so are not where it comes from. */

import type { Bytes } from "../../bytes.ts";
import { leafText } from "../../php/value.ts";
import type { RunText } from "../answers/track.ts";
import { autoloadersOf } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { channelRead } from "./crossings.ts";
import { type HeldRow, holdingIn } from "./leads.ts";
import { isNearProject } from "./nearest.ts";
import type { Needle } from "./needle.ts";
import { isEngineWrite } from "./template-engine.ts";

/** The words beside a text are read at this many of its places. */
const MAX_PHRASES = 3;
const CHANCE_INTEGER = /^\d{1,4}$/;

export function isSmallNumber({ isDistinctive, text }: Needle): boolean {
  return !isDistinctive && /^[-\d.]+$/.test(text);
}

export function isShortInteger({ isDistinctive, text }: Needle): boolean {
  return !isDistinctive && /^\d+$/.test(text);
}

export function standsAlone(trace: Trace, needle: Needle, row: HeldRow): boolean {
  return isNearProject(trace, row) && holdingIn(trace, needle, row)?.keys.length === 0;
}

/** A small number stands by chance in any settings or record, so the rows that have it alone count. */
export function withoutChanceHolders(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): readonly HeldRow[] {
  const alone = isSmallNumber(needle) ? rows.filter((row) => standsAlone(trace, needle, row)) : [];
  return alone.length > 0 ? alone : rows;
}

/** `sql_auto_increment` is not where "auto_increment" comes from, if any row has that by itself. */
export function withoutLongerNames(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): readonly HeldRow[] {
  if (!/^[a-z][\w.-]*$/i.test(needle.text)) return rows;
  const kept = rows.filter((row) => {
    const holding = holdingIn(trace, needle, row);
    const text = !holding?.isKey && holding && leafText(holding.leaf);
    return !text ||
      needle.positionsIn(text).some((start) =>
        !/\w/.test(`${text[start - 1] ?? ""}${text[start + needle.text.length] ?? ""}`)
      );
  });
  return kept.length > 0 ? kept : rows;
}

/** The text with the word before it, and with the word after it, wherever `bytes` has it. */
export function phrasesIn(bytes: Bytes, needle: Needle): Bytes[] {
  return needle.positionsIn(bytes).slice(0, MAX_PHRASES).flatMap((start) => {
    const end = start + needle.text.length;
    const [before] = /[A-Za-z]{2,}([:#]? )?$/.exec(bytes.slice(Math.max(0, start - 20), start)) ??
      [];
    const [after] = /^ [A-Za-z]{2,}/.exec(bytes.slice(end, end + 20)) ?? [];
    return [...before ? [before + needle.text] : [], ...after ? [needle.text + after] : []];
  });
}

/** "Dublin warehouse" is not where a printed "Dublin depot" comes from. */
export function withoutOtherPhrases(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
  outputs: readonly RunText[],
): readonly HeldRow[] {
  const printing = outputs.filter(({ bytes }) => needle.isIn(bytes));
  const kept = printing.length === 0 ? [] : rows.filter((row) => {
    const leaf = holdingIn(trace, needle, row)?.leaf;
    const phrases = phrasesIn(leaf && leafText(leaf) || "", needle);
    return phrases.length === 0 ||
      phrases.some((phrase) => printing.some(({ bytes }) => bytes.includes(phrase)));
  });
  return kept.length > 0 ? kept : rows;
}

/** An autoloader has a small number only as a length, and a template's engine as a loop's counter. */
export function withoutBookkeeping(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): readonly HeldRow[] {
  if (!isSmallNumber(needle)) return rows;
  const loaders = autoloadersOf(trace);
  return rows.filter((row) =>
    ![row.call, trace.parent(row.call)].some((frame) => loaders.has(trace.callee(frame))) &&
    !(standsAlone(trace, needle, row) && isEngineWrite(trace, row))
  );
}

/** Vendor code meets most integers of a few digits by chance, as a length, a line or an id of its own. */
export function fromFirstOfNote(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): readonly HeldRow[] {
  if (!CHANCE_INTEGER.test(needle.text)) return rows;
  const first = rows.findIndex((row) => {
    const isOfNote = isNearProject(trace, row) ||
      row.kind === "result" && channelRead(trace.callee(row.call)) === "database";
    const holding = isOfNote && holdingIn(trace, needle, row);
    return holding && !needle.isByChanceIn(holding);
  });
  return rows.slice(Math.max(0, first));
}

/** A list of allowed values that is only searched, and a URL of which a router takes the path, give nothing. */
export function withoutLookups(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
): readonly HeldRow[] {
  const others = rows.filter(({ kind, call, position }) => {
    const name = kind === "entry" ? trace.callee(call).name : "";
    return name === "parse_url"
      ? needle.findTraced(trace.tracedResult(call))
      : position !== 1 || !/^(in_array|array_search)$/.test(name);
  });
  return others.length > 0 ? others : rows;
}
