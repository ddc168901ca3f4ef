/** A trace has no row for an operator. Where its operands are known numbers, it is worked out. */

import type { Expression } from "../../php/source/expressions.ts";
import { leafText } from "../../php/value.ts";
import type { Operands } from "./operands.ts";

const OPERATORS: Readonly<Record<string, (a: number, b: number) => number>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
};
const DECIMAL = /^-?(0|[1-9]\d*)(\.\d+)?$/;
/** An `echo` rounds a float to 14 digits, and so does an older Xdebug's trace. */
const TOLERANCE = 1e-10;

export function isArithmetic(part: Expression): part is Expression & { kind: "operation" } {
  return part.kind === "operation" && part.operator in OPERATORS && part.operands.length === 2;
}

/** NaN for any other operator than the four. */
export function calculate(a: number, operator: string, b: number): number {
  return OPERATORS[operator]?.(a, b) ?? NaN;
}

/** NaN unless the trace's values settle it, with those that `assumed` gives. */
export function numberOf(
  operands: Operands,
  part: Expression,
  assumed?: (part: Expression) => string | undefined,
): number {
  if (isArithmetic(part)) {
    const [a = NaN, b = NaN] = part.operands.map((each) => numberOf(operands, each, assumed));
    return calculate(a, part.operator, b);
  }
  const [cast] = part.kind === "operation" && part.operator === "float" ? part.operands : [];
  if (cast) return numberOf(operands, cast, assumed);
  const { value, asOf } = operands.valueOf(part) ?? {};
  const text = assumed?.(part) ?? (asOf === undefined ? leafText(value) ?? "" : "");
  return DECIMAL.test(text) ? Number(text) : NaN;
}

export function isSameNumber(a: number, b: number): boolean {
  return Math.abs(a - b) <= TOLERANCE * Math.abs(b);
}
