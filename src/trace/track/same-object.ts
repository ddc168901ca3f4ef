/** A trace does not say whose property was written, but only one object's give the result of a calculation. */

import type { Expression } from "../../php/source/expressions.ts";
import { leafText } from "../../php/value.ts";
import { isArithmetic, isSameNumber, numberOf } from "../flow/arithmetic.ts";
import type { Operands } from "../flow/operands.ts";
import type { Assignment } from "../reader/trace.ts";
import { inputsIn } from "./followed-operands.ts";
import type { Sought } from "./leads.ts";
import type { Searches } from "./searches.ts";
import { trustedValue } from "./variables.ts";

const MAX_OBJECTS = 200;

/**
 * For arithmetic on properties that no row has at that point: the writes to them, by their code, of
 * the latest call whose values give the result. `undefined` unless several calls wrote them.
 */
export async function writesOfOneObject(
  searches: Searches,
  operands: Operands,
  part: Expression,
  { needle, isInput }: Sought,
): Promise<Map<string, Assignment> | undefined> {
  const known = leafText(operands.valueOf(part)?.value) ?? (isInput ? undefined : needle?.text);
  const result = Number(known || NaN);
  if (!isArithmetic(part) || Number.isNaN(result)) return undefined;
  const byCall = new Map<number, Map<string, Assignment>>();
  const settled = new Map<string, string | undefined>();
  for (const input of inputsIn([part])) {
    if (operands.valueOf(input)?.asOf !== undefined) {
      settled.set(input.code, leafText(await trustedValue(searches, operands, input)));
    }
    const isOpen = input.kind === "member" && input.isProperty && !operands.valueOf(input);
    const name = isOpen ? operands.keyOf(input) : undefined;
    for (const write of name && await searches.projectWritesNamed(name) || []) {
      const isWhole = write.operator === "=" && write.target.endsWith(`->${name}`);
      if (!isWhole || write.offset > operands.body.before) continue;
      byCall.set(write.frame, (byCall.get(write.frame) ?? new Map()).set(input.code, write));
    }
  }
  const objects = [...byCall].sort(([a], [b]) => b - a).slice(0, MAX_OBJECTS);
  return objects.length < 2
    ? undefined
    : objects.map(([, writes]) => writes).find((writes) =>
      isSameNumber(
        numberOf(operands, part, ({ code }) => writes.get(code)?.traced ?? settled.get(code)),
        result,
      )
    );
}
