/** The tab-separated rows of a trace: a call's entry, exit and result, and an assignment. */

import { type Bytes, toText } from "../../bytes.ts";
import { parseTracedValue } from "./values.ts";

export type RowKind = "entry" | "exit" | "result" | "assignment";

export const ROW_KINDS: Readonly<Record<string, RowKind>> = {
  "0": "entry",
  "1": "exit",
  R: "result",
  A: "assignment",
};

/** The field at which each kind's values start. */
const FIRST_VALUE: Readonly<Record<RowKind, number>> = {
  entry: 11,
  exit: 5,
  result: 5,
  assignment: 10,
};

/** A property's name may hold a tab, so only a tab before a value ends an argument. */
const BEFORE_ARGUMENT = /\t(?=['[\d?*.-]|class |enum |resource\(|NULL|TRUE|FALSE|INF|NAN)/;
const ASSIGNMENT = /^((?:'[^'\\]*(?:\\.[^'\\]*)*'|[^'])*?) ((?:[-+*/%.|&^]|<<|>>|\*\*)?=|=&) /s;
const KEY = /->([^[]*?)(?=->|\[|$)|\[('[^'\\]*(?:\\.[^'\\]*)*'|[^\]]*)\]/gs;

/** An assignment as its row has it. */
export interface AssignmentRow {
  readonly file: string;
  readonly line: number;
  /** Such as `$this->lines[2]['qty']`. */
  readonly target: string;
  /** `=`, `+=` and the like, `=&`, `++` or `--`. */
  readonly operator: string;
  /** The right side, which for `+=` is not the result. Empty for `=&`, `++` and `--`. */
  readonly traced: Bytes;
}

/** A target taken apart. `[]` has the key `undefined`. */
export interface TargetPath {
  readonly root: string;
  readonly keys: readonly { readonly name: Bytes | undefined; readonly isProperty: boolean }[];
}

/** Where the field `count` tabs after `from` starts, or the text's length. */
export function skipFields(text: Bytes, from: number, count: number): number {
  let at = from;
  for (let left = count; left > 0; left--) {
    at = text.indexOf("\t", at) + 1;
    if (at === 0) return text.length;
  }
  return at;
}

export function kindOfRow(text: Bytes, from = 0): RowKind | undefined {
  const at = skipFields(text, from, 2);
  return text[at + 1] === "\t" ? ROW_KINDS[text[at] ?? ""] : undefined;
}

/** Where the values start in the row at `from`. For a row without any, that is after its end. */
export function valuesStart(text: Bytes, from: number, kind: RowKind): number {
  return skipFields(text, from, FIRST_VALUE[kind]);
}

/** Xdebug writes this for an argument that was left out, and once before variadic ones. */
export const LEFT_OUT = "???";

/** One that was left out keeps its position only before named arguments that a variadic takes. */
export function argumentsInRow(row: Bytes): Bytes[] {
  const all = row.slice(valuesStart(row, 0, "entry")).split(BEFORE_ARGUMENT);
  const last = all.findLastIndex((traced) => traced !== LEFT_OUT && traced !== "");
  return all.filter((traced, at) =>
    traced === LEFT_OUT ? at < last && all[at + 1] === LEFT_OUT : traced !== ""
  );
}

export function parseAssignmentRow(row: Bytes): AssignmentRow {
  const start = valuesStart(row, 0, "assignment");
  const [file = "", line] = row.slice(skipFields(row, 0, 8), start).split("\t");
  const text = row.slice(start);
  const [head = text, target = text.replace(/^(\+\+|--)|(\+\+|--)$/g, ""), operator] =
    ASSIGNMENT.exec(text) ?? [];
  // For `$r = &$a['n']`, Xdebug joins both sides into the target.
  const own = operator === "=&" ? /^\$\w+(?=\$)/.exec(target)?.[0] ?? target : target;
  return {
    file: toText(file),
    line: Number(line),
    // Xdebug writes `$a$this->b` for `$a->b++`, and `self::b` for any class's `$b`.
    target: toText(own).replace(/(?<=[\w\]])\$this->/, "->").replace(/^(self::)+/, "self::$"),
    operator: operator ?? (/^--|--$/.test(text) ? "--" : "++"),
    traced: operator && operator !== "=&" ? text.slice(head.length) : "",
  };
}

export function parseTarget(target: Bytes): TargetPath {
  const root = /^.*?(?=->|\[|$)/s.exec(target)?.[0] ?? "";
  const keys = [...target.slice(root.length).matchAll(KEY)].map(([, property, key = ""]) => {
    if (property !== undefined) return { name: property, isProperty: true };
    const value = parseTracedValue(key);
    return { name: value.kind === "string" ? value.bytes : key || undefined, isProperty: false };
  });
  return { root, keys };
}
