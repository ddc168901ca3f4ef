import type { Trace } from "./trace.ts";

/** A class and those that it extends, the nearest first. */
export function withParents(trace: Trace, className: string): string[] {
  const parent = trace.files[0]?.parents.get(className);
  return [className, ...parent ? withParents(trace, parent) : []];
}
