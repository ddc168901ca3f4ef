import type { Trace } from "./trace.ts";

export function isRepeatedResult(trace: Trace, a: number, b: number): boolean {
  return hasTellingResult(trace, a) && trace.tracedResult(a) === trace.tracedResult(b);
}

/** Any two calls may give nothing, a truth value or their own object. */
export function hasTellingResult(trace: Trace, call: number): boolean {
  const traced = trace.tracedResult(call) ?? "";
  return !/^(TRUE|FALSE|NULL|''|\[\]|)$/.test(traced) &&
    !traced.startsWith(`class ${trace.callee(call).name.split("::")[0]} `);
}
