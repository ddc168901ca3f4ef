/** Which statements PHP halts at, and which only hold others. */

import { child, children, isClass, isFunction, type Node, startLine, walk } from "./syntax.ts";

/** Statements that are never stopped at themselves, only at those inside them. */
const WRAPPERS = new Set(["block", "namespace", "declare", "try", "do", "catch", "case"]);
const INERT = new Set(["function", "usegroup", "noop", "label", "halt", "error"]);
export const BRANCHING = new Set(["if", "for", "foreach", "while", "switch"]);
const BODY_FIELDS = ["children", "body", "alternate", "catches", "always"];
const HEAD_FIELDS = ["init", "test", "increment", "source", "key", "value"];

/** A statement, or a function standing for its closing brace. */
export type HaltingNode = Node | undefined;

/** Whether a closure begins on the statement's first line, and has no code of its own there. */
export function opensClosure(stop: Node): boolean {
  const line = startLine(stop);
  return walk(headOf(stop)).some((node) =>
    isFunction(node) && startLine(node) === line && startLine(entryOf(node) ?? node) > line
  );
}

export function isStop(node: Node): boolean {
  return !WRAPPERS.has(node.kind) && !INERT.has(node.kind) && !isClass(node);
}

function isCompound(node: Node): boolean {
  return WRAPPERS.has(node.kind) || BRANCHING.has(node.kind);
}

/** The statements, branches or cases directly inside a statement. */
export function partsOf(statement: Node): Node[] {
  if (!isCompound(statement)) return [];
  const parts = children(statement, ...BODY_FIELDS);
  if (statement.kind === "if" || statement.kind === "try") return parts;
  return parts.flatMap((part) => part.kind === "block" ? partsOf(part) : [part]);
}

/** The expressions that a statement evaluates itself. */
export function headOf(statement: Node): Node[] {
  return isCompound(statement) ? children(statement, ...HEAD_FIELDS) : [statement];
}

export function firstStop(statements: readonly Node[]): HaltingNode {
  for (const statement of statements) {
    if (statement.kind === "catch") continue;
    const stop = isStop(statement) ? statement : firstStop(partsOf(statement));
    if (stop) return stop;
  }
  return undefined;
}

export function allStops(statements: readonly Node[]): Node[] {
  return statements.flatMap((node) => [...isStop(node) ? [node] : [], ...allStops(partsOf(node))]);
}

export function entryOf(node: Node): HaltingNode {
  const body = child(node, "body");
  return body?.kind === "block" ? firstStop([body]) ?? node : body;
}

/** The closing brace is never reached after a final `return` or `throw`, so that stands in. */
export function exitOf(node: Node): HaltingNode {
  const body = child(node, "body");
  if (body?.kind !== "block") return body;
  const last = partsOf(body).at(-1);
  return last?.kind === "return" || last?.kind === "throw" ? last : node;
}

export function isGenerator(node: Node): boolean {
  return walk(children(node, "body"), (inner) => !isFunction(inner))
    .some(({ kind }) => kind === "yield" || kind === "yieldfrom");
}
