/** An expression, reduced to what it reads and calls. */

import { toBytes } from "../../bytes.ts";
import type { Value } from "../value.ts";
import {
  child,
  children,
  isClass,
  isFunction,
  type Node,
  offsetOf,
  startLine,
  text,
} from "./syntax.ts";

export type Expression = { readonly code: string; readonly line: number } & ExpressionForm;
export type CallExpression = Expression & { readonly kind: "call" };
export type ChoiceExpression = Expression & { readonly kind: "choice" };
export type MemberExpression = Expression & { readonly kind: "member" };

interface ArrayItem {
  readonly key?: Expression;
  readonly value: Expression;
  /** It stands after `...`, and gives any number of items. */
  readonly isSpread?: boolean;
}

type ExpressionForm =
  /** A closure is a literal without a value, and has its start in the source instead. */
  | {
    readonly kind: "literal";
    readonly value?: Value;
    readonly closureOffset?: number;
    /** For `$cart->total(...)`: the name that a call would have. */
    readonly callableName?: string;
  }
  /** `$total`, or `self::$total` for a static property of any class. */
  | { readonly kind: "variable"; readonly name: string }
  | { readonly kind: "constant"; readonly name: string }
  | {
    readonly kind: "member";
    readonly of: Expression;
    readonly key?: Expression;
    readonly isProperty: boolean;
  }
  | {
    readonly kind: "call";
    /** In lower case and without class or namespace. Empty when a variable names the callee. */
    readonly name: string;
    /** `name` in the case that the source has. */
    readonly writtenName?: string;
    readonly isMethod?: boolean;
    readonly receiver?: Expression;
    /** For a static call on a class that it names: that name, without its namespace. */
    readonly className?: string;
    readonly args: readonly Expression[];
    /** False with named or unpacked arguments, which a trace shows in other positions. */
    readonly isPositional: boolean;
    /** With named arguments and no unpacked ones: the name of each, which is empty for one by position. */
    readonly argumentNames?: readonly string[];
  }
  | {
    readonly kind: "array";
    readonly items: readonly ArrayItem[];
  }
  /** `?:`, `??` and `match`, whose value is that of one option. */
  | {
    readonly kind: "choice";
    readonly tests: readonly Expression[];
    readonly options: readonly Expression[];
    /** For a `match`: the conditions of each option. The default has none. */
    readonly arms?: readonly (readonly Expression[])[];
    /** `??=`, which assigns its second option to its first. */
    readonly isMemo?: boolean;
    /** `?:`, which takes its second option for any first one that is falsy. */
    readonly isShortTernary?: boolean;
  }
  | {
    readonly kind: "operation"; /** Such as `&&`, `!` or `empty`. */
    readonly operator: string;
    readonly operands: readonly Expression[];
  };

const LOOKUPS = new Set(["propertylookup", "nullsafepropertylookup", "staticlookup"]);
/** These have the value of the one expression in them. */
const WRAPPED: Readonly<Record<string, string>> = {
  silent: "expr",
  encapsedpart: "expression",
  namedargument: "value",
  variadic: "what",
  assignref: "right",
};

export function expressionOf(node: Node, source: string): Expression {
  const isPlainAssignment = node.kind === "assign" && node.operator === "=";
  const inner = child(node, isPlainAssignment ? "right" : WRAPPED[node.kind] ?? "");
  if (inner) return expressionOf(inner, source);
  const code = source.slice(offsetOf(node, "start"), offsetOf(node, "end")).replace(/[;\s]+$/, "");
  return {
    code: "(".repeat(bracketsBefore(node)) + code,
    line: startLine(node),
    ...formOf(node, source),
  };
}

/** The parser starts `(new Cart)->total()` after its first bracket. */
function bracketsBefore(node: Node): number {
  const first = children(node, "what", "left", "test")
    .find((part) => offsetOf(part, "start") === offsetOf(node, "start"));
  return first ? Number(first.parenthesizedExpression === true) + bracketsBefore(first) : 0;
}

/** The expressions directly in `expression`, in the order in which PHP evaluates them. */
export function partsOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case "member":
      return [expression.of, ...expression.key ? [expression.key] : []];
    case "call":
      return [...expression.receiver ? [expression.receiver] : [], ...expression.args];
    case "array":
      return expression.items.flatMap(({ key, value }) => key ? [key, value] : value);
    case "choice":
      return [...expression.tests, ...expression.options];
    case "operation":
      return [...expression.operands];
    default:
      return [];
  }
}

/** `expression` and all in it, each after its parts. */
export function inOrderOfEvaluation(expression: Expression): Expression[] {
  return [...partsOf(expression).flatMap(inOrderOfEvaluation), expression];
}

/** The items of an array literal, and of those in it. */
export function itemsIn(expression: Expression): ArrayItem[] {
  return expression.kind === "array"
    ? expression.items.flatMap((item) => [item, ...itemsIn(item.value)])
    : [];
}

/** The parts that may stand in its value as they are: its options and its items, or else itself. */
export function outcomesOf(expression: Expression): Expression[] {
  if (expression.kind === "choice") return expression.options.flatMap(outcomesOf);
  return expression.kind === "array"
    ? expression.items.flatMap(({ value }) => outcomesOf(value))
    : [expression];
}

