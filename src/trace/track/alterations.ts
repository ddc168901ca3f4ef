/** Finds the calls that made another value of one that held the text, with or without the text. */

import type { Bytes } from "../../bytes.ts";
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
import { possibleReturns } from "../flow/returns.ts";
import { describePlace, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue } from "../reader/values.ts";
import { listGuardedBy } from "./field-guards.ts";
import type { HeldRow } from "./leads.ts";
import { codeAt, lineToShow } from "./literals.ts";
import type { Holding } from "./leaves.ts";
import type { Needle } from "./needle.ts";
import { shareIn } from "./resemblance.ts";

/** An alteration before it is ranked. */
export interface Altered {
  /** The call that took the one value and gave the other, or in which the write stands. */
  readonly call: number;
  readonly offset: number;
  readonly keepsText: boolean;
  /** `after` is another number, such as its tax, and need not stand in its place. */
  readonly isComputed?: boolean;
  /** `after` is the error object with which a check answered. */
  readonly isRefused?: boolean;
  readonly key?: Bytes;
  readonly isKey?: boolean;
  readonly before: Value;
  readonly after?: Value;
  readonly write?: { readonly file: string; readonly line: number; readonly isGuess: boolean };
}

/** An empty result of these is what they left of their argument. */
const THINS = /fillable|^(only|except|array_(filter|intersect|diff))/;
const ROUNDS = /^(round|floor|ceil|intval|floatval|abs|absint|min|max|intdiv|number_format)$/;
/** These make a number of any text, which is their last argument. */
const MAKES_NUMBER = /^(sanitize_option|absint|intval|floatval)$/;
/** These give one part of their argument, or a key for it, and so lose nothing. */
const PICKS =
  /^(array_(keys|column|flip|key_\w+|search|count_values|pop|shift)|pluck|func_get_args|compact|dirname|basename|pathinfo|parse_url|explode|preg_(match(_all)?|split|grep|quote)|str_split|strtok|str(r?chr|i?str))$/;

export function valueAt(value: Value | undefined, keys: readonly Bytes[]): Value | undefined {
  return keys.reduce((above, key) => entryNamed(entriesIn(above), key)?.value, value);
}

/** `after` is what `before` could have been turned into. */
function isVariant(before: Value, after: Value, mayRound: boolean): boolean {
  const [from, to] = [leafText(before) ?? "", leafText(after)];
  if (to === undefined || isCutValue(after)) return false;
  if (after.kind === "scalar") return mayRound && /^-?\d/.test(from) && /^-?\d/.test(to);
  return to === "" || shareIn(from, to) >= 0.4 || (to.length > 2 && from.startsWith(to)) ||
    to.length > 1 && to === from.replace(/[\x80-\xff]/g, "");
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
  if (!kept && keys.length > 0 && givesOtherArgument(trace, call)) return undefined;
  if (kept) {
    const [from, to] = [before, kept.leaf].map((value) => leafText(value)?.replaceAll("\\", ""));
    const isSame = from === to || [from, to].every((text = "") => needle.isAllOf(text)) ||
      kept.keys.length !== keys.length;
    return isSame ? undefined : { ...found, keepsText: true, after: kept.leaf };
  }
  if (holding.isKey) {
    const entry = JSON.stringify(valueAt(given, keys));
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
    // Project code that gets an error itself may only have asked.
    const isLibrarysCheck = position === 0 && !trace.isProject(call) && !trace.isFromProject(call);
    if (isLibrarysCheck && result.kind === "object" && /Error$/.test(result.className)) {
      return { ...found, keepsText: false, isRefused: true, after: result };
    }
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
      after: /^\d+$/.test(keys[0] ?? "") ? undefined : valueAt(result, keys),
    }
    : undefined;
}

/** A filter that gives its value back did nothing to the record that it got beside it. */
function givesOtherArgument(trace: Trace, call: number): boolean {
  const result = trace.tracedResult(call) ?? "[]";
  return trace.callee(call).kind !== "builtin" && result !== "[]" &&
    trace.tracedArguments(call).includes(result);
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
    const field = keys.length > 1 ? valueAt(value, keys.slice(1)) : undefined;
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
  const changed = valueAt(result, keys);
  const hasSameKeys = result.entries.length > 0 &&
    result.entries.every(({ name }) => entryNamed(given.entries, name));
  return hasSameKeys && !isList && changed !== undefined && isVariant(leaf, changed, false);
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
