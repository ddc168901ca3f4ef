/** A closure has its own copy of a variable, so a function that it passes that to by reference changes only the copy. */

import type { SilentFailure } from "../answers/failures.ts";
import { isAssignment, routineOf } from "../flow/body.ts";
import { operandsAt } from "../flow/operands.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { siteKey } from "./repeats.ts";

const MAX_CALLS_READ = 2000;

export async function copiedReferences(trace: Trace): Promise<SilentFailure[]> {
  const calls = trace.callsOf((callee) =>
    callee.kind === "function" && trace.isProjectCallee(callee) && trace.mentions(callee, "&$")
  ).filter((call) =>
    trace.isFromProject(call) && trace.callee(trace.parent(call)).shortName === "{closure}"
  ).take(MAX_CALLS_READ);
  const found: SilentFailure[] = [];
  for (const same of Map.groupBy(calls, (call) => siteKey(trace, call)).values()) {
    for (const { variable, parameter, position } of await copiesPassedTo(trace, same[0] ?? 0)) {
      const changing = same.filter((call) => changes(trace, call, parameter, position));
      const [first] = changing;
      if (first === undefined) continue;
      const fault = { kind: "copiedReference", variable } as const;
      found.push({
        call: describeCall(trace, first),
        count: changing.length,
        isGrave: true,
        fault,
      });
    }
  }
  return found;
}

/** The closure got these variables from around it, and does not read them again. */
async function copiesPassedTo(
  trace: Trace,
  call: number,
): Promise<{ variable: string; parameter: string; position: number }[]> {
  const [callee, operands] = [await routineOf(trace, call), await operandsAt(trace, call)];
  const args = operands?.expressionOf(call)?.args ?? [];
  const closure = operands?.body.routine;
  if (!callee || !closure || operands.statement !== closure.statements.at(-1)) return [];
  const isOwn = (name: string): boolean =>
    closure.captures.includes(name) || closure.parameters.some((own) => own.name === name) ||
    closure.statements.some(({ targets }) => targets[0]?.code === name);
  return args.flatMap((argument, position) => {
    const { name: parameter = "", isReference } = callee.parameters[position] ?? {};
    const isCopy = argument.kind === "variable" && argument.name.startsWith("$") &&
      !isOwn(argument.name);
    return isReference && isCopy ? { variable: argument.code, parameter, position } : [];
  });
}

/** Taking 0 off a number, or giving it the value that it has, is no change. */
function changes(trace: Trace, call: number, parameter: string, position: number): boolean {
  return trace.body(call).filter(isAssignment).some(({ target, operator, traced }) =>
    target.startsWith(`${parameter}[`) || target === parameter &&
      traced !== (operator === "=" ? trace.tracedArguments(call)[position] : "0")
  );
}
