import { toPhp } from "../snippet.ts";
import { type Import, importsAmong } from "./names.ts";
import { parse } from "./parse.ts";
import { child, children, isClass, isFunction, type Node, offsetOf, text, walk } from "./syntax.ts";
import { variableUse } from "./variable-use.ts";

/** What a piece of the agent's code names and does. */
export interface CodeSurvey {
  /** The code, with stand-ins for whatever would see our wrapper or could end PHP. */
  readonly code: string;
  /** It holds `exit`, or calls this function that does. */
  readonly exit: string | undefined;
  /** It calls `Fiber::suspend` outside any function of its own. */
  readonly suspends: boolean;
  /** The first segment of each name that the namespace or an import would resolve. */
  readonly classNames: readonly string[];
  readonly functionNames: readonly string[];
  readonly imports: readonly Import[];
  readonly declaredClasses: readonly string[];
  readonly declaredFunctions: readonly string[];
  /** Each of its classes, interfaces, traits and enums, as a name and a statement that declares it. */
  readonly declarations: readonly (readonly [string, string])[];
  /** Variables, without their `$`. */
  readonly named: readonly string[];
  readonly written: readonly string[];
  readonly hasSilence: boolean;
  readonly mayPrint: boolean;
  /** It has an `=` with no brackets around it. Outside `eval`, that is most likely meant as `==`. */
  readonly hasBareAssignment: boolean;
  /** It holds an `eval` or an `include`, whose operand `XdbgLoads` checks. */
  readonly loadsCode: boolean;
  /** It says `static::`, and not `self::`. */
  readonly needsCalledClass: boolean;
}

interface CodeEdit {
  readonly at: number;
  readonly length: number;
  readonly text: string;
}

const OPEN_TAG = "<?php ";
/** The parser drops a lone constant that no semicolon touches, and a comment would swallow that one. */
const ENDING = ";\n;";
const CHECK_LOAD = "\\XdbgLoads::check()->";
const EXITING_FUNCTIONS = new Set(["dd", "ddd", "wp_die", "exit", "die"]);
const MAY_PRINT = new Set(["call", "new", "print", "include", "eval"]);
const FRAME_FUNCTIONS = new Set([
  "func_get_args",
  "func_get_arg",
  "func_num_args",
  "debug_backtrace",
]);
const OUTPUT_FUNCTIONS = new Set(
  "start flush clean end_flush end_clean get_flush get_clean get_contents get_length get_level get_status list_handlers"
    .split(" ").map((name) => `ob_${name}`),
);
const FRAME_CONSTANTS: Readonly<Record<string, string>> = {
  __CLASS__: "className",
  __FUNCTION__: "functionName",
  __METHOD__: "methodName",
};
/** No class can have these names, and importing one is a compile error. */
const RESERVED = new Set(
  "self static parent bool int float string true false null void never iterable object mixed array callable"
    .split(" "),
);

/** `place` is the line that the code is to behave as if it stood on. */
export async function surveyCode(
  code: string,
  place: { readonly path: string; readonly line: number },
): Promise<CodeSurvey> {
  const source = `${OPEN_TAG}${code}${ENDING}`;
  const { statements, isComplete } = await parse(source);
  const nodes = [...walk(statements)];
  const outer = new Set(walk(statements, (node) => !isFunction(node) && !isClass(node)));
  const callees = new Set(
    nodes.flatMap((node) => node.kind === "call" ? children(node, "what") : []),
  );
  const names = nodes.filter(({ kind }) => kind === "name");
  const called = names.filter((name) => callees.has(name));
  const relative = names.filter(({ resolution }) => resolution === "uqn" || resolution === "qn");
  const isFunctionName = (name: Node): boolean => callees.has(name) && name.resolution === "uqn";
  const use = variableUse(statements);
  const edits = nodes.flatMap((node) =>
    editOf(node, { source, place, isCallee: callees.has(node), isOuter: outer.has(node) }) ?? []
  );
  const classes = nodes.filter(isClass);
  return {
    // A tree with gaps may have its positions wrong.
    code: isComplete ? edited(source, edits).slice(OPEN_TAG.length, -ENDING.length) : code,
    exit: nodes.some(({ kind }) => kind === "exit")
      ? "exit"
      : called.map(globalName).find((name) => EXITING_FUNCTIONS.has(name)),
    suspends: nodes.some((node) =>
      node.kind === "staticlookup" && outer.has(node) &&
      /^\\?fiber::suspend$/i.test(`${text(child(node, "what"))}::${text(child(node, "offset"))}`)
    ),
    classNames: relative.filter((name) => !isFunctionName(name))
      .map((name) => text(name).split("\\")[0] ?? "")
      .filter((name) => !RESERVED.has(name.toLowerCase())),
    functionNames: relative.filter(isFunctionName).map((name) => text(name)),
    imports: importsAmong(statements),
    declaredClasses: classes.map((node) => text(node)).filter(Boolean),
    declaredFunctions: nodes.filter(({ kind }) => kind === "function").map((node) => text(node)),
    declarations: isComplete
      ? classes.map((node, index) => declarationOf(node, source, index))
      : [],
    named: [...use.named].map((name) => name.slice(1)),
    written: [...use.written].map((name) => name.slice(1)),
    needsCalledClass: nodes.some(({ kind }) => kind === "staticreference") &&
      !nodes.some(({ kind }) => kind === "selfreference"),
    hasSilence: nodes.some(({ kind }) => kind === "silent"),
    mayPrint: nodes.some(({ kind }) => MAY_PRINT.has(kind)),
    hasBareAssignment: isComplete && hasBareAssignment(children(statements[0], "expression")),
    loadsCode: nodes.some(({ kind }) => kind === "eval" || kind === "include"),
  };
}

