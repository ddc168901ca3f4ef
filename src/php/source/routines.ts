/** The functions of a file and its top level, each with its parameters and its statements. */

import type { SourceText } from "./source-text.ts";
import { expressionOf } from "./expressions.ts";
import { parse } from "./parse.ts";
import { flatten, type RoutineStatement } from "./routine-statements.ts";
import {
  child,
  children,
  endLine,
  isFunction,
  type Node,
  offsetOf,
  startLine,
  type Syntax,
  text,
  walk,
} from "./syntax.ts";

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
    /** The source of its default value. */
    readonly default?: { readonly line: number; readonly code: string };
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
  /** Its writes to or into `$GLOBALS['name']`, each with that variable. */
  readonly globalWrites: readonly { readonly name: string; readonly line: number }[];
  /** The variables of its `global` and `static` declarations. */
  readonly declared: readonly { readonly name: string; readonly line: number }[];
  readonly statements: readonly RoutineStatement[];
}

const WRITES = new Set(["assign", "assignref", "pre", "post"]);
/** A longer file is slow to parse, so one function of it is parsed alone where that works. */
const LONG_FILE_LINES = 300;

const parsed = new WeakMap<SourceText, Map<string, Promise<RoutineSummary[]>>>();

/** Some of its variables are global, static, captured or passed by reference. */
export function sharesVariables({ declared, captures, parameters }: RoutineSummary): boolean {
  return declared.length + captures.length > 0 || parameters.some(({ isReference }) => isReference);
}

/** The file's top level first, then its functions. Empty for a file that does not parse. */
export function routinesIn(source: SourceText): Promise<RoutineSummary[]> {
  return remembered(
    source,
    "",
    async () => routinesOf(source.lines.join("\n"), await source.syntax()),
  );
}

/** The named function or method that takes up these lines. `name`, in lower case, tells two on one line apart. */
export async function routineBetween(
  source: SourceText,
  { line, endLine, name }: { line: number; endLine: number; name?: string },
): Promise<RoutineSummary | undefined> {
  const meantAmong = (routines: readonly RoutineSummary[]): RoutineSummary | undefined => {
    const fitting = routines.filter((routine) =>
      !routine.isClosure && routine.endLine === endLine && routine.line <= line
    );
    return fitting.find((routine) => routine.name.toLowerCase() === name) ?? fitting[0];
  };
  const alone = async (): Promise<RoutineSummary[]> => {
    const code = `<?php class C {${"\n".repeat(line - 1)}${
      source.lines.slice(line - 1, endLine).join("\n")
    }\n}`;
    return routinesOf(code, await parse(code));
  };
  const isLong = source.lines.length > LONG_FILE_LINES;
  return meantAmong(isLong ? await remembered(source, `${line}`, alone) : []) ??
    meantAmong(await routinesIn(source));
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
  const inTop = [...walk(statements, (inner) => !isFunction(inner))];
  const top = {
    name: "",
    line: 1,
    endLine: Infinity,
    startOffset: 0,
    isClosure: false,
    isGenerator: false,
    writesMembers: true,
    parameters: [],
    catches: catchesAmong(inTop),
    globalWrites: globalWritesAmong(inTop),
    captures: [],
    copies: [],
  };
  return [
    { ...top, globals: [], declared: [], statements: flatten(statements, code) },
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
      default: children(parameter, "value").map((value) => expressionOf(value, source))[0],
    })),
    catches: catchesAmong(inBody),
    globalWrites: globalWritesAmong(inBody),
    captures: children(node, "uses").filter(({ byref }) => byref).map((used) => `$${text(used)}`),
    copies: children(node, "uses").filter(({ byref }) => !byref).map((used) => `$${text(used)}`),
    globals: inBody.filter(({ kind }) => kind === "global")
      .flatMap((declaration) => children(declaration, "items").map((item) => `$${text(item)}`)),
    declared: inBody.filter(({ kind }) => kind === "global" || kind === "static")
      .flatMap((declaration) => children(declaration, "items", "variables"))
      .map((item) => ({
        name: `$${text(child(item, "variable") ?? item)}`,
        line: startLine(item),
      })),
    statements: isExpression
      ? flatten([{ kind: "return", expr: body[0], loc: node.loc }], source)
      : flatten(body, source),
  };
}

/** As the declaration has them, so that a variadic one shows that it takes the remaining arguments. */
export function parameterNames({ parameters }: RoutineSummary): string[] {
  return parameters.map(({ name, isVariadic }) => isVariadic ? `...${name}` : name);
}

function globalWritesAmong(nodes: readonly Node[]): RoutineSummary["globalWrites"] {
  const entryOf = (target: Node | undefined): Node | undefined => {
    const owner = target?.kind.endsWith("lookup") ? child(target, "what") : undefined;
    if (owner?.kind !== "variable") return owner && entryOf(owner);
    return text(owner) === "GLOBALS" ? child(target, "offset") : undefined;
  };
  return nodes.filter(({ kind }) => WRITES.has(kind)).flatMap((write) => {
    const key = entryOf(children(write, "left", "what")[0]);
    return key?.kind === "string" ? { name: `$${text(key, "value")}`, line: startLine(write) } : [];
  });
}

function catchesAmong(nodes: readonly Node[]): RoutineSummary["catches"] {
  return nodes.filter((node) => node.kind === "catch" && child(node, "variable")).map((node) => ({
    variable: `$${text(child(node, "variable"))}`,
    line: startLine(node),
    endLine: endLine(node),
  }));
}