/** The variable that `$a['b']->c` starts from. */
export function rootVariable(expression: Expression): string | undefined {
  if (expression.kind === "member") return rootVariable(expression.of);
  return expression.kind === "variable" ? expression.name : undefined;
}

function scalar(text: string): ExpressionForm {
  return { kind: "literal", value: { kind: "scalar", text } };
}

function string(text: string): ExpressionForm {
  const bytes = toBytes(text);
  return { kind: "literal", value: { kind: "string", bytes, size: bytes.length } };
}

function formOf(node: Node, source: string): ExpressionForm {
  const all = (...fields: string[]): Expression[] =>
    children(node, ...fields).map((part) => expressionOf(part, source));
  if (isFunction(node)) return { kind: "literal", closureOffset: offsetOf(node, "start") };
  if (isClass(node)) return { kind: "literal" };
  switch (node.kind) {
    case "string":
    case "nowdoc":
    case "inline":
      return string(text(node, "value"));
    case "identifier":
      return string(text(node));
    case "number":
      return scalar(text(node, "value"));
    case "boolean":
      return scalar(String(node.value));
    case "nullkeyword":
      return scalar("null");
    case "name":
      return { kind: "constant", name: text(node).replace(/.*\\/, "") };
    case "variable":
      return typeof node.name === "string"
        ? { kind: "variable", name: `$${node.name}` }
        : { kind: "operation", operator: "$", operands: all("name") };
    case "staticlookup": {
      const member = child(node, "offset");
      return member?.kind === "variable"
        ? { kind: "variable", name: `self::$${text(member)}` }
        : { kind: "constant", name: text(member) };
    }
    case "propertylookup":
    case "nullsafepropertylookup":
    case "offsetlookup": {
      const [of, key] = all("what", "offset");
      const isProperty = node.kind !== "offsetlookup";
      return of ? { kind: "member", of, key, isProperty } : { kind: "literal" };
    }
    case "call":
    case "new":
      return callOf(node, source);
    case "include": {
      const name = `${node.require ? "require" : "include"}${node.once ? "_once" : ""}`;
      return { kind: "call", name, args: all("target"), isPositional: false };
    }
    case "array":
    case "list":
      return { kind: "array", items: children(node, "items").flatMap((e) => itemOf(e, source)) };
    case "assign":
      // The left side of `+=` has its new value by the time that a row could tell the old one.
      return node.operator === "??="
        ? { kind: "choice", tests: [], options: all("left", "right"), isMemo: true }
        : { kind: "operation", operator: text(node, "operator"), operands: all("right") };
    case "retif":
      return child(node, "trueExpr")
        ? { kind: "choice", tests: all("test"), options: all("trueExpr", "falseExpr") }
        : { kind: "choice", tests: [], options: all("test", "falseExpr"), isShortTernary: true };
    case "match": {
      const bodies = children(node, "arms").flatMap((arm) => children(arm, "body"));
      const options = bodies.map((body) => expressionOf(body, source));
      const arms = children(node, "arms").map((arm) =>
        children(arm, "conds").map((condition) => expressionOf(condition, source))
      );
      return { kind: "choice", tests: [...all("cond"), ...arms.flat()], options, arms };
    }
  }
  const operands = all(...Object.keys(node));
  return node.kind === "bin" && node.type === "??"
    ? { kind: "choice", tests: [], options: operands }
    : { kind: "operation", operator: text(node, "type") || node.kind, operands };
}

function itemOf(entry: Node, source: string): ArrayItem[] {
  const [key, value] = [child(entry, "key"), child(entry, "value")];
  if (!value) return [];
  const isSpread = entry.unpack === true;
  return [{ key: key && expressionOf(key, source), value: expressionOf(value, source), isSpread }];
}

function callOf(node: Node, source: string): ExpressionForm {
  const callee = child(node, "what");
  const isMethod = LOOKUPS.has(callee?.kind ?? "");
  const named = isMethod ? child(callee, "offset") : callee;
  const isNamed = named?.kind === "identifier" || named?.kind === "name";
  const writtenName = isNamed ? text(named).replace(/.*\\/, "") : "";
  const object = isMethod && callee?.kind !== "staticlookup" ? child(callee, "what") : undefined;
  const owner = callee?.kind === "staticlookup" ? child(callee, "what") : undefined;
  const args = children(node, "arguments");
  // `trim(...)` only makes a closure.
  if (args[0]?.kind === "variadicplaceholder") {
    return { kind: "literal", callableName: writtenName.toLowerCase() };
  }
  return {
    kind: "call",
    isMethod,
    name: node.kind === "new" ? "__construct" : writtenName.toLowerCase(),
    writtenName,
    receiver: object && expressionOf(object, source),
    className: owner?.kind === "name" ? text(owner).replace(/.*\\/, "") : undefined,
    args: args.map((argument) => expressionOf(argument, source)),
    isPositional: args.every(({ kind }) => kind !== "namedargument" && kind !== "variadic"),
    argumentNames:
      args.at(-1)?.kind === "namedargument" && args.every(({ kind }) => kind !== "variadic")
        ? args.map((argument) => argument.kind === "namedargument" ? text(argument) : "")
        : undefined,
  };
}
