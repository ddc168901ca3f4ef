import { leafText, textOf } from "../../php/value.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import type { Explanation, Sought } from "./leads.ts";
import { Needle } from "./needle.ts";

const MAX_CALLS_BELOW = 300;

/** A vendor call gave a number that it had rounded, as an ORM does for a column that is cast to `int`. */
export function explainRounding(
  trace: Trace,
  call: number,
  { key }: Sought,
): Explanation | undefined {
  const [traced, result] = [trace.tracedResult(call), trace.result(call)];
  const rounded = Number(result?.kind === "scalar" ? result.text : NaN);
  const end = Math.min(trace.after(call), call + MAX_CALLS_BELOW);
  if (trace.isProject(call) || Number.isNaN(rounded)) return undefined;
  for (let inner = end - 1; inner > call; inner--) {
    if (trace.tracedResult(inner) !== traced) continue;
    const given = trace.arguments(inner);
    const position = given.findIndex((value) => {
      const distance = Math.abs(Number(leafText(value) || NaN) - rounded);
      return distance > 0 && distance < 1;
    });
    if (position < 0) continue;
    const described = describeCall(trace, inner);
    const { place, lead } = described;
    const name = key ?? textOf(trace.argument(call, 0));
    const needle = Needle.ofValue(given[position], name);
    return {
      step: { place, lead, call: inner, event: { kind: "call", call: described } },
      leads: [{ kind: "argument", call: inner, position, key: name, needle }],
    };
  }
  return undefined;
}
