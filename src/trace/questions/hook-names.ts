/** The names of hooks and of their callbacks, as the arguments in a trace give them. */

import { entriesIn, textOf, type Value } from "../../php/value.ts";
import type { HookDispatcher } from "../../project/dispatcher.ts";
import { type Callee, signatureOf } from "../reader/call-index.ts";
import { withParents } from "../reader/class-parents.ts";
import type { Trace } from "../reader/trace.ts";
import { classInTraced } from "../reader/values.ts";

export function callsMatching(trace: Trace, pattern: RegExp | undefined): Generator<number> {
  return trace.callsOf((callee) => pattern?.test(signatureOf(callee)) === true);
}

function nameIn(value: Value | undefined): string | undefined {
  return value?.kind === "object" ? value.className : textOf(value);
}

/** All that names a firing: its name, and then the class of its event. */
export function namesOfFiring(trace: Trace, call: number, dispatcher: HookDispatcher): string[] {
  if (dispatcher.kind === "middleware") return ["middleware"];
  const traced = trace.tracedArguments(call);
  return dispatcher.nameAt.flatMap((position) => {
    // Thousands of hooks fire, so an object is not parsed for its class alone.
    const className = classInTraced(traced[position]);
    return className ??
      (traced[position]?.startsWith("'") && nameIn(trace.argument(call, position)) || []);
  });
}

/** A class may be given without its namespace, and Laravel's `eloquent.saving: App\Order` in part. */
export function isHookNamed(name: string, wanted: string): boolean {
  const [whole, part] = [
    name.toLowerCase(),
    wanted.toLowerCase().replace(/\\+/g, "\\").replace(/^\\/, ""),
  ];
  return whole === part || whole.endsWith(`\\${part}`) && !whole.includes(": ") ||
    whole.startsWith(`${part}: `) || whole.includes(`.${part}: `);
}

/** `Class::method`, a function, `::method` for a lazy service, or `{closure}`. */
export function nameOfCallback(value: Value | undefined): string | undefined {
  const [owner, method] = entriesIn(value).map((entry) => nameIn(entry.value));
  if (value?.kind === "array") {
    return `${owner === "Closure" ? "" : owner ?? ""}::${method ?? "__invoke"}`;
  }
  const name = nameIn(value);
  return name === "Closure" ? "{closure}" : name?.replace("@", "::").replace(/^\\/, "");
}

/** A callback as it was added. `closure` is known if it is written in the adding call. */
export interface AddedCallback {
  readonly name: string | undefined;
  readonly closure?:
    | { readonly file: string; readonly line: number }
    /** `$cart->total(...)` makes a closure whose calls are those of the method. */
    | { readonly callableName: string; readonly code: string };
}

export function mayBeCallback(
  trace: Trace,
  { name = "", closure }: AddedCallback,
  callback: Callee,
): boolean {
  if (closure && "callableName" in closure) {
    return callback.shortName === closure.callableName || callback.shortName.startsWith("__call");
  }
  // A closure that was made elsewhere cannot be told from another function.
  if (name === "{closure}") {
    return !closure ||
      closure.file === callback.definition?.file && closure.line === callback.definition.line;
  }
  const [wanted, called] = [name.toLowerCase(), callback.name.toLowerCase()];
  const [className = "", method] = wanted.split("::");
  if (called === wanted || method === undefined && called.startsWith(`${className}::`)) return true;
  if (
    method !== undefined && callback.shortName !== method &&
    !callback.shortName.startsWith("__call")
  ) return false;
  if (className === "") return true;
  return withParents(trace, name.split("::")[0] ?? "")
    .some((owner) => called.startsWith(`${owner.toLowerCase()}::`));
}

/** The hook or event whose dispatcher made this very call. */
export function hookThatCalled(
  trace: Trace,
  call: number,
  among?: readonly HookDispatcher[],
): string | undefined {
  const firing = firingThatCalled(trace, call, among);
  return firing && namesOfFiring(trace, firing.call, firing.dispatcher)[0];
}

export function firingThatCalled(
  trace: Trace,
  call: number,
  among: readonly HookDispatcher[] = trace.frameworks.dispatchers,
): { call: number; dispatcher: HookDispatcher } | undefined {
  for (const frame of trace.stack(trace.parent(call))) {
    const signature = signatureOf(trace.callee(frame));
    const dispatcher = among.find(({ fires }) => fires.test(signature));
    if (dispatcher) return { call: frame, dispatcher };
    if (!among.some(({ relays, kind }) => kind !== "middleware" && relays.test(signature))) {
      break;
    }
  }
  return undefined;
}
