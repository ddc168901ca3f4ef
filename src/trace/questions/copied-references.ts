/** A closure has its own copy of a variable, so a function that it passes that to by reference changes only the copy. */

import type { SilentFailure } from "../answers/story.ts";
import { isAssignment, routineOf } from "../flow/body.ts";
import { operandsAt } from "../flow/operands.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

const MAX_CALLS_READ = 2000;

export async function copiedReferences(trace: Trace): Promise<SilentFailure[]> {
  const calls = trace.callsOf((callee) =>
    callee.kind === "function" && trace.isProjectCallee(callee) && trace.mentions(callee, "&$")
  ).filter((call) =>
    trace.isFromProject(call) && trace.callee(trace.parent(call)).shortName === "{closure}"
  )
    .take(MAX_CALLS_READ).map((call) => ({ call }));
  const found: SilentFailure[] = [];
  for (
    const { call, count } of firstOfEach(
      calls,
      ({ call }) => siteKey(trace, call),
    )
  ) {
    const variable = await copyChangedBy(trace, call);
    const fault = variable && { kind: "copiedReference", variable } as const;
    if (fault) found.push({ call: describeCall(trace, call), count, isGrave: true, fault });
  }
  return found;
}

/** The closure got the variable from around it, and does not read it again. */
async function copyChangedBy(trace: Trace, call: number): Promise<string | undefined> {
  const [callee, operands] = [await routineOf(trace, call), await operandsAt(trace, call)];
  const args = operands?.expressionOf(call)?.args ?? [];
  const closure = operands?.body.routine;
  if (!callee || !closure || operands.statement !== closure.statements.at(-1)) return undefined;
  const written = trace.body(call).filter(isAssignment).map(({ target }) => target).toArray();
  const isOwn = (name: string): boolean =>
    closure.captures.includes(name) || closure.parameters.some((own) => own.name === name) ||
    closure.statements.some(({ targets }) => targets[0]?.code === name);
  return args.find((argument, position) => {
    const { name = "", isReference } = callee.parameters[position] ?? {};
    return isReference && argument.kind === "variable" && argument.name.startsWith("$") &&
      !isOwn(argument.name) &&
      written.some((target) => target === name || target.startsWith(`${name}[`));
  })?.code;
}
