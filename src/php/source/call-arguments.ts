import { child, children, type Node, nodesSpanning, type Syntax, text } from "./syntax.ts";

/** An expression that can be read without running code: a literal, or a variable and the way into it. */
export type Operand =
  | { readonly literal: string | number }
  | { readonly variable: string; readonly steps: readonly OperandStep[] };

type OperandStep = { readonly key: Operand } | { readonly property: string };

/** For each call of a function or method at `line`, its object and its arguments. Any other expression is null. */
export function operandsOfCalls(syntax: Syntax, name: string, line: number): (Operand | null)[][] {
  return nodesSpanning(syntax, line).filter((node) =>
    node.kind === "call" && calledName(node) === name.toLowerCase()
  ).map((call) =>
    [...children(child(call, "what"), "what"), ...children(call, "arguments")].map(operandOf)
  );
}

function operandOf(node: Node | undefined): Operand | null {
  const value = text(node, "value");
  switch (node?.kind) {
    case "string":
      return { literal: value };
    case "number":
      return String(Number(value)) === value ? { literal: Number(value) } : null;
    case "variable":
      return typeof node.name === "string" ? { variable: node.name, steps: [] } : null;
    case "offsetlookup":
    case "propertylookup": {
      const [owner, step] = [operandOf(child(node, "what")), stepOf(node)];
      return owner && step && "steps" in owner ? { ...owner, steps: [...owner.steps, step] } : null;
    }
    default:
      return null;
  }
}

function stepOf(lookup: Node): OperandStep | null {
  const offset = child(lookup, "offset");
  if (lookup.kind === "propertylookup") {
    return offset?.kind === "identifier" ? { property: text(offset) } : null;
  }
  const key = operandOf(offset);
  return key && { key };
}

function calledName(call: Node): string {
  const [what] = children(call, "what");
  return (text(what, "offset") || text(what)).replace(/^\\/, "").toLowerCase();
}
