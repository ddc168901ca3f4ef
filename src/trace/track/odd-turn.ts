/** Of the turns that added up a value, those that are worth following. */

import { partsRead } from "../../php/source/routine-statements.ts";
import { textOf } from "../../php/value.ts";
import { isSamePlace } from "../../project/place.ts";
import { bodyOf, statementOf } from "../flow/body.ts";
import { Operands } from "../flow/operands.ts";
import type { Assignment, Trace } from "../reader/trace.ts";

const MAX_TURNS = 50;
const FEW_TURNS = 4;
const NUMERIC = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;

/** An operand that is a numeric string in most turns, and in this one another string. */
export async function turnWithBadNumber(
  trace: Trace,
  turns: readonly Assignment[],
): Promise<Assignment | undefined> {
  const readings: { turn: Assignment; code: string; isNumeric: boolean }[] = [];
  for (const turn of turns.slice(0, MAX_TURNS)) {
    const body = await bodyOf(trace, turn.frame, turn.offset);
    const statement = body && statementOf(trace, body.routine, turn);
    if (!body || !statement) return undefined;
    const operands = new Operands(trace, body, statement);
    for (const part of partsRead(statement)) {
      const text = textOf(operands.valueOf(part)?.value);
      if (text !== undefined) {
        readings.push({ turn, code: part.code, isNumeric: NUMERIC.test(text) });
      }
    }
  }
  return Map.groupBy(readings, ({ code }) => code).values().flatMap((same) => {
    const odd = same.filter(({ isNumeric }) => !isNumeric);
    return 2 * odd.length <= same.length ? odd : [];
  }).next().value?.turn;
}

/**
 * Of a few turns, another that made the same change for another caller, as when a discount is taken
 * twice, or else one that went the other way.
 */
export function twinOf(
  trace: Trace,
  turn: Assignment,
  turns: readonly Assignment[],
): Assignment | undefined {
  if (turns.length > FEW_TURNS) return undefined;
  return turns.find(({ traced, frame }) =>
    traced === turn.traced && !isSamePlace(trace.site(frame), trace.site(turn.frame))
  ) ?? turns.find(({ traced }) => Number(traced) * Number(turn.traced) < 0);
}
