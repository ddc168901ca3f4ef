/** A model drops the fields that its own lists rule out, whoever fills it or turns it into JSON. */

import type { Trace } from "../reader/trace.ts";

const LISTS = new Map([
  ["fillablefromarray", "$fillable"],
  ["getarrayableitems", "$hidden or $visible"],
]);

/** The list that a call goes by, if it is one of those that drop fields. */
export function listGuardedBy(trace: Trace, call: number): string | undefined {
  return LISTS.get(trace.callee(call).shortName);
}
