/** Calls, writes and places as all answers about a trace show them. */

import { FRAMEWORK_CALLS } from "../../frameworks/all.ts";
import { withViews } from "../../frameworks/views.ts";
import { isCompound, type Value } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { TracedCall, TracedPlace, TracedWrite } from "../../trace/answers/calls.ts";
import type { StatementValues } from "../../trace/answers/track.ts";
import { at, clip } from "../text.ts";
import { inline } from "../value.ts";

const MAX_ARGUMENTS = 6;

/** Names places in the order of the text. A line of the project file named last is only `:LINE`. */
export class PlaceNames {
  #last = "";

  of(place: Place): string {
    const isSameFile = place.isProject && place.shown === this.#last;
    this.#last = place.shown;
    return isSameFile ? `:${place.line}` : at(place);
  }

  withLead({ place, lead }: TracedPlace): string {
    return lead ? `${this.of(place)} ← ${this.of(lead)}` : this.of(place);
  }
}

export function fullPlace({ place, lead }: TracedPlace): string {
  return lead ? `${at(place)} ← ${at(lead)}` : at(place);
}

/** Without its namespace, which the place beside it implies. */
export function shortName(name: string): string {
  return clip(name.replace(/^[^:]*\\/, ""), 80);
}

/** Only its namespace tells a proxy that the trace has not opened. */
function shortClass(name: string): string {
  return shortName(name) +
    (FRAMEWORK_CALLS.proxyPrefixes.some((prefix) => prefix.test(name)) ? " (proxy)" : "");
}

function withShortClasses(value: Value): Value {
  if (value.kind !== "array" && value.kind !== "object") return value;
  // A traced closure has its place by the container's path.
  if (value.className === "Closure") return { kind: "scalar", text: "Closure" };
  const entries = value.entries.map((entry) => ({
    ...entry,
    value: withShortClasses(entry.value),
  }));
  const view = value.view && withShortClasses(value.view);
  return {
    ...value,
    className: shortClass(value.className),
    entries,
    view: view && isCompound(view) ? view : undefined,
  };
}

/** An object that does not fit is its class alone, since a few of its properties tell little. */
export function showValue(value: Value, budget: number): string {
  const text = inline(withShortClasses(withViews(value)), budget);
  return value.kind === "object" && text.endsWith(" {…}") ? text.slice(0, -4) : text;
}

export function showArguments(args: readonly Value[], budget: number): string {
  const shown = args.slice(0, MAX_ARGUMENTS);
  const share = budget / Math.max(1, shown.filter(({ kind }) => kind !== "scalar").length);
  const texts = shown.map((value) => showValue(value, share));
  return [...texts, ...args.length > shown.length ? ["…"] : []].join(", ");
}

export function showResult(call: TracedCall, budget: number): string {
  const { result, isAborted, hasThrown, isSuspended, isResumed } = call;
  const start = isResumed ? " resumed" : "";
  if (isSuspended) return `${start && `${start},`} suspended`;
  if (isAborted) return `${start && `${start},`}${hasThrown ? " threw" : " did not return"}`;
  return result ? `${start} = ${showValue(result, budget)}` : start;
}

/** `#812 Cart::total(3) = 12.5`. The arguments and the result each get `budget`. */
export function showCall(call: TracedCall, budget: number): string {
  if (call.isFile) return `#${call.number} ${call.name}`;
  const args = showArguments(call.args, budget);
  return `#${call.number} ${shortName(call.name)}(${args})${showResult(call, budget)}`;
}

export function showWrite({ target, operator, value }: TracedWrite, budget: number): string {
  const name = clip(target, 80);
  if (operator === "=&") return `${name} =& (a reference)`;
  return value ? `${name} ${operator} ${showValue(value, budget)}` : `${name}${operator}`;
}

export function showCode(code: string, length = 160): string {
  return clip(code.trim(), length);
}

export function showOperands({ operands }: StatementValues, budget: number): string {
  // The statement beside them has each operand in full.
  return operands.map(({ code, value, callee, isReplaced }) => {
    const short = code.length <= 36 ? code : callee ? `${callee}(…)` : `${code.slice(0, 24)}…`;
    return `${showCode(short)} ${isReplaced ? "was" : "="} ${showValue(value, budget)}`;
  }).join(", ");
}

export function times(count: number): string {
  return count > 1 ? ` ×${count}` : "";
}

/** The first rows that fit `budget`, and at least one. */
export function rowsWithin<Row>(
  rows: readonly Row[],
  budget: number,
  lengthOf: (row: Row) => number,
): Row[] {
  let left = budget;
  const tooMany = rows.findIndex((row) => (left -= lengthOf(row) + 1) < 0);
  return rows.slice(0, tooMany < 0 ? rows.length : Math.max(1, tooMany));
}
