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

export function isNode(value: unknown): value is Node {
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

/** The nodes that span `line`, outermost first. */
export function nodesSpanning({ statements }: Syntax, line: number): Node[] {
  const holds = (node: Node): boolean => spans(node, line);
  return walk(statements, holds).filter(holds).toArray();
}

export function offsetOf(node: Node, edge: "start" | "end"): number {
  return Number(Object(Object(node.loc)[edge]).offset) || 0;
}
