import { callsIn } from "../../php/source/routine-statements.ts";
import { leafText } from "../../php/value.ts";
import { routineOf, statementOf } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";
import { type Explanation, NOTHING } from "./leads.ts";

/** A compiled container spells out what it gives a service, also a value too common to search for. */
export async function explainInjection(
  trace: Trace,
  call: number,
  position: number,
): Promise<Explanation> {
  const isInjected = trace.isProject(call) && !trace.isFromProject(call) &&
    trace.callee(call).shortName === "__construct";
  const given = isInjected ? leafText(trace.argument(call, position)) : undefined;
  const routine = given !== undefined && await routineOf(trace, trace.parent(call));
  const statement = routine && statementOf(trace, routine, call);
  const [making, other] = (statement ? callsIn(statement) : []).filter(({ name, args }) => {
    const argument = args[position];
    return name === "__construct" && argument?.kind === "literal" &&
      leafText(argument.value) === given;
  });
  if (!making || other) return NOTHING;
  const event = { kind: "literal", code: making.code } as const;
  return { step: { place: trace.site(call), call, event }, leads: [] };
}
