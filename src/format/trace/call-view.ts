import { hint } from "../../audience.ts";
import type { Value } from "../../php/value.ts";
import type { CallViewAnswer, LineValue, ViewedLine } from "../../trace/answers/call-view.ts";
import { at, clip, keepEnds, lines } from "../text.ts";
import {
  shortName,
  showArguments,
  showCall,
  showResult,
  showValue,
  showWrite,
  times,
} from "./parts.ts";

const SHORT_VALUE = 12;
const COMMENT_OR_BLANK = /^\s*(\/\/|\/\*|\*|$)/;

export function formatCallView(answer: CallViewAnswer, budget: number): string {
  const { call, parameters, file, callers, callbacks } = answer;
  const isWhole = !Number.isFinite(budget);
  const room = answer.lines.length === 0 || isWhole ? 1200 : 300;
  const share = room / Math.max(1, call.args.filter(({ kind }) => kind !== "scalar").length);
  const takesAny = parameters.at(-1)?.startsWith("...") ?? true;
  const args = call.args.slice(0, 12).map((value, position) =>
    `${parameters[position] ? `${parameters[position]} = ` : ""}${
      showValue(value, position < parameters.length || takesAny ? share : 0)
    }`
  );
  const inferred = call.isResultInferred ? " (by its source: the caller ignored it)" : "";
  const result = showResult(call, room) + inferred;
  return lines(
    `#${call.number} ${call.name}${call.isFile ? "" : `(${args.join(", ")})${result}`}`,
    file && file.shown !== call.name && answer.lines.length > 0 && `${file.shown}:`,
    sourceRows(answer.lines, budget),
    callbacks.length > 0 && "It led to:",
    callbacks.map((each) =>
      `${showCall(each, 40)}${each.home && !each.isFile ? `  ${at(each.home)}` : ""}`
    ),
    callers.map(({ number, name, isFile, place }) =>
      `← #${number} ${isFile ? "" : `${shortName(name)}  `}${at(place)}`
    ),
  );
}

export function sourceRows(all: readonly ViewedLine[], budget: number): string[] {
  const viewed = all.filter(({ code, values }) =>
    values.length > 0 || !COMMENT_OR_BLANK.test(code ?? "")
  );
  const indent = Math.min(...viewed.map(({ code = "" }) => code.length - code.trimStart().length));
  const rowsOf = (some: readonly ViewedLine[], room: number): string[] =>
    some.map((line) => rowOf(line, indent, room));
  const whole = rowsOf(viewed, 100);
  if (lines(whole).length <= budget) return whole;
  const isActive = (line: ViewedLine | undefined): boolean =>
    line !== undefined && (line.values.length > 0 || line.isExit);
  const active = viewed.filter((line, index) => isActive(line) || isActive(viewed[index + 1]));
  const more = hint(": add page 1", "");
  return [
    ...keepEnds(rowsOf(active, 50), budget, (missing) => `(${missing} more lines${more})`),
    ...active.length < viewed.length ? [`(lines without values left out${more})`] : [],
  ];
}

function rowOf(
  { number, code = "", values, isExit }: ViewedLine,
  indent: number,
  room: number,
): string {
  const text = code.slice(indent).replace(
    /^\s+/,
    (blank) => " ".repeat(Math.ceil(blank.replaceAll("\t", "    ").length / 4)),
  );
  // `$x = f()` has the same values twice.
  const last = values.findLast(({ kind }) => kind === "write");
  const isRepeat = (value: LineValue): boolean =>
    value.kind === "call" && last !== undefined &&
    (value.count > 1 || value.values[0]?.kind !== "scalar") &&
    JSON.stringify(value.values) === JSON.stringify(last.values);
  const hasNamesake = (value: LineValue): boolean =>
    values.some((other) =>
      other !== value && other.kind === "call" && methodOf(other.label) === methodOf(value.label)
    );
  const notes = values.flatMap((value) =>
    showLineValue(
      isRepeat(value) ? { ...value, values: [], count: 1, writes: [] } : value,
      room,
      hasNamesake(value),
    )
  );
  const all = [
    ...notes.slice(0, 8),
    ...notes.length > 8 ? ["…"] : [],
    ...isExit ? ["returned here"] : [],
  ];
  return `${number} ${clip(text, 200)}${all.length > 0 ? `  ⇒ ${all.join("; ")}` : ""}`;
}

function methodOf(name: string): string {
  return name.replace(/.*(::|\\)(?!__construct)/, "");
}

/** A long value that several turns in a row had is given once. */
function withoutRepeats(texts: readonly string[]): string[] {
  return texts.flatMap((text, index) => {
    if (text.length <= SHORT_VALUE) return text;
    const end = texts.findIndex((other, at) => at > index && other !== text);
    return texts[index - 1] === text ? [] : text + times((end < 0 ? texts.length : end) - index);
  });
}

/** A method keeps its class where the line called that method of several classes. */
function showLineValue(
  { label, kind, count, values, call, args, writes = [], declaredAt }: LineValue,
  room: number,
  hasNamesake: boolean,
): string[] {
  const isAborted = (value: Value): boolean => kind === "call" && value.kind === "unset";
  const texts = values.map((value) =>
    isAborted(value) ? "(did not return)" : showValue(value, room / Math.min(values.length, 3))
  );
  const isConstant = new Set(texts).size <= 1 && count <= values.length;
  const listed = isConstant
    ? `${texts[0] ?? ""}${times(count)}`
    : count > texts.length && texts.length > 0
    ? `${[...texts.slice(0, -1), "…", texts.at(-1)].join(", ")} (${count} times)`
    : withoutRepeats(texts).join(", ") || times(count).trim();
  // A reference has no value, and its line shows what it refers to.
  if (kind === "write" && label.endsWith("=&")) return [];
  if (kind === "write") return [`${clip(label, 80)} ${listed}`.trim()];
  if (kind === "operand") return [`${clip(label, 60)} ${listed}`];
  if (call === undefined && values.length === 0 && !args) return [];
  // A builder gives itself back from each call of a chain.
  const [result] = values;
  const isChained = count === 1 && result?.kind === "object" && writes.length === 0 &&
    label.startsWith(`${result.className}::`) && result.className.endsWith("Builder");
  if (isChained) return [];
  const effects = writes.length > 0
    ? `${count > 1 ? ", the first" : ""} wrote ${
      writes.map((write) => showWrite(write, room / 2)).join(", ")
    }`
    : "";
  const name = label.startsWith("->")
    ? label
    : `${hasNamesake ? shortName(label) : methodOf(label)}(${
      args ? showArguments(args, room) : ""
    })`;
  return [
    `${call === undefined ? "" : `#${call} `}${name}${
      values.every(isAborted) ? " " : " = "
    }${listed}`
      .trim() + effects + (declaredAt ? ` (${at(declaredAt)})` : ""),
  ];
}
