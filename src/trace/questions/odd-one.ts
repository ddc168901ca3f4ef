import type { Trace } from "../reader/trace.ts";

/** What is left of a result without its particular digits and letters. It is not parsed, for speed. */
function kindOfResult(traced = ""): string {
  if (/^-?[\d.]+(E|$)/.test(traced)) return String(Math.sign(Number(traced)));
  return /^(''|'|\[\]|\[|class \S+|.{0,60})/.exec(traced)?.[0] ?? "";
}

/** The one call among several whose result is of another kind. */
export function oddOneOut(trace: Trace, calls: readonly number[]): number | undefined {
  if (calls.length < 3) return undefined;
  const kinds = Map.groupBy(calls, (call) => kindOfResult(trace.tracedResult(call)));
  const [rarest = []] = [...kinds.values()].sort((a, b) => a.length - b.length);
  return kinds.size > 1 && rarest.length <= calls.length / 3 ? rarest[0] : undefined;
}
