/** A float such as 19.90 * 100 lies just below its whole number, so a cast to int takes one off. */

import type { Expression } from "../../php/source/expressions.ts";
import { partsRead } from "../../php/source/routine-statements.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { numberOf } from "../flow/arithmetic.ts";
import { bodyOf, isAssignment, offsetOfEvent, rewound, spans } from "../flow/body.ts";
import { Operands } from "../flow/operands.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { firstFailureOfEach, ownFunctionsWith } from "./function-faults.ts";

const MAX_CALLS_EACH = 50;
const CUTS = /\(int\)\s*\(|\b(intval|floor)\s*\(/;
/** A product that is nearer than this to a whole number is meant to be that number. */
const NEAR = 1e-7;

export function cutFloats(trace: Trace): Promise<SilentFailure[]> {
  return firstFailureOfEach(trace, ownFunctionsWith(trace, CUTS), MAX_CALLS_EACH, cutIn);
}

async function cutIn(trace: Trace, call: number): Promise<SilentFailure | undefined> {
  const body = await bodyOf(trace, call);
  if (!body) return undefined;
  for (const statement of body.routine.statements) {
    const write = body.events.findLast((event) =>
      isAssignment(event) && spans(statement, event.line)
    );
    const then = write === undefined ? body : rewound(trace, body, offsetOfEvent(trace, write));
    // What the statement gave proves that it ran with these values.
    const given = statement.kind === "return"
      ? trace.tracedResult(call)
      : write !== undefined && isAssignment(write) && write.traced;
    for (const product of partsRead(statement).flatMap(cutOperandOf)) {
      const exact = numberOf(new Operands(trace, then, statement), product);
      const [kept, meant] = [Math.trunc(exact), Math.round(exact)];
      if (kept === meant || Math.abs(exact - meant) > NEAR || Number.isNaN(exact)) continue;
      if (!given || !new RegExp(`(?<!\\d)${kept}(?!\\d)`).test(given)) continue;
      const place = trace.place(body.file.path, statement.line);
      return {
        call: describeCall(trace, call),
        count: 1,
        isGrave: true,
        fault: { kind: "cutFloat", exact, place },
        lines: [{ place, code: statement.code }],
      };
    }
  }
  return undefined;
}

function cutOperandOf(part: Expression): Expression[] {
  if (part.kind === "operation") return part.operator === "int" ? [...part.operands] : [];
  return part.kind === "call" && /^(intval|floor)$/.test(part.name) ? part.args.slice(0, 1) : [];
}
