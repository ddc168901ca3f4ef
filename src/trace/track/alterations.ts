/** Finds where a value that held the text became another, with or without the text. */

import { type Bytes, toBytes } from "../../bytes.ts";
import { entriesIn, entryNamed, isCompound, type Value } from "../../php/value.ts";
import type { Alteration } from "../answers/track.ts";
import { bodyOf, isAssignment, statementOf } from "../flow/body.ts";
import { pathOfWrite } from "../flow/operands.ts";
import { possibleReturns } from "../flow/returns.ts";
import { describePlace, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue, parseTracedValue } from "../reader/values.ts";
import { type HeldRow, holdingIn, type Searches } from "./leads.ts";
import { codeAt } from "./literals.ts";
import { type Holding, leafText, type Needle } from "./needle.ts";
import { shareIn } from "./resemblance.ts";

/** An alteration before it is ranked. */
export interface Altered {
  /** The call that took the one value and gave the other, or in which the write stands. */
  readonly call: number;
  readonly offset: number;
  readonly keepsText: boolean;
  readonly key?: Bytes;
  readonly before: Value;
  readonly after?: Value;
  readonly write?: { readonly file: string; readonly line: number; readonly isGuess: boolean };
}

const SETS = /^(__set|offsetset|set|(force)?fill|update|merge|put)/;
const ROUNDS = /^(round|floor|ceil|intval|floatval|abs|absint|min|max|intdiv|number_format)$/;
/** These give one part of their argument, or a key for it, and so lose nothing. */
const PICKS =
  /^(array_(keys|column|flip|key_\w+|search|count_values|pop|shift)|pluck|func_get_args|compact|dirname|basename|pathinfo|parse_url|explode|preg_(match(_all)?|split|grep|quote)|str_split|strtok|str(r?chr|i?str))$/;

function at(value: Value | undefined, keys: readonly Bytes[]): Value | undefined {
  return keys.reduce((above, key) => entryNamed(entriesIn(above), key)?.value, value);
}

/** `after` is what `before` could have been turned into. */
function isVariant(before: Value, after: Value, mayRound: boolean): boolean {
  const [from, to] = [leafText(before) ?? "", leafText(after)];
  if (to === undefined || isCutValue(after)) return false;
  if (after.kind === "scalar") return mayRound && /^-?\d/.test(from) && /^-?\d/.test(to);
  return to === "" || shareIn(from, to) >= 0.4 || (to.length > 2 && from.startsWith(to));
}

/** Compares what a call was given with what it gave. */
export function alterationBy(trace: Trace, needle: Needle, row: HeldRow): Altered | undefined {
  const { call, position } = row;
  const { shortName } = trace.callee(call);
  const [given, result] = [trace.argument(call, position), trace.result(call)];
  const holding = needle.find(given);
  if (!given || !result || !holding || result.kind === "unset" || PICKS.test(shortName)) {
    return undefined;
  }
  const { keys, leaf: before } = holding;
  const found = { call, offset: trace.end(call), before, key: keys.at(-1) };
  const kept = needle.find(result);
  if (kept) {
    const isSame = leafText(kept.leaf) === leafText(before) || kept.keys.length !== keys.length;
    return isSame ? undefined : { ...found, keepsText: true, after: kept.leaf };
  }
  if (keys.length === 0) {
    const isCallback = trace.isProject(call) && !trace.isFromProject(call);
    // A filter that forgets its `return` gives null.
    const isLost = isVariant(before, result, ROUNDS.test(shortName) || trace.isProject(call)) ||
      (isCallback && position === 0 && !isCompound(result) && !isCutValue(result) &&
        !/^(true|false)$/.test(leafText(result) ?? ""));
    return isLost ? { ...found, keepsText: false, after: result } : undefined;
  }
  return isThinned(given, result, holding)
    ? { ...found, keepsText: false, after: at(result, keys) }
    : undefined;
}

/** `result` is `given` with some entries taken out or changed, and the trace has all of it. */
function isThinned(given: Value, result: Value, { keys }: Holding): boolean {
  if (!isCompound(given) || !isCompound(result) || isCutValue(result)) return false;
  if (given.kind !== result.kind || given.className !== result.className) return false;
  const shared = result.entries.filter(({ name, value }) =>
    name !== keys[0] &&
    JSON.stringify(entryNamed(given.entries, name)?.value) === JSON.stringify(value)
  );
  const hasSameKeys = result.entries.every(({ name }) => entryNamed(given.entries, name));
  const isList = /^\d+$/.test(keys[0] ?? "");
  return shared.length > 0 && shared.length >= result.entries.length / 2 ||
    hasSameKeys && !isList && result.entries.length > 0;
}

