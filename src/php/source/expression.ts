import { parse } from "./parse.ts";
import { child, type Node, text, walk } from "./syntax.ts";

/** Kinds of node whose evaluation calls and changes nothing, as long as no object is involved. */
const PURE = new Set([
  "variable",
  "number",
  "string",
  "boolean",
  "nullkeyword",
  "bin",
  "unary",
  "cast",
  "retif",
  "offsetlookup",
  "isset",
  "empty",
]);

/** Undefined unless `code` is one PHP expression. */
async function parseExpression(code: string): Promise<Node | undefined> {
  const { statements, isComplete } = await parse(`<?php return ${code}\n;`);
  const [first, ...rest] = statements.filter(({ kind }) => kind !== "noop");
  return isComplete && rest.length === 0 ? child(first, "expr") : undefined;
}

/** Whether `code` is PHP and no prose. A word such as `needed` parses too, as a constant. */
export async function readsAsPhp(code: string): Promise<boolean> {
  const expression = await parseExpression(code);
  if (!expression) return false;
  const nodes = [...walk([expression])];
  if (nodes.some(({ kind }) => kind === "call" || kind === "staticlookup")) return true;
  return nodes.every((node) => node.kind !== "name" || text(node) === text(node).toUpperCase());
}

/** The code of an `if`'s test, if it lies on one line and is made of variables and operators alone. */
export function pureTestOf(statement: Node, lines: readonly string[]): string | undefined {
  const test = child(statement, "test");
  if (!test || !walk([test]).every(({ kind }) => PURE.has(kind))) return undefined;
  const [open, body] = [statement, child(statement, "body")].map((node) => startOf(node));
  if (!open || !body || open.line !== body.line) return undefined;
  // The parser leaves brackets out of a node's extent, so the test is cut from between its neighbours.
  const head = lines[open.line - 1]?.slice(open.column, body.column) ?? "";
  return head.slice(head.indexOf("("), head.lastIndexOf(")") + 1) || undefined;
}

function startOf(node: Node | undefined): { line: number; column: number } | undefined {
  return Object(node?.loc).start;
}
