import { isConstant } from "./opcode-line.ts";
import {
  child,
  children,
  endLine,
  isClass,
  isFunction,
  type Node,
  nodesSpanning,
  offsetOf,
  startLine,
  type Syntax,
  text,
  walk,
} from "./syntax.ts";

/** Nodes that only hold others, so that a line with nothing else on it has no code. */
const HOLDERS = new Set(["block", "try", "noop"]);
const TEXTS = new Set(["string", "nowdoc", "inline"]);
const SHORT_CIRCUITS = new Set(["&&", "||", "and", "or", "??"]);
const BODIES = ["body", "alternate"];

const known = new WeakMap<Syntax, ReadonlySet<number>>();

/** The lines that hold more than comments and brackets. */
export function codeLines(syntax: Syntax): ReadonlySet<number> {
  const cached = known.get(syntax);
  if (cached) return cached;
  const lines = new Set<number>();
  for (const node of walk(syntax.statements)) {
    if (HOLDERS.has(node.kind)) continue;
    const last = TEXTS.has(node.kind) ? endLine(node) : startLine(node);
    for (let line = startLine(node); line <= last; line++) lines.add(line);
  }
  known.set(syntax, lines);
  return lines;
}

/** The parts of an expression that PHP may leave out. */
export function optionalParts(node: Node): Node[] {
  switch (node.kind) {
    case "match":
      return children(node, "arms");
    case "retif":
      return children(node, "trueExpr", "falseExpr");
    case "nullsafepropertylookup":
      return children(node, "offset");
    case "call":
      return child(node, "what")?.kind === "nullsafepropertylookup"
        ? children(node, "arguments")
        : [];
    case "bin":
      return SHORT_CIRCUITS.has(text(node, "type")) ? children(node, "right") : [];
    case "assign":
      return node.operator === "??=" ? children(node, "right") : [];
    default:
      return [];
  }
}

/** The nodes that a statement evaluates itself, with the functions among them but not their insides. */
function ownNodes(roots: readonly Node[]): Node[] {
  const bodies = new Set(roots.flatMap((root) => children(root, ...BODIES)));
  const isInner = (node: Node): boolean => bodies.has(node) || isFunction(node) || isClass(node);
  return [...walk(roots, (node) => !isInner(node))].filter((node) => !bodies.has(node));
}

/** A halt within a statement, before one call of a pipe. */
export interface PipeStage {
  readonly line: number;
  /** PHP may leave the pipe out, or has nothing to do between the halt before and this one. */
  readonly isOptional: boolean;
}

/** In the order in which they run. */
export function pipeStages(code: readonly Node[]): PipeStage[] {
  const nodes = ownNodes(code);
  const pipes = nodes.filter(({ stageLine }) => stageLine !== undefined);
  const optional = new Set(pipes.length > 0 ? walk(nodes.flatMap(optionalParts)) : []);
  return pipes.sort((a, b) => offsetOf(a, "end") - offsetOf(b, "end")).map((pipe) => ({
    line: Number(pipe.stageLine),
    isOptional: optional.has(pipe) || children(pipe, "arguments").every(isConstant),
  }));
}

/** Whether a later `line` of a statement holds something that may not run when the statement does. */
export function mayBeLeftOut(statement: Node, line: number): boolean {
  if (line <= startLine(statement)) return false;
  const parts = ownNodes([statement]).flatMap(optionalParts);
  return walk(parts).some((node) => startLine(node) === line);
}

/** PHP may report such a statement on the line of the first arm, which it need not take. */
export function hasMatchArmsBelow(statement: Node, code: readonly Node[]): boolean {
  return code.some((node) => endLine(node) > startLine(statement)) &&
    ownNodes(code).some(({ kind }) => kind === "match");
}

/** For a closure that opens on `line`, part-way through a longer statement: where that begins. */
export function statementAroundClosure(syntax: Syntax, line: number): number | undefined {
  const holder = nodesSpanning(syntax, line).findLast((node) =>
    (node.kind === "expressionstatement" || node.kind === "return" || node.kind === "echo") &&
    startLine(node) < line &&
    ownNodes([node]).some((inner) => isFunction(inner) && startLine(inner) === line)
  );
  return holder && startLine(holder);
}

/** PHP halts at such a loop once, as it begins, and not at its head again. */
export function isLoopBegunOnce(statement: Node): boolean {
  if (statement.kind !== "foreach" && statement.kind !== "while") return false;
  const [body] = children(statement, "body");
  const [first] = body?.kind === "block" ? children(body, "children") : children(statement, "body");
  return !first || startLine(first) > startLine(statement);
}

/** Whether `line` lies between a function's start and the end of a parameter that has a default. */
export function isInSignature(syntax: Syntax, line: number): boolean {
  return nodesSpanning(syntax, line).some((node) =>
    isFunction(node) &&
    children(node, "arguments").some((each) => child(each, "value") && line <= endLine(each))
  );
}

export function delegatesAt(syntax: Syntax, line: number): boolean {
  return nodesSpanning(syntax, line).some(({ kind }) => kind === "yieldfrom");
}
