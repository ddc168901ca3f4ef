import type { SilentFailure, SilentFault } from "../answers/failures.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

/** The first finding of each key, with the number of those that share the key. */
export function firstOfEach<T extends object>(
  findings: Iterable<T>,
  keyOf: (finding: T) => unknown,
): (T & { readonly count: number })[] {
  return [...Map.groupBy(findings, keyOf).values()]
    .flatMap(([first, ...others]) => first ? [{ ...first, count: others.length + 1 }] : []);
}

/** A key that the calls of one line share. */
export function siteKey(trace: Trace, call: number): string {
  return `${trace.line(call)} ${trace.site(call).path}`;
}

/** One grave failure for each line, with its first fault. `asked` is the project's call. */
export function graveFailuresByLine(
  trace: Trace,
  findings: Iterable<{ readonly asked: number; readonly fault: SilentFault }>,
): SilentFailure[] {
  return firstOfEach(findings, ({ asked }) => siteKey(trace, asked))
    .map(({ asked, fault, count }) => ({
      call: describeCall(trace, asked),
      count,
      isGrave: true,
      fault,
    }));
}
