/** A loop that files records under a key keeps only the last of those that share one. */

import { rootVariable } from "../../php/source/expressions.ts";
import { isInLoop, partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { bodyOf, isAssignment, statementOf } from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { idOfRecord } from "../track/leaves.ts";
import { quotedLine } from "../track/literals.ts";
import { firstFailureOfEach, ownFunctionsWith } from "./function-faults.ts";

const MAX_CALLS = 5;
const MAX_EVENTS = 2000;
/** The array's name, or that of its loop's list, says that the later record is to win. */
const MEANT = /last|latest|overrid/i;

export function overwrittenKeys(trace: Trace): Promise<SilentFailure[]> {
  const callees = ownFunctionsWith(trace, "foreach").filter((each) => trace.mentions(each, "] ="));
  return firstFailureOfEach(trace, callees, MAX_CALLS, overwriteIn);
}

async function overwriteIn(trace: Trace, call: number): Promise<SilentFailure | undefined> {
  const latest = new Map<string, Assignment>();
  for (const write of trace.body(call).take(MAX_EVENTS).filter(isAssignment)) {
    const { target, line, operator, traced } = write;
    const first = latest.get(`${line} ${target}`);
    latest.set(`${line} ${target}`, write);
    if (!first || operator !== "=" || !/[^[]\]$/.test(target) || first.traced === traced) continue;
    const [earlier, later] = [parseTracedValue(first.traced), parseTracedValue(traced)];
    if (idOfRecord(earlier) === undefined || idOfRecord(earlier) === idOfRecord(later)) continue;
    const body = await bodyOf(trace, call);
    const statement = body && statementOf(trace, body.routine, write);
    if (!statement || !isBlindWrite(statement, body.routine.statements)) return undefined;
    const place = trace.place(write.file, line);
    return {
      call: describeCall(trace, call),
      count: 1,
      isGrave: false,
      fault: { kind: "overwrittenKey", target, earlier, later, place },
      lines: [quotedLine(trace, place)],
    };
  }
  return undefined;
}

/** Its key is computed, and nothing in its loop looks at what the array has, or begins the array anew. */
function isBlindWrite(write: RoutineStatement, all: readonly RoutineStatement[]): boolean {
  const [target] = write.targets;
  const array = target?.kind === "member" && target.key?.kind !== "literal" && target.of;
  if (!array || !isInLoop(write) || MEANT.test(array.code + (write.parent?.code ?? ""))) {
    return false;
  }
  const root = rootVariable(array);
  return all.every((other) =>
    !isInLoop(other) ||
    !partsRead(other).some(({ code }) => code === array.code) &&
      !other.targets.some(({ code }) => code === root)
  );
}
