import { type Node, parseTree } from "jsonc-parser";
import { plural, printable } from "../text.ts";

/** How much of each list, object and string is shown. */
interface JsonDetail {
  readonly items: number;
  readonly keys: number;
  readonly depth: number;
  readonly characters: number;
}

/** From the fullest view to the barest. One whole record says more than a part of several. */
const DETAILS: readonly JsonDetail[] = [
  { items: 5, keys: 60, depth: 8, characters: 400 },
  { items: 3, keys: 60, depth: 8, characters: 120 },
  { items: 2, keys: 60, depth: 8, characters: 80 },
  { items: 1, keys: 60, depth: 8, characters: 80 },
  { items: 1, keys: 30, depth: 5, characters: 40 },
  { items: 1, keys: 20, depth: 4, characters: 40 },
  { items: 1, keys: 20, depth: 3, characters: 40 },
  { items: 1, keys: 10, depth: 3, characters: 40 },
  { items: 1, keys: 20, depth: 2, characters: 40 },
  { items: 1, keys: 10, depth: 2, characters: 40 },
  { items: 1, keys: 20, depth: 1, characters: 40 },
  { items: 1, keys: 6, depth: 1, characters: 20 },
  { items: 1, keys: 2, depth: 1, characters: 20 },
];
const MOST_TOKENS = 220;
/** A list shows this many plain values for each record that it would show. */
const SCALARS_AN_ITEM = 4;
/** An object with this many values of one shape is a list by id, as PHP writes one with gaps. */
const LEAST_RECORDS = 6;

/** The first items of each list with a count of the rest, or `undefined` if `text` is not JSON. */
export function jsonShape(text: string, budget: number): string | undefined {
  const root = parseStrictly(text);
  if (!root) return undefined;
  let shape = "";
  for (const detail of DETAILS) {
    shape = printable(render(root, text, detail));
    if (shape.length <= budget && estimateTokens(shape) <= MOST_TOKENS) break;
  }
  return shape;
}

/** JSON without its indentation, which takes as many tokens as its data. Any other text stays as it is. */
export function withoutIndentation(text: string): string {
  const isIndented = /^[[{]\r?\n/.test(text) && parseStrictly(text) !== undefined;
  return isIndented ? text.replace(/("(?:[^"\\]|\\.)*")|\s+/g, "$1") : text;
}

/** Unlike `JSON.parse`, the tree keeps the order of numeric keys and the spelling of numbers. */
function parseStrictly(text: string): Node | undefined {
  try {
    JSON.parse(text);
    return parseTree(text);
  } catch {
    return undefined;
  }
}

function estimateTokens(text: string): number {
  return text.match(/\d{1,3}|[A-Z]?[a-z]{1,6}|[!-/:-@[-`{-~]{1,3}|\S/g)?.length ?? 0;
}

function render(node: Node, source: string, detail: JsonDetail): string {
  const { type, offset, length, children = [] } = node;
  if (type === "string") return quote(node.value, detail.characters);
  if (type === "property") return children.map((part) => render(part, source, detail)).join(":");
  if (type !== "array" && type !== "object") return source.slice(offset, offset + length);
  const most = detail.depth > 0 ? roomIn(node, detail) : 0;
  const inner = { ...detail, depth: detail.depth - 1 };
  const shown = children.slice(0, most).map((child) => render(child, source, inner));
  const missing = children.length - shown.length;
  const noun = `${most > 0 ? "more " : ""}${type === "array" ? "item" : "key"}`;
  const parts = [...shown, ...missing > 0 ? [`…${plural(missing, noun)}`] : []].join();
  return type === "array" ? `[${parts}]` : `{${parts}}`;
}

function roomIn({ type, children = [] }: Node, { items, keys }: JsonDetail): number {
  if (type === "array") return children[0]?.children ? items : items * SCALARS_AN_ITEM;
  const shapes = children.slice(0, LEAST_RECORDS).map(({ children: [, value] = [] }) =>
    value?.type === "object" ? value.children?.map((each) => each.children?.[0]?.value).join() : ""
  );
  const isById = shapes.length === LEAST_RECORDS &&
    shapes.every((each) => each && each === shapes[0]);
  return isById ? items : keys;
}

function quote(text: string, characters: number): string {
  if (text.length <= characters + 20) return JSON.stringify(text);
  const start = JSON.stringify(`${text.slice(0, characters).toWellFormed()}…`);
  return `${start} (${text.length} chars)`;
}
