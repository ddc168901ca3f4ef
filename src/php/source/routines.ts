/** A function's body or a file's top level, as a flat list of what its statements read and write. */

import { variablesAlteredBy } from "./by-reference.ts";
import {
  type CallExpression,
  type Expression,
  expressionOf,
  inOrderOfEvaluation,
  rootVariable,
} from "./expressions.ts";
import type { SourceText } from "./source-text.ts";
import { parse } from "./parse.ts";
import {
  child,
  children,
  endLine,
  isClass,
  isFunction,
  type Node,
  offsetOf,
  startLine,
  type Syntax,
  text,
  walk,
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
  /** For a `foreach`: the variable that gets each item. */
  readonly item?: { readonly name: string; readonly isReference: boolean };
  /** The head of the innermost `if`, `switch` or loop around it. */
  readonly parent?: RoutineStatement;
  /** It stands in the `else` of its parent. */
  readonly isInElse: boolean;
  /** The `else`, `case`, `catch` or `finally` that it stands in, below its parent. */
  readonly branch?: string;
}

export interface RoutineSummary {
  /** Empty for a closure or a file. */
  readonly name: string;
  readonly line: number;
  readonly endLine: number;
  /** Where in the source it begins. */
  readonly startOffset: number;
  readonly isClosure: boolean;
  readonly isGenerator: boolean;
  /** It assigns to or counts up something other than a plain variable, in any expression. */
  readonly writesMembers: boolean;
  readonly parameters: readonly {
    readonly name: string;
    readonly isVariadic: boolean;
    readonly isReference: boolean;
    /** Empty unless it declares one type. */
    readonly type: string;
  }[];
  /** The `catch` blocks that name their exception. */
  readonly catches: readonly {
    readonly variable: string;
    readonly line: number;
    readonly endLine: number;
  }[];
  /** The variables that a closure takes by reference. */
  readonly captures: readonly string[];
  /** The variables that a closure's `use` takes by value. */
  readonly copies: readonly string[];
  /** The variables that it declares `global`. */
  readonly globals: readonly string[];
  /** The lines of its `global` and `static` declarations. */
  readonly declarationLines: readonly number[];
  readonly statements: readonly RoutineStatement[];
}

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
const WRITES = new Set(["assign", "assignref", "pre", "post"]);
const HEAD_FIELDS = ["init", "test", "increment", "source", "key", "value"];
const CONTAINERS = new Set(["block", "namespace", "declare", "try", "catch", "case"]);
const DECLARATIONS = new Set(["usegroup", "noop", "label", "global", "static"]);
/** A longer file is slow to parse, so one function of it is parsed alone where that works. */
const LONG_FILE_LINES = 300;

const parsed = new WeakMap<SourceText, Map<string, Promise<RoutineSummary[]>>>();

/** The file's top level first, then its functions. Empty for a file that does not parse. */
export function routinesIn(source: SourceText): Promise<RoutineSummary[]> {
  return remembered(
    source,
    "",
    async () => routinesOf(source.lines.join("\n"), await source.syntax()),
  );
}

/** The named function or method that takes up these lines. */
export async function routineBetween(
  source: SourceText,
  { line, endLine }: { line: number; endLine: number },
): Promise<RoutineSummary | undefined> {
  const isMeant = (routine: RoutineSummary): boolean =>
    !routine.isClosure && routine.endLine === endLine && routine.line <= line;
  const alone = async (): Promise<RoutineSummary[]> => {
    const code = `<?php class C {${"\n".repeat(line - 1)}${
      source.lines.slice(line - 1, endLine).join("\n")
    }\n}`;
    return routinesOf(code, await parse(code));
  };
  const isLong = source.lines.length > LONG_FILE_LINES;
  return (isLong ? await remembered(source, `${line}`, alone) : []).find(isMeant) ??
    (await routinesIn(source)).find(isMeant);
}

function remembered(
  source: SourceText,
  key: string,
  find: () => Promise<RoutineSummary[]>,
): Promise<RoutineSummary[]> {
  const known = parsed.get(source) ?? new Map<string, Promise<RoutineSummary[]>>();
  const routines = known.get(key) ?? find();
  parsed.set(source, known.set(key, routines));
  return routines;
}

