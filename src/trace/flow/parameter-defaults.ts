import { rootVariable } from "../../php/source/expressions.ts";
import { callsIn } from "../../php/source/routine-statements.ts";
import type { Value } from "../../php/value.ts";
import type { Trace } from "../reader/trace.ts";
import type { Body } from "./body.ts";

/** The plain default of a parameter that the caller left out, and that no statement can write to. */
export function untouchedDefault(
  trace: Trace,
  { frame, routine: { parameters, statements } }: Body,
  variable: string,
): Value | undefined {
  const position = parameters.findIndex(({ name }) => name === variable);
  const text = parameters[position]?.default?.code.toLowerCase() ?? "";
  const isUntouched = /^(null|true|false|\d+)$/.test(text) &&
    position >= trace.tracedArguments(frame).length &&
    statements.every((each) =>
      !each.alters.includes(variable) &&
      each.targets.every((target) => rootVariable(target) !== variable) &&
      callsIn(each).every(({ args }) => args.every(({ code }) => code !== variable))
    );
  return isUntouched ? { kind: "scalar", text } : undefined;
}
