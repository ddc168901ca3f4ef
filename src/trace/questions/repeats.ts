/** The first finding of each key, with the number of those that share the key. */
export function firstOfEach<T extends object>(
  findings: Iterable<T>,
  keyOf: (finding: T) => unknown,
): (T & { readonly count: number })[] {
  return [...Map.groupBy(findings, keyOf).values()]
    .flatMap(([first, ...others]) => first ? [{ ...first, count: others.length + 1 }] : []);
}
