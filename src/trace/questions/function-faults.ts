/** Some faults are no call of their own, and show only in a function's source and values. */

import type { SilentFailure } from "../answers/failures.ts";
import type { Callee } from "../reader/call-index.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_FUNCTIONS = 100;

/** The project's functions, outside its published plugins, whose source has `text`. */
export function ownFunctionsWith(trace: Trace, text: string | RegExp): Callee[] {
  return trace.callees.filter((callee) =>
    trace.isProjectCallee(callee) && callee.kind === "function" &&
    trace.publishedFolderOf(callee.definition?.file ?? "") === undefined &&
    trace.mentions(callee, text)
  ).slice(0, MAX_FUNCTIONS);
}

/** For each function, the first failure among its first `maxCalls` calls. */
export async function firstFailureOfEach(
  trace: Trace,
  callees: readonly Callee[],
  maxCalls: number,
  failureIn: (trace: Trace, call: number) => Promise<SilentFailure | undefined>,
): Promise<SilentFailure[]> {
  const found: SilentFailure[] = [];
  for (const callee of callees) {
    for (const call of trace.callsOf((each) => each === callee).take(maxCalls)) {
      const failure = await failureIn(trace, call);
      if (!failure) continue;
      found.push(failure);
      break;
    }
  }
  return found;
}
