/** The rows at which the way back from a text starts. */

import { type Bytes, toText } from "../../bytes.ts";
import { outcomesOf } from "../../php/source/expressions.ts";
import { isCompound, leafText, type Value } from "../../php/value.ts";
import type { RunText } from "../answers/track.ts";
import { bodyOf, routineOf, statementOf } from "../flow/body.ts";
import { possibleReturns } from "../flow/returns.ts";
import { describeWrite, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue, parseTracedValue } from "../reader/values.ts";
import {
  fromFirstOfNote,
  isShortInteger,
  isSmallNumber,
  phrasesIn,
  standsAlone,
  withoutBookkeeping,
  withoutChanceHolders,
  withoutLookups,
  withoutOtherPhrases,
} from "./chance-rows.ts";
import { channelRead, channelWritten, readsOutputBuffer, usesOwnStream } from "./crossings.ts";
import { inputsIn } from "./followed-operands.ts";
import { isJoin } from "./joined-text.ts";
import { rootByJsonKey } from "./json-keys.ts";
import { type HeldRow, holdingIn, type Lead, leadAt } from "./leads.ts";
import { codeAt, literalPartOf } from "./literals.ts";
import { isNearProject } from "./nearest.ts";
import type { Needle } from "./needle.ts";
import { labelledEchoes } from "./parts.ts";

const MAX_ROOTS = 3;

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
