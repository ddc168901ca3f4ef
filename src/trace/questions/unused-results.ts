/** A call whose only use is its result, made as a statement of its own. */

import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { type RoutineSummary, sharesVariables } from "../../php/source/routines.ts";
import { isAssignment, routineOf, statementOf } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";

/** These built-ins only give a result. */
export const HAS_NO_EFFECT: RegExp = new RegExp(
  `^(${
    [
      "[lr]?trim|str_(replace|pad)|strto(lower|upper)|uc(first|words)|substr|sprintf|strip_tags|html(specialchars|entities)",
      "array_(merge|unique|values|reverse|slice|replace|diff)|round|floor|ceil|abs|number_format",
      "DateTimeImmutable::(modify|add|sub|set\\w+)",
    ].join("|")
  })$`,
);

const ACTING_OPERATOR = /^(throw|print|exit|eval|shell)$/;
const MAX_CALLS_BELOW = 100;

export async function isUnusedResult(trace: Trace, call: number): Promise<boolean> {
  const { kind, name, shortName } = trace.callee(call);
  // `str_replace` counts into its fourth argument, and a callback may do anything.
  const hasNoEffect = kind === "builtin"
    ? HAS_NO_EFFECT.test(name) && trace.tracedArguments(call).length < 4
    : trace.frameworks.copiers.some((copier) => copier.test(name))
    ? !trace.tracedArguments(call).some((traced) => traced.startsWith("class Closure "))
    : ranNothingElse(trace, call) && onlyComputes(await routineOf(trace, call), shortName);
  const caller = hasNoEffect ? await routineOf(trace, trace.parent(call)) : undefined;
  const statement = caller && statementOf(trace, caller, call);
  const [read] = statement?.reads ?? [];
  return statement?.kind === "other" && read?.kind === "call" && read.name === shortName &&
    statement.code.startsWith(read.code);
}

/** Below it are only itself, built-ins with no effect, and its class's constructor filling a new object. */
function ranNothingElse(trace: Trace, call: number): boolean {
  if (trace.after(call) - call > MAX_CALLS_BELOW) return false;
  const callee = trace.callee(call);
  const constructor = callee.name.replace(/::.*/, "::__construct");
  return trace.callsOf(
    (other) => other !== callee && !HAS_NO_EFFECT.test(other.name),
    { from: call + 1, to: trace.after(call) },
  ).every((below) =>
    trace.callee(below).name === constructor && trace.hasAssignments &&
    trace.body(below).every((event) => !isAssignment(event) || event.target.startsWith("$this->"))
  );
}

/** On each of its ways it writes only to its own variables, and it has a result that is worth taking. */
function onlyComputes(routine: RoutineSummary | undefined, ownName: string): boolean {
  if (!routine || routine.isGenerator || routine.writesMembers) return false;
  const { statements } = routine;
  const isHarmless = (statement: RoutineStatement): boolean =>
    /^(return|condition|foreach|other)$/.test(statement.kind) &&
    partsRead(statement).every((part) =>
      part.kind === "call"
        ? [ownName, "__construct"].includes(part.name) || HAS_NO_EFFECT.test(part.name)
        : part.kind !== "operation" || !ACTING_OPERATOR.test(part.operator)
    );
  return !sharesVariables(routine) && statements.every(isHarmless) &&
    statements.some(({ kind, reads: [read] }) =>
      kind === "return" && read && read.kind !== "literal" && read.code !== "$this"
    );
}
