/** A call of a missing method stands in a trace as `__call` or `__callStatic`, with its name and arguments. */

import { toBytes } from "../../bytes.ts";
import { entriesIn, type Value } from "../../php/value.ts";
import type { Trace } from "./trace.ts";

export function isMagic(trace: Trace, call: number): boolean {
  return trace.callee(call).shortName.startsWith("__call");
}

/** The name that the source uses for a call, in lower case. */
export function calledName(trace: Trace, call: number): string {
  const magic = isMagic(trace, call) ? trace.argument(call, 0) : undefined;
  return magic?.kind === "string"
    ? magic.bytes.toLowerCase()
    : toBytes(trace.callee(call).shortName);
}

/** The row that the caller's body has for a call. In Xdebug 3.2 a magic one lies below that. */
export function writtenCall(trace: Trace, call: number): number {
  const above = trace.parent(call);
  return isMagic(trace, call) && calledName(trace, above) === calledName(trace, call) &&
      trace.line(above) === trace.line(call) && !trace.isProject(above)
    ? above
    : call;
}

/** The arguments that the source gave. Xdebug 3.2 also has a row for the missing method, without them. */
export function givenArguments(trace: Trace, call: number): readonly Value[] {
  const [inner] = trace.children(call);
  const standsIn = inner !== undefined && isMagic(trace, inner) &&
    calledName(trace, inner) === calledName(trace, call);
  const magic = standsIn ? inner : call;
  return isMagic(trace, magic)
    ? entriesIn(trace.argument(magic, 1)).map(({ value }) => value)
    : trace.arguments(call);
}
