/** A trace has no row for a condition. Where its operands are known, simple ones are worked out. */

import type { CallExpression, Expression } from "../../php/source/expressions.ts";
import type { Value } from "../../php/value.ts";
import { isTruthy } from "./coercion.ts";
import type { Operands } from "./operands.ts";

const ORDERS: Readonly<Record<string, (a: number, b: number) => boolean>> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

function known(operands: Operands, expression: Expression | undefined): Value | undefined {
  const { value, asOf } = expression && operands.valueOf(expression) || {};
  if (!value && expression?.kind === "call" && !expression.isMethod) {
    return sizeBy(operands, expression);
  }
  return asOf === undefined ? value : undefined;
}

/** PHP compiles `strlen` and `count` to opcodes, which leave no row. */
function sizeBy(operands: Operands, { name, args }: CallExpression): Value | undefined {
  const kind = name === "strlen" ? "string" : name === "count" ? "array" : undefined;
  const given = kind && args.length === 1 ? known(operands, args[0]) : undefined;
  const isMeasured = (given?.kind === "string" || given?.kind === "array") && given.kind === kind;
  return isMeasured && !given.isSizeUnknown
    ? { kind: "scalar", text: String(given.size) }
    : undefined;
}

function numberIn(value: Value): number {
  return value.kind === "scalar" && /^-?[\d.]+$/.test(value.text) ? Number(value.text) : NaN;
}

/** A trace rounds floats and writes `1.0` as `1`, so numbers that read alike may still differ. */
function isIdentical(a: Value, b: Value): boolean | undefined {
  if (a.kind !== b.kind) return false;
  if (a.kind === "string" && b.kind === "string") {
    return a.isSizeUnknown || b.isSizeUnknown ? undefined : a.bytes === b.bytes;
  }
  if (a.kind !== "scalar" || b.kind !== "scalar") return undefined;
  const [first, second] = [numberIn(a), numberIn(b)];
  if (Number.isNaN(first) && Number.isNaN(second)) {
    return /^\D+$/.test(a.text + b.text) ? a.text === b.text : undefined;
  }
  return first === second ||
      Number.isNaN(first + second) && !/^\D+$/.test(Number.isNaN(first) ? a.text : b.text)
    ? undefined
    : false;
}

/** Only for two strings of which one is no number, since PHP's versions convert all others differently. */
function isLooselyEqual(a: Value, b: Value): boolean | undefined {
  if (a.kind !== "string" || b.kind !== "string") return undefined;
  return /\d/.test(a.bytes) && /\d/.test(b.bytes) ? undefined : isIdentical(a, b);
}

function not(truth: boolean | undefined): boolean | undefined {
  return truth === undefined ? undefined : !truth;
}

/** Undefined unless the trace's values settle it. */
export function truthOf(
  operands: Operands,
  expression: Expression | undefined,
): boolean | undefined {
  if (expression?.kind !== "operation") return isTruthy(known(operands, expression));
  const { operator, operands: [left, right] } = expression;
  if (operator === "!" || operator === "empty") return not(truthOf(operands, left));
  if (/^(&&|and|\|\||or)$/.test(operator)) {
    const decisive = operator === "||" || operator === "or";
    const truths = [truthOf(operands, left), truthOf(operands, right)];
    return truths.includes(decisive)
      ? decisive
      : truths.includes(undefined)
      ? undefined
      : !decisive;
  }
  const [a, b] = [known(operands, left), known(operands, right)];
  if (!a || !b) return undefined;
  if (operator === "===") return isIdentical(a, b);
  if (operator === "!==") return not(isIdentical(a, b));
  if (operator === "==") return isLooselyEqual(a, b);
  if (operator === "!=") return not(isLooselyEqual(a, b));
  const [first, second] = [numberIn(a), numberIn(b)];
  const mayBeRounded = first === second && !Number.isInteger(first);
  return Number.isNaN(first + second) || mayBeRounded
    ? undefined
    : ORDERS[operator]?.(first, second);
}

/** The options of a choice, less those that the trace's values rule out. */
export function possibleOptions(
  operands: Operands,
  { tests: [test], options, arms }: Expression & { kind: "choice" },
): readonly Expression[] {
  const truth = arms ? undefined : truthOf(operands, test);
  if (truth !== undefined) return truth ? options.slice(0, 1) : options.slice(1);
  const subject = known(operands, test);
  if (!arms || !subject) return options;
  const fits = (condition: Expression): boolean | undefined => {
    if (test?.code === "true" && condition.kind === "operation") {
      return truthOf(operands, condition);
    }
    const value = known(operands, condition);
    return value && isIdentical(subject, value);
  };
  const verdicts = arms.map((conditions) => conditions.map(fits));
  const sure = verdicts.findIndex((arm) => arm.includes(true));
  return options.filter((_, index) => {
    const arm = verdicts[index] ?? [];
    return sure < 0
      ? arm.length === 0 || arm.includes(undefined)
      : index === sure || index < sure && arm.includes(undefined);
  });
}
