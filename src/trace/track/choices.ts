/** A text that is one option of a `??`, a `?:` or a `match` came out, or did not, by that choice. */

import { toBytes } from "../../bytes.ts";
import {
  type ChoiceExpression,
  type Expression,
  inOrderOfEvaluation,
} from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { rewoundTo } from "../flow/body.ts";
import { possibleOptions } from "../flow/conditions.ts";
import { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import type { FoundStep, Lead } from "./leads.ts";
import type { Needle } from "./needle.ts";
import { latestRunAt, type TurnPicker } from "./statements-at.ts";
import { turnsOf, turnThatPassed } from "./turns.ts";

export async function choiceOf(
  trace: Trace,
  { place }: FoundStep,
  needle: Needle,
  { isOutput }: { isOutput: boolean },
): Promise<Lead | undefined> {
  const hasText = ({ code }: Expression): boolean => needle.isIn(toBytes(code));
  const choiceIn = ({ reads }: RoutineStatement): ChoiceExpression | undefined =>
    reads.flatMap(inOrderOfEvaluation).filter((part) => part.kind === "choice").findLast(hasText);
  const run = (pick: TurnPicker): ReturnType<typeof latestRunAt> =>
    latestRunAt(trace, place, (statement) => choiceIn(statement) !== undefined, pick);
  const leaving =
    (isMeant: (options: readonly Expression[]) => boolean): TurnPicker =>
    (trace, body, statement) => {
      const choice = choiceIn(statement);
      return choice &&
        turnsOf(trace, body, statement).find((turn) =>
          isMeant(possibleOptions(new Operands(trace, turn, statement), choice))
        );
    };
  if (!isOutput) {
    const found = await run(leaving((options) => !options.some(hasText)));
    const parts = found && choiceIn(found.statement)?.tests;
    return found && parts?.length ? { ...found, kind: "statement", parts } : undefined;
  }
  const found = await run(leaving((options) => options.every(hasText))) ??
    await run(turnThatPassed) ?? await run(leaving((options) => options.some(hasText))) ??
    await run(rewoundTo);
  const choice = found && choiceIn(found.statement);
  return choice && { ...found, kind: "statement", needle, parts: [choice] };
}
