import type { Trace } from "../reader/trace.ts";

/** The first finding of each key, with the number of those that share the key. */
export function firstOfEach<T extends object>(
  findings: Iterable<T>,
  keyOf: (finding: T) => unknown,
): (T & { readonly count: number })[] {
  return [...Map.groupBy(findings, keyOf).values()]
    .flatMap(([first, ...others]) => first ? [{ ...first, count: others.length + 1 }] : []);
}

/** The same for the calls that one line made. */
export function siteKey(trace: Trace, call: number): string {
  return `${trace.line(call)} ${trace.site(call).path}`;
}
