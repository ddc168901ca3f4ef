/** The row of `$sum += $price` has only its right side, so a sum that is then echoed is in no row. */

import { calculate, isSameNumber } from "../flow/arithmetic.ts";
import { isAssignment, latestEvents } from "../flow/body.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import type { Lead } from "./leads.ts";
import type { Needle } from "./needle.ts";
import { leadsOfWrites } from "./write-leads.ts";

const MAX_CALLS_READ = 100;

/** The writes to a project's variable that add up to the number. */
export async function leadsOfSum(trace: Trace, needle: Needle): Promise<Lead[]> {
  const wanted = Number(needle.text);
  if (!wanted) return [];
  for (const frame of await callsThatAdd(trace)) {
    const all = latestEvents(trace, frame, Infinity).filter(isAssignment);
    for (const writes of Map.groupBy(all, ({ target }) => target).values()) {
      const addends = writesAddingUpTo(wanted, writes);
      if (addends) return leadsOfWrites(addends.toReversed(), { isGuess: !needle.isDistinctive });
    }
  }
  return [];
}

async function callsThatAdd(trace: Trace): Promise<Set<number>> {
  const calls = new Set<number>();
  for await (const matches of trace.search(/ [+-]= /g)) {
    for (const { kind, call } of matches) {
      if (kind === "assignment" && trace.isProject(call)) calls.add(call);
      if (calls.size === MAX_CALLS_READ) return calls;
    }
  }
  return calls;
}

/** From an `=` up to a later write, as a subtotal or a running balance is. */
function writesAddingUpTo(wanted: number, writes: readonly Assignment[]): Assignment[] | undefined {
  let [sum, start] = [0, 0];
  for (const [index, { operator, traced }] of writes.entries()) {
    const value = Number(traced.replace(/^'|'$/g, ""));
    if (operator === "=") [sum, start] = [value, index];
    else sum = calculate(sum, operator.slice(0, -1), value);
    if (index > start && isSameNumber(sum, wanted)) {
      return writes.slice(start, index + 1);
    }
  }
  return undefined;
}
