/** A body as a flat list of what its statements read and write. */

import { variablesAlteredBy } from "./by-reference.ts";
import {
  type CallExpression,
  type Expression,
  expressionOf,
  inOrderOfEvaluation,
  rootVariable,
} from "./expressions.ts";
import {
  child,
  children,
  endLine,
  isClass,
  isFunction,
  type Node,
  offsetOf,
  startLine,
  text,
} from "./syntax.ts";

/** A simple statement, or the head of one that has a body. */
export interface RoutineStatement {
  readonly kind: "return" | "echo" | "condition" | "foreach" | "unset" | "throw" | "exit" | "other";
  /** The parser's name for it, such as `if`, `switch` or `break`. */
  readonly construct: string;
  readonly line: number;
  readonly endLine: number;
  readonly code: string;
  /** What it evaluates: an assignment's right side, a loop's subject, a condition. */
  readonly reads: readonly Expression[];
  /** An assignment's left side, or what is unset. */
  readonly targets: readonly Expression[];
  /** The variables that it changes with no assignment in a trace. */
  readonly alters: readonly string[];
  /** It makes its target a reference to what it reads. */
  readonly isReference: boolean;
  /** For a `foreach`: the variable that gets each item. */
  readonly item?: { readonly name: string; readonly isReference: boolean };
  /** For a `for`: the value with which each of its variables starts, by the variable's code. */
  readonly starts?: ReadonlyMap<string, Expression>;
  /** The head of the innermost `if`, `switch` or loop around it. */
  readonly parent?: RoutineStatement;
  /** It stands in the `else` of its parent. */
  readonly isInElse: boolean;
  /** The `else`, `case`, `catch` or `finally` that it stands in, below its parent. */
  readonly branch?: string;
  /** The line of the innermost `try` in whose block it stands. */
  readonly tryLine?: number;
  /** It is a `??=`, which may neither evaluate its right side nor assign. */
  readonly isOptional: boolean;
  readonly isYield: boolean;
}

type Nesting = Pick<RoutineStatement, "parent" | "isInElse" | "branch" | "tryLine">;

const KINDS: Readonly<Record<string, RoutineStatement["kind"]>> = {
  return: "return",
  echo: "echo",
  inline: "echo",
  if: "condition",
  while: "condition",
  do: "condition",
  for: "condition",
  switch: "condition",
  foreach: "foreach",
  unset: "unset",
  throw: "throw",
  exit: "exit",
};
const HEAD_FIELDS = ["init", "test", "increment", "source", "key", "value"];
const CONTAINERS = new Set(["block", "namespace", "declare", "try", "catch", "case"]);
const LOOPS = new Set(["for", "foreach", "while", "do"]);
const DECLARATIONS = new Set(["usegroup", "noop", "label", "global", "static"]);

export function flatten(
  nodes: readonly Node[],
  source: string,
  around: Nesting = { isInElse: false },
): RoutineStatement[] {
  return nodes.flatMap((node) => {
    if (isFunction(node) || isClass(node) || DECLARATIONS.has(node.kind)) return [];
    if (CONTAINERS.has(node.kind)) {
      const branch = branchOf(node, source) ?? around.branch;
      const tryLine = node.kind === "try" ? startLine(node) : around.tryLine;
      return [
        ...flatten(children(node, "children", "body"), source, { ...around, branch, tryLine }),
        ...flatten(children(node, "catches"), source, around),
        ...flatten(children(node, "always"), source, { ...around, branch: "finally" }),
      ];
    }
    const statement = { ...statementOf(node, source), construct: node.kind, ...around };
    if (statement.kind !== "condition" && statement.kind !== "foreach") return statement;
    const within = { parent: statement, isInElse: false, tryLine: around.tryLine };
    return [
      statement,
      ...flatten(children(node, "body"), source, within),
      ...flatten(children(node, "alternate"), source, {
        ...within,
        isInElse: true,
        branch: "else",
      }),
    ];
  });
}

function branchOf(node: Node, source: string): string | undefined {
  if (node.kind !== "case") return node.kind === "catch" ? "catch" : undefined;
  const test = child(node, "test");
  return test ? `case ${expressionOf(test, source).code}` : "default";
}

function statementOf(
  node: Node,
  source: string,
): Omit<RoutineStatement, "construct" | "parent" | "isInElse"> {
  const inner = node.kind === "expressionstatement" ? child(node, "expression") ?? node : node;
  const kind = KINDS[inner.kind] ?? "other";
  const all = (...fields: string[]): Expression[] =>
    children(inner, ...fields).map((part) => expressionOf(part, source));
  const head = kind === "condition" || kind === "foreach" ? children(node, ...HEAD_FIELDS) : [];
  const first = (node.kind === "do" && head[0]) || node;
  const last = head.at(-1) ?? node;
  const code = source.slice(offsetOf(first, "start"), offsetOf(last, "end"));

  // A `for`'s last part matters only where it calls, since a trace has that call on the head's line.
  const steps = all("increment").filter(({ kind }) => kind === "call");
  let reads: Expression[];
  if (head.length > 0) reads = [...all("init", "test", "source"), ...steps];
  else if (inner.kind === "yield") reads = all("value", "key");
  else if (inner.kind === "assign") reads = all("right");
  else if (inner !== node || node.kind === "inline") reads = [expressionOf(inner, source)];
  else reads = all("expr", "expressions", "what");
  const targets = inner.kind.startsWith("assign") ? all("left") : all("variables");
  const item = child(inner, "value");
  const altered = [
    ...kind === "foreach" ? all("key", "value").flatMap(inOrderOfEvaluation) : [],
    ...kind === "unset" ? targets : [],
  ];
  return {
    kind,
    line: startLine(first),
    endLine: endLine(last),
    code: first === node && last !== node ? `${code})` : code,
    reads,
    targets,
    isReference: inner.kind === "assignref",
    isYield: inner.kind === "yield",
    isOptional: inner.operator === "??=",
    item: kind === "foreach" && item?.kind === "variable"
      ? { name: `$${text(item)}`, isReference: item.byref === true }
      : undefined,
    starts: node.kind === "for" ? startsOf(node, source) : undefined,
    alters: [
      ...altered.flatMap((expression) => rootVariable(expression) ?? []),
      ...reads.flatMap(inOrderOfEvaluation).flatMap(variablesAlteredBy),
    ],
  };
}

function startsOf(loop: Node, source: string): Map<string, Expression> {
  return new Map(
    children(loop, "init").flatMap((init) => {
      const target = init.kind === "assign" ? child(init, "left") : undefined;
      return target ? [[expressionOf(target, source).code, expressionOf(init, source)]] : [];
    }),
  );
}

export function isInLoop({ parent }: RoutineStatement): boolean {
  return parent !== undefined && (LOOPS.has(parent.construct) || isInLoop(parent));
}

/** Every part of what a statement reads, the keys of its targets included. */
export function partsRead({ reads, targets }: RoutineStatement): Expression[] {
  const keys = targets.flatMap(inOrderOfEvaluation)
    .flatMap((part) => part.kind === "member" && part.key || []);
  return [...reads, ...keys].flatMap(inOrderOfEvaluation);
}

export function callsIn(statement: RoutineStatement): CallExpression[] {
  return partsRead(statement).filter((part) => part.kind === "call");
}
