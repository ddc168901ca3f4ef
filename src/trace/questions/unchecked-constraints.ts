/** Constraints that a validator passed over: those of other groups, and those of an inner object. */

import { toText } from "../../bytes.ts";
import { linesDeclaringProperty } from "../../php/source/declared-values.ts";
import { entriesIn, textOf } from "../../php/value.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { fileOfClass } from "../reader/class-files.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { quotedLine } from "../track/literals.ts";
import { firstOfEach } from "./repeats.ts";

const MAX_EXAMINED = 500;

export function uncheckedConstraints(trace: Trace): SilentFailure[] {
  return trace.frameworks.constraintGroups.flatMap(({ adder, finder, usualGroup }) => {
    const firstCallsOf = (wanted: string): number[] =>
      trace.callsNamed(wanted).take(MAX_EXAMINED).toArray();
    const finds = firstCallsOf(finder);
    const groups = [...new Set(finds.flatMap((call) => textOf(trace.argument(call, 0)) ?? []))]
      .filter((group) => group !== usualGroup);
    const checked = new Set(
      finds.flatMap((call) => entriesIn(trace.result(call)))
        .map(({ value }) => value.kind === "object" ? value.className : ""),
    );
    const validation = leadingCall(trace, finds[0] ?? 0);
    if (groups.length === 0 || !validation) return [];
    const unchecked = firstCallsOf(adder).flatMap((call) => {
      const constraint = trace.argument(call, 0);
      return constraint?.kind === "object" && !checked.has(constraint.className)
        ? { call, className: constraint.className }
        : [];
    });
    const firsts = firstOfEach(unchecked, ({ className }) => className);
    const constraints = firsts.map(({ className }) => className);
    const lines = firsts.map(({ call }) => leadingCall(trace, call))
      .filter((call) => call > 0 && call !== validation).slice(0, 2)
      .map((call) => quotedLine(trace, trace.site(call)));
    const fault = { kind: "uncheckedConstraints", groups, constraints } as const;
    return constraints.length > 0
      ? { call: describeCall(trace, validation), count: 1, isGrave: true, fault, lines }
      : [];
  });
}

/** A validator goes into an object within the one that it checks only if it is told to. */
export async function unvalidatedParts(trace: Trace): Promise<SilentFailure[]> {
  const found = trace.frameworks.constraintGroups.flatMap(({ objectChecker, filler, mark }) => {
    const checks = trace.callsNamed(objectChecker).take(MAX_EXAMINED)
      .flatMap((call) => {
        const object = trace.argument(call, 0);
        return object?.kind === "object" ? [{ call, object }] : [];
      }).toArray();
    const checked = new Set(checks.map(({ object }) => object.className));
    return checks.flatMap(({ call, object: { className, entries } }) =>
      entries.flatMap(({ name, value }): SilentFailure | [] => {
        if (value.kind !== "object" || checked.has(value.className)) return [];
        // Only an object that a form has just filled is the user's input.
        const isFilled = trace.callsNamed(filler, { to: call })
          .some((each) => trace.tracedArguments(each)[0]?.startsWith(`class ${value.className} `));
        const source = isFilled && fileOfClass(trace, value.className)?.source;
        if (!source || !source.lines.some((line) => line.includes(mark))) return [];
        return {
          call: describeCall(trace, leadingCall(trace, call)),
          count: 1,
          isGrave: true,
          fault: {
            kind: "unvalidatedPart",
            className,
            field: toText(name),
            partClass: value.className,
          },
        };
      })
    ).slice(0, 1);
  });
  return await Promise.all(found.map(async (failure) => ({
    ...failure,
    lines: failure.fault.kind === "unvalidatedPart"
      ? await declarationOf(trace, failure.fault)
      : [],
  })));
}

async function declarationOf(
  trace: Trace,
  { className, field }: Record<"className" | "field", string>,
): Promise<QuotedLine[]> {
  const file = fileOfClass(trace, className);
  if (!file) return [];
  return (await linesDeclaringProperty(file.source, field)).map((line) => {
    const place = trace.place(file.path, line);
    return quotedLine(trace, place);
  });
}
