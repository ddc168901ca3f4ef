import { children, endLine, type Node, startLine, type Syntax, text, walk } from "./syntax.ts";

/**
 * For the one call of a function or method at `line`, the variable that each argument is, without
 * its `$`. Any other kind of argument has an empty name.
 */
export function variablesPassedTo({ statements }: Syntax, name: string, line: number): string[] {
  const holdsLine = (node: Node): boolean => startLine(node) <= line && line <= endLine(node);
  const calls = [...walk(statements, holdsLine)].filter((node) =>
    node.kind === "call" && holdsLine(node) && calledName(node) === name.toLowerCase()
  );
  if (calls.length !== 1) return [];
  return children(calls[0], "arguments").map((argument) =>
    argument.kind === "variable" && typeof argument.name === "string" ? argument.name : ""
  );
}

function calledName(call: Node): string {
  const [what] = children(call, "what");
  return (text(what, "offset") || text(what)).replace(/^\\/, "").toLowerCase();
}
