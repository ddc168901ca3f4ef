import type { Expression } from "../../php/source/expressions.ts";
import { partsRead } from "../../php/source/routine-statements.ts";
import { leafText, type Value } from "../../php/value.ts";
import type { Operands } from "../flow/operands.ts";

/** The integer that `input` must have been, where its statement divides it by a literal and the quotient is known. */
export function impliedNumber(
  input: Expression,
  operands: Operands,
): Value | undefined {
  const numberOf = (part: Expression): number =>
    Number(leafText(operands.valueOf(part)?.value) ?? NaN);
  for (const part of partsRead(operands.statement)) {
    const [dividend, divisor] = part.kind === "operation" && part.operator === "/"
      ? part.operands
      : [];
    if (dividend !== input || divisor?.kind !== "literal") continue;
    const product = numberOf(part) * numberOf(divisor);
    const isWhole = Math.abs(product - Math.round(product)) < 1e-6;
    return isWhole ? { kind: "scalar", text: String(Math.round(product)) } : undefined;
  }
  return undefined;
}