function routinesOf(code: string, { statements, isComplete }: Syntax): RoutineSummary[] {
  if (!isComplete) return [];
  const top = {
    name: "",
    line: 1,
    endLine: Infinity,
    startOffset: 0,
    isClosure: false,
    isGenerator: false,
    writesMembers: true,
    parameters: [],
    catches: catchesAmong([...walk(statements, (inner) => !isFunction(inner))]),
    captures: [],
    copies: [],
  };
  return [
    { ...top, globals: [], declarationLines: [], statements: flatten(statements, code) },
    ...[...walk(statements)].filter(isFunction).map((node) => routineOf(node, code)),
  ];
}

function routineOf(node: Node, source: string): RoutineSummary {
  const body = children(node, "body");
  const isArrow = node.kind === "arrowfunc";
  const isExpression = isArrow || (node.kind === "propertyhook" && body[0]?.kind !== "block");
  const inBody = [...walk(body, (inner) => !isFunction(inner))];
  return {
    name: text(node),
    line: startLine(node),
    endLine: endLine(node),
    startOffset: offsetOf(node, "start"),
    isClosure: isArrow || node.kind === "closure",
    isGenerator: inBody.some(({ kind }) => kind.startsWith("yield")),
    writesMembers: inBody.some((inner) =>
      WRITES.has(inner.kind) && children(inner, "left", "what")[0]?.kind !== "variable"
    ),
    parameters: children(node, "arguments").map((parameter) => ({
      name: `$${text(parameter)}`,
      isVariadic: parameter.variadic === true,
      isReference: parameter.byref === true,
      type: text(child(parameter, "type")).toLowerCase(),
    })),
    catches: catchesAmong(inBody),
    captures: children(node, "uses").filter(({ byref }) => byref).map((used) => `$${text(used)}`),
    copies: children(node, "uses").filter(({ byref }) => !byref).map((used) => `$${text(used)}`),
    globals: inBody.filter(({ kind }) => kind === "global")
      .flatMap((declaration) => children(declaration, "items").map((item) => `$${text(item)}`)),
    declarationLines: inBody.filter(({ kind }) => kind === "global" || kind === "static")
      .map(startLine),
    statements: isExpression
      ? flatten([{ kind: "return", expr: body[0], loc: node.loc }], source)
      : flatten(body, source),
  };
}

/** As the declaration has them, so that a variadic one shows that it takes the remaining arguments. */
export function parameterNames({ parameters }: RoutineSummary): string[] {
  return parameters.map(({ name, isVariadic }) => isVariadic ? `...${name}` : name);
}

function catchesAmong(nodes: readonly Node[]): RoutineSummary["catches"] {
  return nodes.filter((node) => node.kind === "catch" && child(node, "variable")).map((node) => ({
    variable: `$${text(child(node, "variable"))}`,
    line: startLine(node),
    endLine: endLine(node),
  }));
}

function flatten(
  nodes: readonly Node[],
  source: string,
  parent?: RoutineStatement,
  isInElse = false,
  branch = isInElse ? "else" : undefined,
): RoutineStatement[] {
  return nodes.flatMap((node) => {
    if (isFunction(node) || isClass(node) || DECLARATIONS.has(node.kind)) return [];
    if (CONTAINERS.has(node.kind)) {
      const inner = children(node, "children", "body", "catches");
      return [
        ...flatten(inner, source, parent, isInElse, branchOf(node, source) ?? branch),
        ...flatten(children(node, "always"), source, parent, isInElse, "finally"),
      ];
    }
    const statement = {
      ...statementOf(node, source),
      construct: node.kind,
      parent,
      isInElse,
      branch,
    };
    if (statement.kind !== "condition" && statement.kind !== "foreach") return statement;
    return [
      statement,
      ...flatten(children(node, "body"), source, statement),
      ...flatten(children(node, "alternate"), source, statement, true),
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

  let reads: Expression[];
  if (head.length > 0) reads = all("init", "test", "source");
  else if (inner.kind === "yield") reads = all("value", "key");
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
    item: kind === "foreach" && item?.kind === "variable"
      ? { name: `$${text(item)}`, isReference: item.byref === true }
      : undefined,
    alters: [
      ...altered.flatMap((expression) => rootVariable(expression) ?? []),
      ...reads.flatMap(inOrderOfEvaluation).flatMap(variablesAlteredBy),
    ],
  };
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
