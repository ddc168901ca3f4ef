import { fillGaps } from "./parser-gaps.ts";

/** A node of php-parser's tree. Its own types leave out most fields, so we read them by name. */
export interface Node {
  readonly kind: string;
  readonly [field: string]: unknown;
}

export interface Syntax {
  readonly statements: readonly Node[];
  /** False when the parser skipped over something, so that parts are missing or misplaced. */
  readonly isComplete: boolean;
}

const FUNCTIONS = new Set(["function", "method", "closure", "arrowfunc", "propertyhook"]);
const CLASSES = new Set(["class", "interface", "trait", "enum"]);

const MAX_LINES_DROPPED = 3;

/** Parses as much of `source` as it can, and never throws. */
export async function parse(source: string): Promise<Syntax> {
  for (const version of ["8.5", "7.4"]) {
    const { statements } = await attempt(source, { version, suppressErrors: false });
    if (statements) return { statements, isComplete: true };
  }
  const lines = source.split("\n");
  for (let dropped = 0; dropped <= MAX_LINES_DROPPED; dropped++) {
    const tolerant = { version: "8.5", suppressErrors: true };
    const { statements, line } = await attempt(lines.join("\n"), tolerant);
    if (statements) return { statements, isComplete: false };
    // Even the tolerant parser throws on some errors. The braces keep the file's structure.
    lines[line - 1] = lines[line - 1]?.replace(/[^{}]/g, "") ?? "";
  }
  return { statements: [], isComplete: false };
}

/** The statements, unless the parser threw, and the line of the last token that it took. */
async function attempt(
  source: string,
  parser: { version: string; suppressErrors: boolean },
): Promise<{ statements?: Node[]; line: number }> {
  const { Engine } = await import("php-parser");
  const engine = new Engine({
    parser: { ...parser },
    lexer: { short_tags: /<\?\s/.test(source) },
    ast: { withPositions: true },
  });
  if (parser.version === "7.4") {
    // The lexer reserves these in every version, but PHP 7 takes them for plain names.
    for (const word of ["match", "readonly"]) Reflect.deleteProperty(engine.lexer.keywords, word);
  }
  fillGaps(engine.parser);
  limitCalls(engine.lexer, "lex", source.length * 4 + 1000);
  limitCalls(engine.lexer, "input", source.length * 20 + 1000);
  limitCalls(engine.parser, "raiseError", 1000);
  let statements: Node[] | undefined;
  try {
    const program: unknown = engine.parseCode(source, "source");
    if (isNode(program)) statements = children(program, "children");
    if (statements && source.includes("|>")) makeCallsOfPipes(statements);
  } catch {
    statements = undefined;
  }
  return { statements, line: Number(Reflect.get(engine.parser, "prev")?.[0]) || 1 };
}

/** PHP compiles `$a |> f(...)` as `f($a)`. `stageLine` is where it halts before that call. */
function makeCallsOfPipes(statements: readonly Node[]): void {
  const pipes = [...walk(statements)].filter(({ kind, type }) => kind === "bin" && type === "|>");
  for (const pipe of pipes) {
    const [operand, callable] = children(pipe, "left", "right");
    if (!operand || !callable) continue;
    const isNamed = child(callable, "arguments")?.kind === "variadicplaceholder";
    for (const field of ["type", "left", "right"]) Reflect.deleteProperty(pipe, field);
    Object.assign(pipe, {
      kind: "call",
      arguments: [operand],
      what: isNamed ? callable.what : callable,
      stageLine: startLine(callable),
    });
  }
}

/** On some truncated sources the parser loops for ever, which would freeze the whole server. */
function limitCalls(target: object, method: string, limit: number): void {
  const original: (...values: unknown[]) => unknown = Reflect.get(target, method);
  let calls = 0;
  Reflect.set(target, method, (...values: unknown[]): unknown => {
    if (++calls > limit) throw new RangeError("The parser makes no progress");
    return original.apply(target, values);
  });
}

function isNode(value: unknown): value is Node {
  return typeof value === "object" && value !== null && "kind" in value;
}

export function isFunction(node: Node): boolean {
  return FUNCTIONS.has(node.kind);
}

export function isClosure(node: Node | undefined): boolean {
  return node?.kind === "closure" || node?.kind === "arrowfunc";
}

export function isClass(node: Node): boolean {
  return CLASSES.has(node.kind);
}

/** The nodes in the given fields, each of which may hold one node, a list or nothing. */
export function children(node: Node | undefined, ...fields: readonly string[]): Node[] {
  return fields.flatMap((field) => node?.[field]).filter(isNode);
}

export function child(node: Node | undefined, field: string): Node | undefined {
  return children(node, field)[0];
}

/** `roots` and all below them, parents first. It stays out of the nodes that `enters` refuses. */
export function* walk(
  roots: readonly Node[],
  enters: (node: Node) => boolean = () => true,
): Generator<Node> {
  const pending = roots.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    if (!enters(node)) continue;
    for (const inner of Object.values(node).flat().filter(isNode).reverse()) pending.push(inner);
  }
}

/** The text of a field that holds a string, an identifier or a name. */
export function text(node: Node | undefined, field = "name"): string {
  const value = node?.[field];
  if (typeof value === "string") return value;
  return isNode(value) ? text(value) : "";
}

function lineAt(node: Node, edge: "start" | "end"): number {
  const line: unknown = Object(Object(node.loc)[edge]).line;
  return typeof line === "number" ? line : 0;
}

export function startLine(node: Node): number {
  return lineAt(node, "start");
}

export function endLine(node: Node): number {
  return lineAt(node, "end");
}

export function spans(node: Node, line: number): boolean {
  return startLine(node) <= line && line <= endLine(node);
}

export function offsetOf(node: Node, edge: "start" | "end"): number {
  return Number(Object(Object(node.loc)[edge]).offset) || 0;
}
