import { toBytes } from "../../bytes.ts";
import type { Value } from "../../php/value.ts";
import type { Trace } from "../reader/trace.ts";
import { keyText } from "./access-path.ts";

/** The call of `define` that gave a constant its value. */
export function definitionOf(
  trace: Trace,
  name: string,
): { call: number; value: Value } | undefined {
  for (const call of trace.callsOf((callee) => callee.name === "define")) {
    const [defined, value] = trace.arguments(call);
    if (value && keyText(defined) === toBytes(name)) return { call, value };
  }
  return undefined;
}
