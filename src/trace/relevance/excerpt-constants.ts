/** A class's constant leaves no row in a trace, and its declaration is often the fault. */

import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { Body } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";
import { leadsOfDeclaration } from "../track/declarations.ts";

/** The declarations of the constants on one line, where each is sure and fits one line. */
export async function constantsOn(
  trace: Trace,
  body: Body,
  statements: readonly RoutineStatement[],
  line: number,
): Promise<QuotedLine[]> {
  const parts = statements.flatMap(partsRead).filter((part) => part.kind === "constant")
    .filter((part) => part.line === line && part.code.includes("::") && part.name !== "class");
  const found: QuotedLine[] = [];
  for (const part of new Map(parts.map((each) => [each.code, each])).values()) {
    const [lead, other] = await leadsOfDeclaration(trace, body, part, undefined);
    const code = lead?.step.event.kind === "literal" && !other ? lead.step.event.code : "";
    // An enum's case says all by its name.
    if (!lead || !code.includes("const ") || !code.endsWith(";")) continue;
    found.push({ place: lead.step.place, code: code.slice(code.indexOf(part.name), -1) });
  }
  return found;
}