/** Later assignments that replaced what a project's variable, key or property held. */
export async function overwritesOf(
  searches: Searches,
  needle: Needle,
  rows: readonly HeldRow[],
): Promise<Altered[]> {
  const { trace } = searches;
  const found: Altered[] = [];
  const names = new Map<Bytes, { row: HeldRow; before: Value }>();
  const frames = new Set<number>();
  for (const row of rows) {
    const isOwn = row.kind !== "result" && trace.isProject(row.call);
    const isKept = row.kind === "assignment" && (isOwn || leadingCall(trace, row.call) > 0);
    const holding = isOwn || isKept ? holdingIn(trace, needle, row) : undefined;
    if (!holding) continue;
    const write = row.kind === "assignment"
      ? pathOfWrite(trace.assignment(row.offset, row.call))
      : undefined;
    const name = holding.keys.length === 0 ? write?.keys.at(-1) : undefined;
    if (name && /^[a-z_]\w*$/i.test(name) && !names.has(name)) {
      names.set(name, { row, before: holding.leaf });
    }
    if (!isOwn || frames.size > 30 || frames.has(row.offset)) continue;
    frames.add(row.offset);
    const root = write?.root ??
      toBytes((await bodyOf(trace, row.call, 0))?.routine.parameters[row.position]?.name ?? "");
    const held = [...write?.keys ?? [], ...holding.keys];
    const firstLine = write ? trace.assignment(row.offset, row.call).line : 0;
    for (const event of trace.body(row.call)) {
      if (!isAssignment(event) || event.offset <= row.offset || event.operator !== "=") continue;
      const { root: other, keys } = pathOfWrite(event);
      if (other !== root || !keys.every((key, index) => key !== undefined && key === held[index])) {
        continue;
      }
      const value = parseTracedValue(event.traced);
      const after = at(value, held.slice(keys.length).flatMap((key) => key ?? []));
      const kept = needle.find(value)?.leaf;
      const isSame = kept && leafText(kept) === leafText(holding.leaf);
      // The same line is the next turn of a loop.
      if (!isSame && event.line > firstLine && (kept || !isCutValue(value))) {
        const { file, line, offset } = event;
        const write = { file, line, isGuess: false };
        found.push({
          call: row.call,
          offset,
          keepsText: !!kept,
          key: held.at(-1),
          before: holding.leaf,
          after: kept ?? after,
          write,
        });
      }
      break;
    }
  }
  for (const [name, { row, before }] of [...names].slice(0, 2)) {
    const first = trace.assignment(row.offset, row.call);
    const origin = (frame: number, line: number): number =>
      trace.isProject(frame) ? line : trace.line(leadingCall(trace, frame));
    const later = (await searches.writesNamed(name))?.find((write) =>
      write.offset > row.offset && write.operator === "=" &&
      pathOfWrite(write).keys.at(-1) === name &&
      ![0, origin(row.call, first.line)].includes(origin(write.frame, write.line)) &&
      (trace.isProject(write.frame) ||
        write.target === first.target &&
          SETS.test(trace.callee(leadingCall(trace, write.frame)).shortName)) &&
      !needle.findTraced(write.traced)
    );
    if (!later || found.some(({ offset }) => offset === later.offset)) continue;
    const { frame: call, offset, file, line, traced } = later;
    found.push({
      call,
      offset,
      keepsText: false,
      key: name,
      before,
      after: parseTracedValue(traced),
      write: { file, line, isGuess: true },
    });
  }
  return found;
}

/** Places it at the project's statement, where there is one. */
export async function describeAlteration(
  trace: Trace,
  { call, key, before, after, write }: Altered,
  count: number,
): Promise<Alteration> {
  const values = { call, key, before, after, count };
  if (write) {
    const where = describePlace(trace, trace.place(write.file, write.line), call);
    const place = where.lead ?? where.place;
    return { ...values, place, code: codeAt(trace, place), isGuess: write.isGuess };
  }
  const { name } = trace.callee(call);
  const body = trace.isProject(call) ? await bodyOf(trace, call) : undefined;
  if (body) {
    const unset = after
      ? undefined
      : body.routine.statements.findLast(({ kind }) => kind === "unset");
    const returns = possibleReturns(trace, body);
    const statement = unset ?? (returns.length === 1 ? returns[0] : undefined);
    const place = trace.place(body.file.path, statement?.line ?? body.routine.line);
    return {
      ...values,
      place,
      name,
      code: place.compiled ? codeAt(trace, place) : statement?.code,
    };
  }
  const where = describePlace(trace, trace.site(call), trace.parent(call));
  const caller = where.place.isProject ? await bodyOf(trace, trace.parent(call), 0) : undefined;
  const code = where.place.compiled
    ? codeAt(trace, where.place)
    : caller && statementOf(trace, caller.routine, call)?.code;
  return {
    ...values,
    ...where,
    name: code ? undefined : name,
    code,
    call: code ? trace.parent(call) : call,
  };
}
