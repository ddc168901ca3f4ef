import { toBytes } from "../../bytes.ts";
import { leafText, type Value } from "../../php/value.ts";
import type { Trace } from "../reader/trace.ts";

/** The call of `define` that gave a constant its value. */
export function definitionOf(
  trace: Trace,
  name: string,
): { call: number; value: Value } | undefined {
  for (const call of trace.callsNamed("define")) {
    const [defined, value] = trace.arguments(call);
    if (value && leafText(defined) === toBytes(name)) return { call, value };
  }
  return undefined;
}

/** A `const` leaves no row. It makes a later `define` fail, and in a namespace it hides one. */
export function hasConstDeclaration(trace: Trace, name: string): boolean {
  return trace.filesRunOfProject.some((path) =>
    trace.source(path)?.lines.some((line) => line.includes(`const ${name} =`))
  );
}
