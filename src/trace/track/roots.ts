import { type Bytes, toText } from "../../bytes.ts";
import { outcomesOf } from "../../php/source/expressions.ts";
import { isCompound, leafText, type Value } from "../../php/value.ts";
import type { RunText } from "../answers/track.ts";
import { bodyOf, routineOf, statementOf } from "../flow/body.ts";
import { possibleReturns } from "../flow/returns.ts";
import { describeWrite, leadingCall } from "../reader/describe.ts";
import { autoloadersOf } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue, parseTracedValue } from "../reader/values.ts";
import { channelRead, channelWritten, readsOutputBuffer, usesOwnStream } from "./crossings.ts";
import { inputsIn } from "./followed-operands.ts";
import { isJoin } from "./joined-text.ts";
import { rootByJsonKey } from "./json-keys.ts";
import { type HeldRow, holdingIn, type Lead, leadAt } from "./leads.ts";
import { codeAt, literalPartOf } from "./literals.ts";
import { isNearProject } from "./nearest.ts";
import type { Needle } from "./needle.ts";
import { labelledEchoes } from "./parts.ts";
import { isEngineWrite } from "./template-engine.ts";

const MAX_ROOTS = 3;
const CHANCE_INTEGER = /^\d{1,4}$/;

function isSmallNumber({ isDistinctive, text }: Needle): boolean {
  return !isDistinctive && /^[-\d.]+$/.test(text);
}

export function isShortInteger({ isDistinctive, text }: Needle): boolean {
  return !isDistinctive && /^\d+$/.test(text);
}

