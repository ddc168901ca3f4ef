import {
  child,
  children,
  isFunction,
  type Node,
  nodesSpanning,
  spans,
  startLine,
  type Syntax,
  text,
  walk,
} from "./syntax.ts";

/** The engine does not say why PHP is where it is after a throw, so the source has to. */

/** The nodes around `line` in its own function, outermost first. */
function nodesAround(syntax: Syntax, line: number): Node[] {
  const around = nodesSpanning(syntax, line);
  return around.slice(
    Math.max(0, around.findLastIndex((node) => isFunction(node) && startLine(node) < line)),
  );
}

function isEmpty(clause: Node): boolean {
  return children(clause, "body").flatMap((body) => children(body, "children"))
    .every(({ kind }) => kind === "noop");
}

export function isInFinally(syntax: Syntax, line: number): boolean {
  return nodesAround(syntax, line).some((node) =>
    children(node, "always").some((block) => spans(block, line))
  );
}

/** Whether `line` is a `return` of a `finally` and nothing else, which drops the exception. */
export function returnsFromFinally(syntax: Syntax, line: number): boolean {
  const statement = nodesAround(syntax, line).find((node) =>
    startLine(node) === line && node.kind !== "block"
  );
  return statement?.kind === "return" && isInFinally(syntax, line);
}

/**
 * The `catch` that led to a halt on `line`. An empty one has no statement of its own, so that is
 * the one around `triedLine`, where the frame stood at the throw, or else the nearest above.
 */
export function catchClause(
  syntax: Syntax,
  line: number,
  triedLine?: number,
): { line: number; variable: string } | undefined {
  const clausesOf = (nodes: readonly Node[]): Node[] =>
    nodes.flatMap((node) => children(node, "catches"));
  const tries = triedLine === undefined
    ? []
    : nodesAround(syntax, triedLine).filter((node) =>
      children(node, "body").some((body) => spans(body, triedLine))
    ).reverse();
  const around = nodesAround(syntax, line);
  const holdsHalt = (clause: Node): boolean => spans(clause, line) && !isEmpty(clause);
  const scope = around[0] && isFunction(around[0])
    ? children(around[0], "body")
    : syntax.statements;
  const clause = clausesOf(tries).find(holdsHalt) ?? clausesOf(tries).find(isEmpty) ??
    clausesOf(around).findLast(holdsHalt) ??
    clausesOf([...walk(scope, (node) => !isFunction(node))])
      .findLast((each) => isEmpty(each) && startLine(each) <= line);
  return clause && { line: startLine(clause), variable: text(child(clause, "variable")) };
}

/** Whether `line` belongs to a `catch` with no statement, and to nothing else that runs. */
export function isEmptyCatch(syntax: Syntax, line: number): boolean {
  const statement = nodesAround(syntax, line).findLast(({ kind }) => kind === "try");
  const clause = children(statement, "catches").findLast((each) => spans(each, line));
  if (!statement || !clause || !isEmpty(clause)) return false;
  const blocks = children(statement, "body", "always").flatMap((block) =>
    children(block, "children")
  );
  return startLine(statement) < line &&
    !blocks.some((node) => node.kind !== "noop" && spans(node, line));
}

/** Whether `line` may throw an exception that exists already. PHP's own errors are always new. */
export function mayThrowAgain(syntax: Syntax, line: number): boolean {
  return isInFinally(syntax, line) ||
    nodesAround(syntax, line).some((node) =>
      node.kind === "throw" && child(node, "what")?.kind !== "new"
    );
}

/** Given if `line` throws something stored, and nothing that it creates. A key or a property has no `variable`. */
export function storedOperand(syntax: Syntax, line: number): { variable?: string } | undefined {
  const operand = nodesAround(syntax, line).filter(({ kind }) => kind === "throw")
    .flatMap((node) => children(node, "what"))
    .find(({ kind }) => kind === "variable" || kind.endsWith("lookup"));
  return operand && { variable: operand.kind === "variable" ? text(operand) : undefined };
}
