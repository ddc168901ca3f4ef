/** Finds where a value that held the text became another, with or without the text. */

import { type Bytes, toBytes, toText } from "../../bytes.ts";
import { keyLiteral } from "../../php/literal.ts";
import {
  entriesIn,
  type Entry,
  entryNamed,
  isCompound,
  leafText,
  type Value,
} from "../../php/value.ts";
import type { Alteration } from "../answers/track.ts";
import { bodyOf, isAssignment, routineOf, statementOf } from "../flow/body.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import { possibleReturns } from "../flow/returns.ts";
import { describePlace, leadingCall } from "../reader/describe.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { isCutValue, parseTracedValue } from "../reader/values.ts";
import { listGuardedBy } from "./field-guards.ts";
import { type HeldRow, holdingIn, type Searches } from "./leads.ts";
import { codeAt, lineToShow } from "./literals.ts";
import type { Holding, Needle } from "./needle.ts";
import { shareIn } from "./resemblance.ts";
import { isEngineWrite, isTurnOfTemplateLoop } from "./template-engine.ts";

/** An alteration before it is ranked. */
export interface Altered {
  /** The call that took the one value and gave the other, or in which the write stands. */
  readonly call: number;
  readonly offset: number;
  readonly keepsText: boolean;
  /** `after` is another number, such as its tax, and need not stand in its place. */
  readonly isComputed?: boolean;
  readonly key?: Bytes;
  readonly isKey?: boolean;
  readonly before: Value;
  readonly after?: Value;
  readonly write?: { readonly file: string; readonly line: number; readonly isGuess: boolean };
}

const SETS = /^(__set|offsetset|set|(force)?fill|update|merge|put)/;
/** An empty result of these is what they left of their argument. */
const THINS = /fillable|^(only|except|array_(filter|intersect|diff))/;
const ROUNDS = /^(round|floor|ceil|intval|floatval|abs|absint|min|max|intdiv|number_format)$/;
/** These make a number of any text, which is their last argument. */
const MAKES_NUMBER = /^(sanitize_option|absint|intval|floatval)$/;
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
  if (!given || !result || !holding || result.kind === "unset") return undefined;
  // A constructor's null is no result.
  if (PICKS.test(shortName) || shortName === "__construct") return undefined;
  const { keys, leaf: before } = holding;
  const found = { call, offset: trace.end(call), before, key: keys.at(-1) };
  const kept = needle.find(result);
  if (kept) {
    const [from, to] = [before, kept.leaf].map((value) => leafText(value)?.replaceAll("\\", ""));
    const isSame = from === to || [from, to].every((text = "") => needle.isAllOf(text)) ||
      kept.keys.length !== keys.length;
    return isSame ? undefined : { ...found, keepsText: true, after: kept.leaf };
  }
  if (holding.isKey) {
    const entry = JSON.stringify(at(given, keys));
    const moved = entriesIn(result).find(({ value }) => JSON.stringify(value) === entry);
    const after = moved && { kind: "scalar", text: keyLiteral(moved.name) } as const;
    const isLost = keys.length === 1 && result.kind === "array" && !result.isSizeUnknown &&
      (moved || isThinned(given, result, holding));
    return isLost ? { ...found, key: undefined, isKey: true, keepsText: false, after } : undefined;
  }
  if (keys.length === 0) {
    // A function that is given a field's name does nothing to the field by it.
    if (needle.isFieldName) return undefined;
    const isCallback = trace.isProject(call) && !trace.isFromProject(call);
    // A filter that forgets its `return` gives null.
    const isLost = isVariant(before, result, ROUNDS.test(shortName) || trace.isProject(call)) ||
      (MAKES_NUMBER.test(shortName) && /^-?\d/.test(leafText(result) ?? "") &&
        position === trace.tracedArguments(call).length - 1) ||
      (isCallback && position === 0 && !isCompound(result) && !isCutValue(result) &&
        !/^(true|false)$/.test(leafText(result) ?? "") && !handsOn(trace, needle, call));
    const [from, to] = [Number(leafText(before)), Number(leafText(result))];
    const isComputed = trace.isProject(call) && !isCallback && to !== 0 && Math.abs(from - to) >= 1;
    return isLost ? { ...found, keepsText: false, isComputed, after: result } : undefined;
  }
  // A project function that gives some of a record's fields has chosen them.
  const isSubset = trace.isProject(call) && keys.length === 1 && result.kind === "array" &&
    result.size > 0 &&
    !result.isSizeUnknown &&
    result.entries.every(({ name }) => /\D/.test(name) && entryNamed(entriesIn(given), name));
  const isEmptied = keys.length === 1 && result.kind === "array" && result.size === 0 &&
    THINS.test(shortName);
  return isSubset || isEmptied || isThinned(given, result, holding)
    ? {
      ...found,
      keepsText: false,
      after: /^\d+$/.test(keys[0] ?? "") ? undefined : at(result, keys),
    }
    : undefined;
}

