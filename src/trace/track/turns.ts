/** A statement that ran many times gave a text in only some of them. */

import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { type Body, lineOfEvent, offsetOfEvent, rewound, rewoundTo, spans } from "../flow/body.ts";
import { truthOf } from "../flow/conditions.ts";
import { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_TURNS_EXAMINED = 60;

/** The call at the end of each run of the statement that left a row, the latest first. Without rows, the last. */
export function turnsOf(trace: Trace, body: Body, statement: RoutineStatement): Body[] {
  const { events } = body;
  const isIn = (index: number): boolean => {
    const event = events[index];
    return event !== undefined && spans(statement, lineOfEvent(trace, event));
  };
  const ends = [...events.keys()].filter((index) => isIn(index) && !isIn(index + 1));
  if (ends.length === 0) return [rewoundTo(trace, body, statement)];
  return ends.slice(-MAX_TURNS_EXAMINED).toReversed().map((index) => {
    const next = events[index + 1];
    return next === undefined ? body : rewound(trace, body, offsetOfEvent(trace, next));
  });
}

/** The latest turn in which the `if` around the statement surely chose its branch. */
export function turnThatPassed(
  trace: Trace,
  body: Body,
  { parent, isInElse }: RoutineStatement,
): Body | undefined {
  if (parent?.construct !== "if") return undefined;
  return turnsOf(trace, body, parent).find((turn) =>
    truthOf(new Operands(trace, turn, parent), parent.reads[0]) === !isInElse
  );
}
