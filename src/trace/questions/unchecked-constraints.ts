/** A validator that is asked for some groups of constraints passes over all the others. */

import { entriesIn, textOf } from "../../php/value.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { codeAt } from "../track/literals.ts";
import { firstOfEach } from "./repeats.ts";

const MAX_EXAMINED = 500;

export function uncheckedConstraints(trace: Trace): SilentFailure[] {
  return trace.frameworks.constraintGroups.flatMap(({ adder, finder, usualGroup }) => {
    const callsNamed = (wanted: string): number[] =>
      trace.callsOf(({ name }) => name === wanted).take(MAX_EXAMINED).toArray();
    const finds = callsNamed(finder);
    const groups = [...new Set(finds.flatMap((call) => textOf(trace.argument(call, 0)) ?? []))]
      .filter((group) => group !== usualGroup);
    const checked = new Set(
      finds.flatMap((call) => entriesIn(trace.result(call)))
        .map(({ value }) => value.kind === "object" ? value.className : ""),
    );
    const validation = leadingCall(trace, finds[0] ?? 0);
    if (groups.length === 0 || !validation) return [];
    const unchecked = callsNamed(adder).flatMap((call) => {
      const constraint = trace.argument(call, 0);
      return constraint?.kind === "object" && !checked.has(constraint.className)
        ? { call, className: constraint.className }
        : [];
    });
    const firsts = firstOfEach(unchecked, ({ className }) => className);
    const constraints = firsts.map(({ className }) => className);
    const lines = firsts.map(({ call }) => leadingCall(trace, call))
      .filter((call) => call > 0 && call !== validation).slice(0, 2)
      .map((call) => ({ place: trace.site(call), code: codeAt(trace, trace.site(call)) }));
    const fault = { kind: "uncheckedConstraints", groups, constraints } as const;
    return constraints.length > 0
      ? { call: describeCall(trace, validation), count: 1, isGrave: true, fault, lines }
      : [];
  });
}