/** An action has no result, and stores its argument or passes it on. */
function handsOn(trace: Trace, needle: Needle, call: number): boolean {
  return trace.tracedResult(call) === "NULL" &&
    trace.body(call).some((event) =>
      isAssignment(event)
        ? event.target.includes("->") && needle.findTraced(event.traced)
        : trace.callee(event).kind === "function" && trace.tracedResult(event) === undefined &&
          trace.tracedArguments(event).some((traced) => needle.findTraced(traced))
    );
}

/** `result` is `given` with some entries taken out or changed, and the trace has all of it. */
function isThinned(given: Value, result: Value, { keys, leaf }: Holding): boolean {
  if (!isCompound(given) || !isCompound(result) || result.isSizeUnknown) return false;
  // A record that is cut elsewhere still shows that this field of it is another.
  const mayHide = ({ value }: Entry): boolean => {
    const field = keys.length > 1 ? at(value, keys.slice(1)) : undefined;
    return isCutValue(field ?? value);
  };
  if (result.entries.some(mayHide)) return false;
  if (given.kind !== result.kind || given.className !== result.className) return false;
  const others = given.entries.filter(({ name }) => name !== keys[0]);
  // A list is numbered anew when an item goes.
  const isList = result.entries.every(({ name }) => /^\d+$/.test(name));
  const identity = ({ name, value }: Entry): string => JSON.stringify([isList || name, value]);
  const known = new Set(others.map(identity));
  const shared = result.entries.filter((entry) => known.has(identity(entry))).length;
  if (shared > 0 && shared >= result.entries.length / 2) return true;
  const changed = at(result, keys);
  const hasSameKeys = result.entries.length > 0 &&
    result.entries.every(({ name }) => entryNamed(given.entries, name));
  return hasSameKeys && !isList && changed !== undefined && isVariant(leaf, changed, false);
}

/** Two variables may name one object, but two arrays with a key in common are still two. */
function mayBeSameHolder(first: Assignment, later: Assignment): boolean {
  const isShared = ({ target }: Assignment): boolean => /->|::/.test(target);
  const isProperty = /->\w+$/.test(later.target);
  return isProperty || first.target === later.target || isShared(first) && isShared(later);
}

/** A vendor call was told to set this field, which is none of those that it keeps for itself. */
function sets(trace: Trace, call: number, field: Bytes): boolean {
  const { shortName } = trace.callee(call);
  return SETS.test(shortName) &&
    (shortName.endsWith(field.replaceAll("_", "").toLowerCase()) ||
      trace.tracedArguments(call).some((traced) => traced.includes(`'${field}'`)));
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
    if (!holding || isEngineWrite(trace, row)) continue;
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
      if (await isTurnOfTemplateLoop(trace, event)) break;
      const value = parseTracedValue(event.traced);
      const after = at(value, held.slice(keys.length).flatMap((key) => key ?? []));
      const kept = needle.find(value)?.leaf;
      const isSame = kept && leafText(kept) === leafText(holding.leaf);
      // The same line is the next turn of a loop.
      // Unless it computes its key, and has come to the same one again.
      const isCollision = event.line === firstLine && keys.length > 0 &&
        trace.source(event.file)?.line(event.line).includes(toText(keys.at(-1) ?? "")) === false;
      if (!isSame && (event.line > firstLine || isCollision) && (kept || !isCutValue(value))) {
        const { file, line, offset } = event;
        const write = { file, line, isGuess: false };
        found.push({
          call: row.call,
          offset,
          keepsText: !!kept,
          key: isCollision ? toBytes(event.target) : held.at(-1),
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
      (trace.isProject(write.frame)
        ? mayBeSameHolder(first, write)
        : write.target === first.target && sets(trace, leadingCall(trace, write.frame), name)) &&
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
  { call, offset, key, isKey, before, after, write }: Altered,
  count: number,
): Promise<Alteration> {
  const list = write ? undefined : listGuardedBy(trace, call);
  const values = { call, offset, key, isKey, before, after, count, list };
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
  const made = trace.isFromProject(call) ? call : leadingCall(trace, call);
  if (!made) return { ...values, place: trace.site(call), name };
  const place = trace.site(made);
  const caller = await routineOf(trace, trace.parent(made));
  const statement = caller && !place.compiled ? statementOf(trace, caller, made) : undefined;
  const code = statement && lineToShow(statement, place.line) === statement.line
    ? statement.code
    : codeAt(trace, place);
  return made === call
    ? { ...values, place, code, call: trace.parent(call) }
    : { ...values, place, code, name, isInVendor: true };
}
