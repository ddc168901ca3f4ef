import { fullClassName, namesAt } from "./names.ts";
import {
  children,
  endLine,
  isClosure,
  isFunction,
  type Node,
  startLine,
  type Syntax,
  walk,
} from "./syntax.ts";

/** The classes, in full, that a `catch` would take if `line` threw. Only its own function counts. */
export function classesCaughtAt(syntax: Syntax, line: number, isInClosure: boolean): string[] {
  const spans = (node: Node): boolean => startLine(node) <= line && line <= endLine(node);
  const around = [...walk(syntax.statements, spans)].filter(spans);
  // A line on which a closure begins or ends also belongs to the function around it.
  const own = around.findLastIndex((node) => isFunction(node) && (isInClosure || !isClosure(node)));
  const names = namesAt(syntax, line);
  return around.slice(own + 1)
    .filter((node) => node.kind === "try" && children(node, "body").some(spans))
    .flatMap((node) => children(node, "catches"))
    .flatMap((clause) => children(clause, "what"))
    .map((name) => fullClassName(name, names));
}
