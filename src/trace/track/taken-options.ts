/** Which option of a `?:`, a `??` or a `match` gave a value, and which parts say why. */

import {
  type ChoiceExpression,
  type Expression,
  inOrderOfEvaluation,
} from "../../php/source/expressions.ts";
import { possibleOptions } from "../flow/conditions.ts";
import type { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue } from "../reader/values.ts";
import { holds, namesCase } from "./followed-operands.ts";
import type { Sought } from "./leads.ts";

export interface ChoiceReading {
  /** The options that may have given the value. */
  readonly taken: readonly Expression[];
  /** The tests that chose a constant, or the options that were missing before a default. */
  readonly reasons: readonly Expression[];
  /** An enum's `match ($this)` chose a constant. */
  readonly isByOwnObject: boolean;
  /** Of a `match`, the arm tells more than the head, and the other arms' tests tell nothing. */
  readonly arm?: { readonly option: Expression; readonly otherTests: readonly string[] };
}

/** `isKnown` says whether a part's value is in the trace. */
export function readChoice(
  trace: Trace,
  operands: Operands,
  choice: ChoiceExpression,
  { sought, isKnown }: { sought: Sought; isKnown: (part: Expression) => boolean },
): ChoiceReading {
  const [{ tests }, options] = [choice, possibleOptions(operands, choice)];
  const [holder, twin] = options.filter((option) =>
    holds(operands, option, sought) || namesCase(option, sought)
  );
  const mayBe = (option: Expression): boolean => {
    const wasSkipped = option.kind === "call" && !operands.callOf(option);
    const value = operands.valueOf(option)?.value;
    return !wasSkipped && !(sought.needle && value && !isCutValue(value));
  };
  const taken = holder ? [holder] : options.filter(mayBe);
  const [isMatch, deciders] = [tests.length > 1, decidersOf(choice, holder)];
  // Of `a() || b()`, the last call that ran decided.
  const lastCall = deciders.findLast((part) => part.kind === "call" && operands.callOf(part));
  const isReason = (part: Expression): boolean =>
    part.kind === "variable" && isKnown(part) ||
    isMatch && (tests.includes(part) || part === lastCall) &&
      trace.isProject(operands.callOf(part) ?? 0);
  const [head] = tests;
  const isLookedUp = head && !isMatch && (head.kind === "member" || head.kind === "call");
  const [option] = isMatch && taken.length === 1 && !twin ? taken : [];
  return {
    taken,
    reasons: [
      ...deciders.filter(isReason),
      ...isLookedUp && holder?.kind === "literal" ? [head] : [],
      ...holder && !head ? options.slice(0, options.indexOf(holder)) : [],
    ],
    isByOwnObject: head?.code === "$this" && deciders.includes(head) && !isReason(head),
    arm: option && { option, otherTests: testsOfOtherArms(operands, tests, option, deciders) },
  };
}

/** The parts of the tests that chose a constant option. Of a `match`, only its head and that arm count. */
function decidersOf(
  { tests, options, arms }: ChoiceExpression,
  option: Expression | undefined,
): Expression[] {
  if (option?.kind !== "literal" && option?.kind !== "constant") return [];
  const arm = arms?.[options.indexOf(option)];
  return (arm?.length ? [...tests.slice(0, 1), ...arm] : tests).flatMap(inOrderOfEvaluation);
}

function testsOfOtherArms(
  { statement }: Operands,
  tests: readonly Expression[],
  option: Expression,
  deciders: readonly Expression[],
): string[] {
  return tests.filter(({ line }) => line !== option.line && line > statement.line)
    .flatMap(inOrderOfEvaluation).map(({ code }) => code)
    .filter((code) => !option.code.includes(code) && deciders.every((own) => own.code !== code));
}
