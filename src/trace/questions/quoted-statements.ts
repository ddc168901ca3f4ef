/** The source of a call, for a reader who has not opened its file. */

import { compiledPlace } from "../../project/place.ts";
import type { QuotedLine } from "../answers/calls.ts";
import { routineOf, statementOf } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";
import { codeAt } from "../track/literals.ts";

/** The call's line. One that only opens its brackets comes with the rest of its statement. */
export async function quotedCall(trace: Trace, call: number): Promise<QuotedLine> {
  const place = trace.site(call);
  const code = codeAt(trace, place);
  const isOpen = /[([]$/.test(code) ||
    code.endsWith(",") && code.split("(").length > code.split(")").length;
  const routine = isOpen && !place.compiled &&
    await routineOf(trace, trace.parent(call));
  const statement = routine ? statementOf(trace, routine, call) : undefined;
  const whole = statement?.code.split("\n").slice(compiledPlace(place).line - statement.line)
    .map((line) => line.trim()).join(" ");
  return { place, code: whole || code };
}
