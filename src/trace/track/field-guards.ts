/** A model drops the fields that its own lists rule out, whoever fills it or turns it into JSON. */

import type { Trace } from "../reader/trace.ts";

/** The list that a call goes by, if it is one of those that drop fields. */
export function listGuardedBy(trace: Trace, call: number): string | undefined {
  const { shortName } = trace.callee(call);
  return trace.frameworks.fieldGuards.find(({ method }) => method === shortName)?.list;
}
