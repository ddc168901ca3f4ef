import { Buffer } from "node:buffer";
import type { CallNode, CallsProfile, Sample } from "../trace/profile.ts";
import { clipStart, type ProfileRows, showSite } from "./profile-text.ts";
import { firstBytes, plural } from "./text.ts";

interface Row {
  readonly node: CallNode;
  readonly depth: number;
  /** The lower, the sooner it gets room. Never below its parent's. */
  readonly rank: number;
}

const MAX_VALUE = 50;
const MAX_FILTERED_RESULT = 120;
const MAX_ARGUMENTS = 110;
const CUT_NOTE_BYTES = 14;
/** It would use up a value's room before the value begins. */
const DEEP_NAMESPACE = /^(?:\w+\\){2,}/;
const STRING = /('(?:[^'\\]|\\.)*'?)/s;

export function callLines(
  { calls, dropped, roots }: CallsProfile,
  budget: number,
  isFiltered: boolean,
): ProfileRows {
  const rows = rowsOf(roots, undefined);
  const texts = new Map<CallNode, string>();
  let left = budget;
  for (const row of rows.toSorted((a, b) => a.rank - b.rank)) {
    const text = lineOf(row, isFiltered);
    left -= Buffer.byteLength(text) + 1 + (row.node.children.length > 0 ? CUT_NOTE_BYTES : 0);
    if (left < 0) break;
    texts.set(row.node, text);
  }
  const cut = (nodes: readonly CallNode[]): number =>
    nodes.filter((node) => !texts.has(node)).reduce((sum, node) => sum + callsIn(node), 0);
  const lines = rows.flatMap(({ node }) => {
    const [text, missing] = [texts.get(node), cut(node.children)];
    return text === undefined ? [] : missing > 0 ? `${text} [… ${missing} more]` : text;
  });
  const missing = cut(roots) + dropped;
  const all = [
    `${plural(calls, "call")}; each with its result if used, and the line that made it`,
    ...lines,
    ...missing > 0 ? [`… ${plural(missing, "more call")}`] : [],
  ];
  return {
    rows: all,
    isCut: missing > 0 || rows.some(({ node }) => !texts.has(node) || node.folded > 0),
  };
}

function callsIn(node: CallNode): number {
  return node.children.reduce((sum, inner) => sum + callsIn(inner), node.count);
}

function leadsToProject({ isProject, children }: CallNode): boolean {
  return isProject || children.some(leadsToProject);
}

/** In the order of the run. Shallow calls rank first, and among siblings those that did most. */
function rowsOf(nodes: readonly CallNode[], parent: Row | undefined): Row[] {
  const weighed = nodes.map((node) => ({ node, weight: callsIn(node) }));
  const heaviest = weighed.sort((a, b) => b.weight - a.weight);
  const places = new Map(heaviest.map(({ node }, place) => [node, place]));
  return nodes.flatMap((node) => {
    const isPlumbing = !leadsToProject(node);
    const rank = (parent?.rank ?? 0) + 1 + (places.get(node) ?? 0) / 3 +
      (isPlumbing ? parent ? 2 : 6 : 0);
    const row = { node, depth: parent ? parent.depth + 1 : 0, rank };
    return [row, ...rowsOf(node.children, row)];
  });
}

function lineOf({ node, depth }: Row, isFiltered: boolean): string {
  const { name, site, first, last } = node;
  const indent = " ".repeat(depth);
  const folded = node.folded > 0 ? ` [${node.folded} in vendor code]` : "";
  const times = node.count > 1 ? ` ×${node.count}${node.recurses ? " recursive" : ""}` : "";
  if (name === "{main}") return `${indent}${clipStart(site.file)}${times}${folded}`;
  const isInclude = /^(include|require)(_once)?$/.test(name);
  const show = (sample: Sample): string =>
    isInclude
      ? ` ${clipStart(sample.args[0] ?? "")}`
      : showSample(sample, isFiltered && node.isProject);
  const ending = show(last) === show(first) ? "" : `, last ${show(last).trim()}`;
  const isPlaced = isFiltered || node.isFromProject;
  const place = site.line === 0 ? "" : isPlaced ? ` ${showSite(site)}` : " from vendor code";
  const title = clipStart(node.isProject ? name : name.replace(DEEP_NAMESPACE, ""));
  return `${indent}${title}${show(first)}${place}${times}${ending}${folded}`;
}

function showSample({ args, result }: Sample, inDetail: boolean): string {
  // Xdebug writes `???` for the name of a variadic parameter, and for an argument left out.
  const list = args.filter((value) => value !== "???").map((value) => showValue(value, MAX_VALUE))
    .join(", ");
  const returned = result && ` = ${showValue(result, inDetail ? MAX_FILTERED_RESULT : MAX_VALUE)}`;
  return `(${abbreviate(list, MAX_ARGUMENTS)})${
    result === "*uninitialized*" ? " threw" : returned ?? ""
  }`;
}

/** Turns Xdebug's notation into the one that the other results use. */
function showValue(value: string, length: number): string {
  if (value.startsWith("class Closure ")) return "Closure";
  const isList = /^\[0 => /.test(value) && !/' => /.test(value);
  let position = 0;
  const parts = value.split(STRING).map((part, index) => {
    if (index % 2 === 1) return showString(part);
    return part
      .replace(/\b(NULL|TRUE|FALSE)\b/g, (word) => word.toLowerCase())
      .replace(/\b(?:class|enum) (\S*)/g, (_, name) => name.replace(DEEP_NAMESPACE, ""))
      .replace(/(?:(?:public|protected|private|static|readonly) )+(?:\S+ )?\$(\S+) = /g, "$1: ")
      .replace(/(\d+) => /g, (key, digits) => isList && Number(digits) === position++ ? "" : key)
      .replaceAll("; ", ", ").replaceAll("...", "…").replace(/\{ +/g, "{").replace(/ +\}/g, "}");
  });
  return abbreviate(parts.join(""), length);
}

function showString(quoted: string): string {
  const escaped = quoted.slice(1).replace(
    /\\.|["']/gs,
    (found) => found === "\\'" ? "'" : found === '"' ? '\\"' : found === "'" ? '"' : found,
  );
  return `"${escaped}`;
}

/** Unlike `clip`, it gives no count: Xdebug has cut the value already. */
function abbreviate(text: string, size: number): string {
  return text.length <= size ? text : `${firstBytes(text, size - 1)}…`;
}
