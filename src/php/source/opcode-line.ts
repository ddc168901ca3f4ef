import { child, children, type Node, startLine, text } from "./syntax.ts";

/** Where the compiler stands after an expression, and whether it has emitted anything yet. */
interface SourcePosition {
  readonly line: number;
  readonly state: "constant" | "variable" | "emitted";
}

const LITERALS = new Set(["string", "number", "boolean", "nullkeyword", "magic"]);

/** For nodes that emit only after their operands: the fields of those, in the compiler's order. */
const OPERANDS: Readonly<Record<string, readonly string[]>> = {
  expressionstatement: ["expression"],
  return: ["expr"],
  echo: ["expressions"],
  print: ["expression"],
  throw: ["what"],
  yield: ["key", "value"],
  yieldfrom: ["value"],
  cast: ["expr"],
  retif: ["test"],
  if: ["test"],
  foreach: ["source"],
  propertylookup: ["what", "offset"],
  nullsafepropertylookup: ["what"],
  offsetlookup: ["what", "offset"],
};

/**
 * The line on which PHP will report a statement: that of its first opcode. Constants and plain
 * variables emit none, so it can lie far down a long array or concatenation.
 */
export function opcodeLine(statement: Node): number {
  return compile(statement, 0).line;
}

export function isConstant(expression: Node): boolean {
  return compile(expression, 0).state === "constant";
}

function compile(node: Node, depth: number): SourcePosition {
  const here: SourcePosition = { line: startLine(node), state: "emitted" };
  if (depth > 500) return here;
  const compileAll = (operands: readonly Node[]): SourcePosition[] =>
    operands.map((operand) => compile(operand, depth + 1));
  const emitAfter = (operands: readonly Node[]): SourcePosition => {
    const positions = compileAll(operands);
    const last = positions.find(({ state }) => state === "emitted") ?? positions.at(-1) ?? here;
    return { line: last.line, state: "emitted" };
  };

  if (LITERALS.has(node.kind)) return { ...here, state: "constant" };
  switch (node.kind) {
    case "variable":
      return { ...here, state: "variable" };
    case "nowdoc":
      return { line: here.line + 1, state: "constant" };
    case "encapsed": {
      if (node.type !== "heredoc") return here;
      const parts = children(node, "value").map((part) => child(part, "expression"));
      const isText = parts.every((part) => part?.kind === "string");
      return { line: here.line + 1, state: isText ? "constant" : "emitted" };
    }
    case "staticlookup":
      return text(node, "offset") === "class" ? { ...here, state: "constant" } : here;
    case "array":
    case "entry": {
      // A constant array takes the line of its first item, and any other starts to build there.
      const positions = compileAll(children(node, "items", "value", "key"));
      const isFixed = positions.every(({ state }) => state === "constant");
      return { line: (positions[0] ?? here).line, state: isFixed ? "constant" : "emitted" };
    }
    case "bin": {
      const [left = here, right = here] = compileAll(children(node, "left", "right"));
      if (left.state === "emitted") return left;
      if (/^(&&|\|\||and|or|\?\?)$/.test(text(node, "type"))) return { ...left, state: "emitted" };
      return left.state === "constant" && right.state === "constant"
        ? right
        : { ...right, state: "emitted" };
    }
    case "assign": {
      if (node.operator === "??=") return here;
      const value = children(node, "right");
      const [position = here] = compileAll(value);
      const isDestructuring = child(node, "left")?.kind === "list";
      return position.state === "emitted" || isDestructuring
        ? { ...position, state: "emitted" }
        : here;
    }
    case "switch": {
      // A subject that emits nothing leaves the first opcode to the first comparison.
      const [subject = here] = compileAll(children(node, "test"));
      const cases = children(child(node, "body"), "children");
      const first = child(cases[0], "test") ??
        (fallsThrough(cases[0]) ? undefined : child(cases[1], "test"));
      if (subject.state === "emitted") return subject;
      return !first || hasJumpTable(cases) ? here : { ...here, line: startLine(first) };
    }
    case "call": {
      if (typeof node.stageLine !== "number") return emitAfter(children(node, "what"));
      // A pipe copies even a plain variable before it halts for its call.
      const [operand = here] = compileAll(children(node, "arguments"));
      return {
        line: operand.state === "constant" ? node.stageLine : operand.line,
        state: "emitted",
      };
    }
    default:
      return emitAfter(children(node, ...OPERANDS[node.kind] ?? []));
  }
}

/** PHP may also build one of constants. Then it halts on the `switch`, which the halt point spans. */
function hasJumpTable(cases: readonly Node[]): boolean {
  const tests = cases.flatMap((each) => children(each, "test"));
  const isWord = (test: Node): boolean =>
    test.kind === "string" && Number.isNaN(Number(text(test, "value") || "x"));
  return tests.every(isWord)
    ? tests.length >= 2
    : tests.length >= 5 && tests.every(({ kind }) => kind === "number");
}

/** A halt that a `default` leads to could not be told from that of the `switch`. */
function fallsThrough(clause: Node | undefined): boolean {
  const last = children(child(clause, "body"), "children").at(-1);
  return last !== undefined && !["break", "continue", "return", "throw"].includes(last.kind);
}
