import { withViews } from "../../frameworks/views.ts";
import { entriesIn, isCompound, type Value } from "../../php/value.ts";
import type { Excerpt, LineValue, ViewedLine } from "../../trace/answers/call-view.ts";
import type { TracedCall } from "../../trace/answers/calls.ts";
import type { SilentFailure } from "../../trace/answers/failures.ts";
import { at, clip, lines } from "../text.ts";
import { shortName, showArguments, showResult, showValue } from "./parts.ts";

const TITLE = "Code that may bear on it (a guess):";
const NO_CODE = /^\s*(\/\/|\/\*|\*|[\])};\s]*$)/;
const VALUE_BUDGET = 44;
/** A list of names or codes, such as a setting, is worth little once it is cut. */
const LIST_BUDGET = 100;
/** These give the number of bytes that they printed. */
const PRINTS = /^v?f?printf$/;
const MAX_NOTES = 3;

/** The weightiest that fit `budget`, in the order of the run. `told` has the `file:line`s given above. */
export function formatExcerpts(
  all: readonly Excerpt[],
  budget: number,
  told: ReadonlySet<string> = new Set(),
): string[] {
  const chosen = new Map<Excerpt, ReadonlySet<number>>();
  const texts = new Map<Excerpt, string>();
  const shown = new Set(told);
  let left = budget - TITLE.length;
  const parts = all.flatMap((excerpt) => excerpt.parts.map((part) => ({ ...part, excerpt })));
  for (const { excerpt, line, lines } of parts.sort((a, b) => b.worth - a.worth)) {
    const numbers = new Set([...chosen.get(excerpt) ?? [], ...lines]);
    const text = textOf(excerpt, numbers);
    const cost = text.length - (texts.get(excerpt)?.length ?? -1);
    const placeOf = (number: number): string => `${excerpt.call.home?.shown}:${number}`;
    // A line that only opens its brackets says nothing alone.
    const isBare = lines.length === 1 &&
      /[([]$/.test(excerpt.lines.find(({ number }) => number === line)?.code ?? "");
    if (cost > left || isBare || !texts.has(excerpt) && shown.has(placeOf(line))) continue;
    for (const number of lines) shown.add(placeOf(number));
    left -= cost;
    chosen.set(excerpt, numbers);
    texts.set(excerpt, text);
  }
  const ordered = [...texts].sort(([a], [b]) => a.call.number - b.call.number);
  return texts.size > 0 ? [TITLE, ...ordered.map(([, text]) => text)] : [];
}

/** Those of the functions in which the failures happened, or that they are. */
export function excerptsOfFailures(
  excerpts: readonly Excerpt[],
  failures: readonly SilentFailure[],
): Excerpt[] {
  return excerpts.filter(({ call, lines }) =>
    failures.some(({ call: { name, place }, fault }) =>
      name === call.name || !("place" in fault) &&
        place.path === call.home?.path && lines.some(({ number }) => number === place.line)
    )
  );
}

export function hasTellingPart(excerpts: readonly Excerpt[]): boolean {
  return excerpts.some(({ parts }) => parts.some(({ isTelling }) => isTelling));
}

function textOf(excerpt: Excerpt, numbers: ReadonlySet<number>): string {
  const viewed = excerpt.lines.filter(({ number, code = "" }) =>
    numbers.has(number) && !NO_CODE.test(code)
  );
  const depths = [...new Set(viewed.map(({ code = "" }) => code.search(/\S/)))]
    .sort((a, b) => a - b);
  const rows = viewed.map((line) => {
    const { number, code = "", isExit, branch, isSkipped, changesGivenDate, referenceLine } = line;
    const notes = [
      ...notesOf(line, excerpt.call.result).slice(-MAX_NOTES),
      ...line.constants.flatMap(({ place, code }) =>
        clip(code, LIST_BUDGET) + (place.path === excerpt.call.home?.path ? "" : ` (${at(place)})`)
      ),
      ...isExit && number < excerpt.lastLine ? ["returned here"] : [],
      ...line.isCacheHit ? ["from the cache"] : [],
      ...isSkipped ? ["not run"] : [],
      ...referenceLine ? [`writes through the reference that line ${referenceLine} left`] : [],
      ...changesGivenDate ? [`changed in place${calledAt(excerpt.call)}`] : [],
    ];
    const indent = " ".repeat(depths.indexOf(code.search(/\S/)));
    const text = clip(code.trim().replace(/\s*\{$/, ""), 200);
    return `${number} ${indent}${branch ? `(${clip(branch, 50)}) ` : ""}${text}${
      notes.length > 0 ? `  ⇒ ${notes.join("; ")}` : ""
    }`;
  });
  const { call, twin, otherCalls, addedBy } = excerpt;
  return lines(
    `#${call.number} ${call.isFile ? call.name : `${call.home?.shown} ${headOf(call, excerpt)}`}`,
    twin && headOf(twin, excerpt) !== headOf(call, excerpt) &&
      `#${twin.number} gave the same: ${headOf({ ...twin, result: undefined }, excerpt)}`,
    otherCalls.length > 0 &&
      `also ${otherCalls.map((other) => briefCall(other)).join("; ")}`,
    addedBy && `added at ${at(addedBy.place)}  ${clip(addedBy.code, 160)}`,
    rows,
  );
}

function calledAt({ place, isFile }: TracedCall): string {
  return place.isProject && !isFile ? `, called at ${at(place)}` : "";
}

function briefCall(call: TracedCall): string {
  const args = call.args.filter((value) => !isCompound(value));
  return `#${call.number} (${showArguments(args, VALUE_BUDGET)})${
    tells(call.result) ? showResult(call, VALUE_BUDGET) : ""
  }`;
}

function headOf(call: TracedCall, { parameters, defaults }: Excerpt): string {
  const args = parameters.flatMap((name, position) => {
    if (name.startsWith("...")) {
      const rest = call.args.slice(position);
      return rest.some(tells) ? `${name} = ${showArguments(rest, VALUE_BUDGET)}` : [];
    }
    const value = call.args[position];
    const usual = value ? undefined : defaults.find((each) => each.name === name);
    if (usual) return `${name} = ${clip(usual.code, VALUE_BUDGET)} by default`;
    if (!value) return call.place.isProject ? [] : `${name} not given`;
    return tells(value) ? `${name} = ${showBriefly(value)}` : [];
  });
  // A dispatcher takes the result of every callback, also of one that has none.
  const isVoid = !call.place.isProject && showResult(call, 0) === " = null" && args.length === 0;
  const result = call.isAborted || tells(call.result) && !isVoid
    ? showResult(call, VALUE_BUDGET)
    : "";
  // The file beside it names the class.
  const name = shortName(call.name).replace(/.*?::/, "");
  return `${name}(${args.join(", ")})${result}`;
}

/** A record's id is enough. */
function showBriefly(value: Value): string {
  const id = idOf(value);
  return id
    ? `${showValue(value, 0)} {id: ${showValue(id, 20)}, …}`
    : showValue(value, VALUE_BUDGET);
}

function idOf(value: Value): Value | undefined {
  const viewed = withViews(value);
  if (viewed.kind !== "object") return undefined;
  return entriesIn(viewed.view ?? viewed).find(({ name }) => /^id$/i.test(name))?.value;
}

/** An object tells something in a few words only if it is a date, a record or very small. */
function tells(value: Value | undefined): boolean {
  if (value?.kind !== "object") return value !== undefined && value.kind !== "unset";
  if (value.className === "Closure") return false;
  const viewed = withViews(value);
  const view = viewed.kind === "object" && viewed.view || viewed;
  return !isCompound(view) || idOf(value) !== undefined ||
    view.size > 0 && view.size <= 3 && !view.entries.some((entry) => isCompound(entry.value));
}

/** A line's values, but for those that repeat its assignment, its literal or the call's result. */
function notesOf({ values, code = "", isExit }: ViewedLine, result: Value | undefined): string[] {
  const writes = values.filter(({ kind }) => kind === "write");
  const write = writes.length === 1 ? writes[0] : undefined;
  const given = isExit && result ? showValue(result, VALUE_BUDGET) : undefined;
  return values.flatMap((value, index) => {
    const text = listOf(value);
    if (value.declaredAt) return `${nameOf(value)}: ${text} (${at(value.declaredAt)})`;
    if (value.values.length === 0 || PRINTS.test(value.label) || !value.values.some(tells)) {
      return [];
    }
    if (value.kind === "operand") return `${value.label} ${text}`;
    if (value === write) return code.includes(`= ${text};`) ? [] : text;
    const isRepeatedLater = value.values[0]?.kind !== "scalar" &&
      values.slice(index + 1).some((later) => listOf(later) === text);
    if (value.kind === "write" || isRepeatedLater) return [];
    const name = nameOf(value);
    const isRepeat = value.values.every(isCompound) && text.includes("…") || text === given ||
      write && text === listOf(write);
    return isRepeat || !code.includes(name) ? [] : `${name.replace("->", "")}: ${text}`;
  });
}

function nameOf({ label }: LineValue): string {
  return label.replace(/.*(::|\\)/, "");
}

function isPlainList(value: Value): boolean {
  return value.kind === "array" &&
    value.entries.every(({ name, value }) => /^\d+$/.test(name) && !isCompound(value));
}

function listOf({ values, count }: LineValue): string {
  const isMany = values.length > 2 && values.some(isCompound);
  const texts = values.map((value) =>
    showValue(value, isMany ? 0 : isPlainList(value) ? LIST_BUDGET : VALUE_BUDGET)
  );
  if (new Set(texts).size === 1 && count <= texts.length) return texts[0] ?? "";
  if (texts.length > 2 && texts.join().length > 2 * VALUE_BUDGET) {
    return `${texts[0]}, …, ${texts.at(-1)}`;
  }
  return count > 4 ? [...texts.slice(0, 3), "…", texts.at(-1)].join(", ") : texts.join(", ");
}
