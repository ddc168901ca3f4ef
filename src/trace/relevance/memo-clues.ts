/** A memo whose key leaves something out answers one question with another's result. */

import { hasTellingResult, isRepeatedResult } from "../reader/repeated-result.ts";
import type { Trace } from "../reader/trace.ts";
import type { Clue } from "./rank.ts";

const MAX_CALLS_COMPARED = 50;
const MAX_FUNCTIONS = 12;

/** Among the project functions that were under way at `calls`, one that later took a short cut for other arguments. */
export function cluesOfMemos(trace: Trace, calls: readonly number[]): Clue[] {
  const frames = new Set(calls.flatMap((call) => [...trace.stack(call)]));
  const functions = [...frames].filter((frame) =>
    trace.isProject(frame) && hasTellingResult(trace, frame)
  );
  for (const first of functions.slice(0, MAX_FUNCTIONS)) {
    const sizeOf = (call: number): number => trace.after(call) - call;
    const hit = trace.callsOf((callee) => callee === trace.callee(first))
      .filter((call) => call >= trace.after(first)).take(MAX_CALLS_COMPARED)
      .find((call) => 2 * sizeOf(call) < sizeOf(first) && areTwins(trace, first, call));
    if (hit === undefined) continue;
    const keyMakers = [...trace.children(hit)].filter((call) => trace.isProject(call)).flatMap(
      (call) => {
        // A method makes its key from its object, and then has no arguments to differ in.
        const isKey = trace.tracedResult(call)?.startsWith("'") && !trace.tracedArguments(call)[0];
        const earlier = trace.children(first).find((other) =>
          areTwins(trace, other, call) ||
          isKey && trace.callee(other) === trace.callee(call) &&
            isRepeatedResult(trace, other, call)
        );
        return earlier === undefined ? [] : [earlier, call];
      },
    );
    return [first, hit, ...keyMakers].map((call) => ({
      call,
      offset: trace.end(call),
      weight: call < hit ? 0.5 : 3,
      isFromAbove: true,
      isTelling: call >= hit,
    }));
  }
  return [];
}

/** One function gave the same for other arguments. An object may differ from itself, so objects do not count. */
function areTwins(trace: Trace, a: number, b: number): boolean {
  const plainArguments = (call: number): string =>
    trace.tracedArguments(call).filter((traced) => !traced.startsWith("class ")).join("\t");
  return trace.callee(a) === trace.callee(b) && isRepeatedResult(trace, a, b) &&
    plainArguments(a) !== plainArguments(b);
}