function standsAlone(trace: Trace, needle: Needle, row: HeldRow): boolean {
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
function phrasesIn(bytes: Bytes, needle: Needle): Bytes[] {
  return needle.positionsIn(bytes).slice(0, MAX_ROOTS).flatMap((start) => {
    const end = start + needle.text.length;
    const [before] = /[A-Za-z]{2,}([:#]? )?$/.exec(bytes.slice(Math.max(0, start - 20), start)) ??
      [];
    const [after] = /^ [A-Za-z]{2,}/.exec(bytes.slice(end, end + 20)) ?? [];
    return [...before ? [before + needle.text] : [], ...after ? [needle.text + after] : []];
  });
}

/** "Dublin warehouse" is not where a printed "Dublin depot" comes from. */
function withoutOtherPhrases(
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

/** A small number is told from its namesakes by the words beside it in the output. */
export async function rootsByContext(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
  outputs: readonly RunText[],
): Promise<Lead[]> {
  const contexts = outputs.flatMap(({ bytes }) => phrasesIn(bytes, needle));
  const found = contexts.flatMap((context) => makerOfPhrase(trace, needle, rows, context) ?? []);
  if (found.length > 0) return [...new Set(found)].map((row) => leadAt(trace, row, { needle }));
  // An `echo` joins the words and the number, and leaves no row.
  for (const context of contexts) {
    const echoes = await labelledEchoes(trace, toText(context));
    if (echoes.length > 0) return echoes;
  }
  return await rootByJsonKey(trace, needle, outputs);
}

/** A whole page has every phrase and made none of them, nor did what only got it from a buffer. */
function makerOfPhrase(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
  phrase: Bytes,
): HeldRow | undefined {
  for (const row of rows) {
    const isBuffer = readsOutputBuffer(trace.callee(row.call));
    const holding = (isBuffer || isNearProject(trace, row)) && holdingIn(trace, needle, row);
    const text = holding && !holding.isInObject && leafText(holding.leaf) || "";
    if (!text.includes(phrase)) continue;
    if (isBuffer) return undefined;
    if (!text.trim().includes("\n")) return row;
  }
  return undefined;
}

/** Another call of the function gave the text too, and may be the one whose result went on. */
function hasTwin(trace: Trace, { kind, call }: HeldRow, rows: readonly HeldRow[]): boolean {
  return kind === "result" && trace.isProject(call) &&
    rows.some((row) =>
      row.kind === "result" && trace.callee(row.call) === trace.callee(call) &&
      !trace.hasSameArguments(row.call, call)
    );
}

/** The trace does not show which of several equal values came out in `outputs`, so each is then a guess. */
export async function sightedRoots(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
  outputs: readonly RunText[],
): Promise<Lead[]> {
  // A closure only took the value along from the variables around it.
  const made = rows.filter(({ kind, offset, call }) =>
    kind !== "assignment" || !trace.isProject(call) ||
    !trace.assignment(offset, call).traced.startsWith("class Closure ")
  );
  const meant = withoutOtherPhrases(
    trace,
    needle,
    withoutBookkeeping(trace, needle, made),
    outputs,
  );
  const roots = await rootsOf(trace, needle, meant);
  const printed = outputs.flatMap(({ bytes }) => needle.positionsIn(bytes)).length;
  if (roots.length < printed) roots.push(...wholeNumberAfterPart(trace, needle, rows, roots));
  const isOneOfMany = printed > 0 && (roots.length > printed || isShortInteger(needle));
  return isOneOfMany ? roots.map((root) => ({ ...root, isGuess: true })) : roots;
}

/** An autoloader has a small number only as a length, and a template's engine as a loop's counter. */
function withoutBookkeeping(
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

/** A printed 1998 need not come from the `INV-1998` beside it, so the first row that has it alone counts too. */
function wholeNumberAfterPart(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
  roots: readonly Lead[],
): Lead[] {
  const isAlone = (leaf: Value | undefined): boolean => needle.isAllOf(leafText(leaf) ?? "");
  if (!/^[-\d.]+$/.test(needle.text) || roots.some(({ leaf }) => isAlone(leaf))) return [];
  const row = rows.find((row) =>
    standsAlone(trace, needle, row) && isAlone(holdingIn(trace, needle, row)?.leaf)
  );
  return row ? [leadAt(trace, row, { needle })] : [];
}

/** Vendor code meets most integers of a few digits by chance, as a length, a line or an id of its own. */
function fromFirstOfNote(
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
function withoutLookups(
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

/** The first row, and the later ones at which the text was read or computed anew. */
async function rootsOf(trace: Trace, needle: Needle, rows: readonly HeldRow[]): Promise<Lead[]> {
  const own = rows.filter((row) => isNearProject(trace, row));
  const sent = own.length === 0 && !channelRead(trace.callee(rows[0]?.call ?? 0)) &&
    rows.findLast(({ call, kind }) => kind === "entry" && channelWritten(trace.callee(call)));
  // A framework has its own words in many places, so only the way back from the exit tells which went out.
  if (sent && leadingCall(trace, sent.call)) return [leadAt(trace, sent, { needle })];
  // A short text is all over vendor code by chance.
  const isCommon = !needle.isDistinctive && own.length > 0;
  const candidates = withoutLookups(
    trace,
    needle,
    isCommon ? withoutChanceHolders(trace, needle, own) : fromFirstOfNote(trace, needle, rows),
  );
  const [first] = candidates;
  const isGuess = first &&
    (isSmallNumber(needle) && !standsAlone(trace, needle, first) || hasTwin(trace, first, rows));
  const roots = new Map<string, Lead>();
  for (const row of candidates) {
    const callee = trace.callee(row.call);
    const isMade = row.kind === "result" && callee.kind === "builtin" &&
      (channelRead(callee)
        ? !usesOwnStream(trace, row.call)
        : trace.isFromProject(row.call) && !readsOutputBuffer(callee) &&
          !/^(get_defined_vars|func_get_args?|compact)$/.test(callee.name) &&
          !trace.arguments(row.call).some((value) =>
            needle.find(value) && !isFirstInCaller(trace, row, rows) || isCompound(value) ||
            isCutValue(value)
          ));
    const isWritten = await isWrittenAnew(trace, needle, row);
    if (row !== first && !isMade && !isWritten) continue;
    const path = [...trace.stack(row.call)].filter((call) => trace.isFromProject(call)).slice(0, 3);
    const lines = path.map((call) => trace.line(call));
    const write = row.kind === "assignment" && trace.assignment(row.offset, row.call);
    if (isWritten) lines.push(write ? write.line : trace.home(row.call)?.line ?? 0);
    // A page's cache and its source are two files, and either may be the one that went out.
    const channel = channelRead(callee);
    const identity = channel === undefined || channel === "file" ? lines.join() : channel;
    const key = holdingIn(trace, needle, row)?.keys.at(-1);
    if (!roots.has(identity)) {
      roots.set(identity, leadAt(trace, row, { needle, key, isGuess, isFirst: row === rows[0] }));
    }
    if (roots.size === MAX_ROOTS) break;
  }
  return [...roots.values()];
}

/** In `number_format($pence / 100, 2)` an operator made the number that the built-in was given. */
function isFirstInCaller(trace: Trace, { call }: HeldRow, rows: readonly HeldRow[]): boolean {
  const caller = trace.parent(call);
  return trace.callee(call).name === "number_format" && trace.callee(caller).kind === "function" &&
    rows.find(({ offset }) => offset >= trace.start(caller))?.call === call;
}

/** A project's `return` or assignment has the text in its source, or the assignment joins all of it from parts. */
async function isWrittenAnew(trace: Trace, needle: Needle, row: HeldRow): Promise<boolean> {
  if (row.kind === "entry" || !trace.isProject(row.call) || !needle.isDistinctive) return false;
  if (row.kind === "result") {
    const mayReturnIt = trace.mentions(trace.callee(row.call), toText(needle.text));
    const body = mayReturnIt && await bodyOf(trace, row.call);
    return body
      ? possibleReturns(trace, body).flatMap(({ reads }) => reads.flatMap(outcomesOf))
        .some((part) => part.kind === "literal" && needle.find(part.value))
      : false;
  }
  const write = trace.assignment(row.offset, row.call);
  if (needle.isIn(literalPartOf(codeAt(trace, describeWrite(trace, write).place)))) return true;
  if (write.operator !== "=" || !needle.isAllOf(leafText(parseTracedValue(write.traced)) ?? "")) {
    return false;
  }
  const routine = await routineOf(trace, row.call);
  const [read] = (routine && statementOf(trace, routine, write))?.reads ?? [];
  // Beside a literal that is not empty, no other part can be all of the text.
  return read !== undefined && isJoin(read) &&
    inputsIn([read]).some((part) => part.kind === "literal" && leafText(part.value));
}

/** For a text whose way ends within a library, as a date's does: the project line that first got it. */
export function firstInProject(trace: Trace, needle: Needle, rows: readonly HeldRow[]): Lead[] {
  const row = rows.find((row) =>
    row.kind === "result" && trace.isFromProject(row.call) && standsAlone(trace, needle, row)
  );
  return row ? [{ kind: "operator", call: row.call }] : [];
}
