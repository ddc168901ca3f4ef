/** A library's store, such as a cache, gives back what the project put there before. */

import { leafText } from "../../php/value.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead, Sought } from "./leads.ts";

/** The project's earlier call of the method whose result a library's `__get` has kept. */
export function leadOfComputedProperty(
  trace: Trace,
  call: number,
  sought: Sought,
): Lead | undefined {
  const name = trace.callee(call).shortName === "__get" && !trace.isProject(call) &&
    leafText(trace.argument(call, 0))?.toLowerCase();
  const method = name && trace.callsOf(
    (callee) => callee.shortName === name && trace.isProjectCallee(callee),
    { to: trace.after(call) },
  ).toArray().at(-1);
  if (!method || trace.isFromProject(method)) return undefined;
  if (trace.tracedResult(method) === trace.tracedResult(call)) {
    return { ...sought, kind: "result", call: method };
  }
  // A relation that found no row is null, and its method says what was looked for.
  const isEmptyRelation = trace.tracedResult(call) === "NULL" &&
    trace.result(method)?.kind === "object";
  return isEmptyRelation ? { kind: "result", call: method, isGuess: true } : undefined;
}

/** The argument of the project's last `…set($key, $value)` that a `…get($key)` gave back. */
export function leadOfStoredValue(trace: Trace, call: number, sought: Sought): Lead | undefined {
  const { name, kind } = trace.callee(call);
  const [key] = trace.tracedArguments(call);
  const value = leafText(trace.result(call));
  const isGetter = kind === "function" && !trace.isProject(call) && trace.isFromProject(call) &&
    /(_|::)get$/.test(name);
  if (!isGetter || key === undefined || value === undefined) return undefined;
  const setters = ["set", "add", "put"].map((verb) => name.replace(/get$/, verb));
  const setter = trace.callsNamed(setters, { to: call })
    .filter((each) => trace.tracedArguments(each)[0] === key).toArray().at(-1);
  return setter && trace.isFromProject(setter) && leafText(trace.argument(setter, 1)) === value
    ? { ...sought, kind: "argument", call: setter, position: 1 }
    : undefined;
}
