import { operandsAt } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead } from "./leads.ts";

/** A trace has no `$this`, as for an enum's method. The caller's statement says what the method was called on. */
export async function leadsOfOwnObject(trace: Trace, frame: number): Promise<Lead[]> {
  const caller = trace.isFromProject(frame) ? await operandsAt(trace, frame) : undefined;
  const receiver = caller?.expressionOf(frame)?.receiver;
  return caller && receiver
    ? [{ kind: "statement", body: caller.body, statement: caller.statement, parts: [receiver] }]
    : [];
}
