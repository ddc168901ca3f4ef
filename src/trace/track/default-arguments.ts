/** A trace has no row for a parameter's default. */

import type { CallExpression, Expression } from "../../php/source/expressions.ts";
import { routineOf } from "../flow/body.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead, Sought } from "./leads.ts";
import { quotedLine } from "./literals.ts";

const READS_DEFAULT = "ReflectionParameter::getDefaultValue";
/** A container builds a constructor's other arguments in between. */
const MAX_CALLS_BETWEEN = 5000;

/** For a project function whose caller left out the argument at `position`. */
export async function leadsOfDefault(
  trace: Trace,
  call: number,
  position: number,
): Promise<Lead[]> {
  const parameter = (await routineOf(trace, call))?.parameters[position];
  const file = trace.callee(call).definition?.file;
  if (!parameter?.default || !file || trace.home(call)?.compiled) return [];
  const caller = leadingCall(trace, call);
  const site = caller ? trace.site(caller) : undefined;
  const step = {
    place: trace.place(file, parameter.default.line),
    // The function's other values have no part in it.
    call: 0,
    event: {
      kind: "literal",
      code: `${parameter.name} = ${parameter.default.code}`,
      leftOutAt: site && quotedLine(trace, site),
    },
  } as const;
  return [{ kind: "found", step }];
}

/** A container reads a default by reflection, and passes it to the project's next function that gets this value. */
export async function leadsOfReflectedDefault(
  trace: Trace,
  read: number,
  { needle }: Sought,
): Promise<Lead[]> {
  if (!needle || trace.callee(read).name !== READS_DEFAULT) return [];
  const range = { from: read, to: Math.min(trace.count + 1, read + MAX_CALLS_BETWEEN) };
  for (const call of trace.callsOf((callee) => trace.isProjectCallee(callee), range)) {
    const position = trace.tracedArguments(call).indexOf(trace.tracedResult(read) ?? "");
    if (position >= 0) return await leadsOfDefault(trace, call, position);
  }
  return [];
}

/** The same, from the side of the function that got it. */
export async function leadsOfFilledArgument(
  trace: Trace,
  call: number,
  position: number,
): Promise<Lead[]> {
  if (!trace.isProject(call) || trace.isFromProject(call)) return [];
  const range = { from: Math.max(1, leadingCall(trace, call), call - MAX_CALLS_BETWEEN), to: call };
  const wasRead = trace.callsNamed(READS_DEFAULT, range)
    .some((read) => trace.tracedResult(read) === trace.tracedArguments(call)[position]);
  return wasRead ? await leadsOfDefault(trace, call, position) : [];
}

/** Of a call with named arguments, the one for a project function's parameter. PHP passes a skipped one's default itself. */
export async function namedArgumentFor(
  trace: Trace,
  call: number,
  { args, argumentNames }: CallExpression,
  position: number,
): Promise<Expression | "default" | undefined> {
  const routine = argumentNames && trace.isProject(call) ? await routineOf(trace, call) : undefined;
  const parameter = routine?.parameters[position];
  if (!argumentNames || !parameter || parameter.isVariadic) return undefined;
  return args[
    argumentNames[position] === "" ? position : argumentNames.indexOf(parameter.name.slice(1))
  ] ?? "default";
}