function hasBareAssignment(expressions: readonly Node[]): boolean {
  const isBare = ({ parenthesizedExpression }: Node): boolean => !parenthesizedExpression;
  return walk(expressions, (node) => isBare(node) && /^(bin|unary|retif)$/.test(node.kind))
    .some((node) => isBare(node) && node.kind === "assign" && node.operator === "=");
}

function editOf(
  node: Node,
  { source, place, isCallee, isOuter }: {
    source: string;
    place: { path: string; line: number };
    isCallee: boolean;
    isOuter: boolean;
  },
): CodeEdit | undefined {
  const at = offsetOf(node, "start");
  if (node.kind === "eval") {
    return { at: source.indexOf("(", at) + 1, length: 0, text: `${CHECK_LOAD}eval=` };
  }
  if (node.kind === "include") {
    // A missing file is a fatal error to `require`, and a warning to `include`.
    const [keyword, how] = node.once ? ["include_once", "once"] : ["include", "include"];
    return { at, length: keyword.length, text: `${keyword} ${CHECK_LOAD}${how}=` };
  }
  if (node.kind === "name" && isCallee) {
    const name = globalName(node);
    const owner = OUTPUT_FUNCTIONS.has(name)
      ? "XdbgOutput"
      : isOuter && FRAME_FUNCTIONS.has(name) && "XdbgFrames";
    return owner ? { at, length: text(node).length, text: `\\${owner}::${name}` } : undefined;
  }
  if (node.kind !== "magic") return undefined;
  const constant = text(node, "value").toUpperCase();
  const method = isOuter && FRAME_CONSTANTS[constant];
  const literals: Readonly<Record<string, string | number>> = {
    __FILE__: place.path,
    __DIR__: place.path.slice(0, place.path.lastIndexOf("/")) || "/",
    __LINE__: place.line,
  };
  const literal = literals[constant];
  if (method) return { at, length: constant.length, text: `\\XdbgFrames::${method}()` };
  return literal === undefined
    ? undefined
    : { at, length: constant.length, text: `(${toPhp(literal)})` };
}

/** An anonymous class is given a name, since only `new` would declare it. */
function declarationOf(node: Node, source: string, index: number): [string, string] {
  const end = offsetOf(node, "end");
  const modifiers = ["Abstract", "Final", "Readonly"].filter((name) => node[`is${name}`]).join(" ");
  const name = text(node) || `XdbgAnonymous${index}`;
  const [first] = children(node, "extends", "implements");
  const [member] = children(node, "body");
  const rest = !node.isAnonymous
    ? source.slice(offsetOf(child(node, "name") ?? node, "end"), end)
    : first
    ? `${node.extends ? "extends" : "implements"} ${source.slice(offsetOf(first, "start"), end)}`
    : member
    ? source.slice(source.lastIndexOf("{", offsetOf(member, "start")), end)
    : "{}";
  return [name, `${modifiers} ${node.kind} ${name} ${rest};`];
}

function globalName(name: Node): string {
  return text(name).replace(/^\\/, "").toLowerCase();
}

function edited(source: string, edits: readonly CodeEdit[]): string {
  return edits.toSorted((a, b) => b.at - a.at).reduce(
    (result, { at, length, text }) => result.slice(0, at) + text + result.slice(at + length),
    source,
  );
}
