/** The row of `$item->price -= 5` has neither its object nor its result, which is worked out here. */

import { isInLoop, partsRead } from "../../php/source/routine-statements.ts";
import { calculate, isSameNumber, numberOf } from "../flow/arithmetic.ts";
import { type Body, bodyOf, statementOf } from "../flow/body.ts";
import { Operands } from "../flow/operands.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import type { Sought } from "./leads.ts";

const MAX_UPDATES = 50;

/** Of the writes to a property, in order, those that may have left the sought number in it. */
export async function withoutOtherUpdates(
  trace: Trace,
  writes: readonly Assignment[],
  { needle, isInput }: Sought,
): Promise<readonly Assignment[]> {
  const wanted = Number(needle?.text || NaN);
  if (isInput || Number.isNaN(wanted)) return writes;
  const others = new Set<Assignment>();
  for (const write of writes.toReversed()) {
    if (write.operator === "=") {
      if (Number(write.traced) === wanted) return writes.filter((each) => !others.has(each));
      continue;
    }
    const result = others.size < MAX_UPDATES ? await resultOf(trace, write) : NaN;
    if (Number.isNaN(result)) break;
    if (isSameNumber(result, wanted)) return [write];
    others.add(write);
  }
  return writes;
}

/** NaN unless the right side passed the old value to some call. */
async function resultOf(trace: Trace, write: Assignment): Promise<number> {
  const body = write.target.includes("->") && await bodyOf(trace, write.frame, write.offset);
  const statement = body && statementOf(trace, body.routine, write);
  if (!body || !statement) return NaN;
  const old = partsRead(statement).find(({ code }) => code === statement.targets[0]?.code);
  const before = old ? numberOf(new Operands(trace, body, statement), old) : NaN;
  return calculate(before, write.operator.slice(0, -1), Number(write.traced || NaN));
}

/** Of updates to several entries, as in `$rows[$id]['points'] += 5`, those of the one whose sum is the sought number. */
export function updatesOfOneEntry<Write extends Assignment>(
  writes: readonly Write[],
  { needle, isInput }: Sought,
): readonly Write[] {
  const wanted = isInput ? NaN : Number(needle?.text || NaN);
  const entries = Map.groupBy(
    writes.filter(({ operator }) => /^[+-]=$/.test(operator)),
    ({ target }) => target,
  );
  const sumOf = (updates: readonly Write[]): number =>
    updates.reduce(
      (sum, { operator, traced }) => calculate(sum, operator.slice(0, -1), Number(traced)),
      0,
    );
  const [only, other] = entries.size > 1
    ? entries.values().filter((updates) => isSameNumber(sumOf(updates), wanted))
    : [];
  return only && !other ? only : writes;
}

/** The zero that a sum starts from gave nothing to it, unless a loop went back to that line. `writes` are the latest first. */
export function withoutStartOfSum(
  trace: Trace,
  { routine }: Body,
  writes: readonly Assignment[],
): readonly Assignment[] {
  const [start, terms] = [writes.at(-1), writes.slice(0, -1)];
  const isSum = start?.operator === "=" && start.traced === "0" && terms.length > 0 &&
    terms.every(({ operator }) => operator === "+=");
  const statement = isSum && statementOf(trace, routine, start);
  return statement && !isInLoop(statement) ? terms : writes;
}
