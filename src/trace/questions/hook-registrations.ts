/** The calls that add callbacks to hooks, or remove them. */

import { distance } from "fastest-levenshtein";
import { inOrderOfEvaluation } from "../../php/source/expressions.ts";
import { routinesIn } from "../../php/source/routines.ts";
import { leafText, textOf } from "../../php/value.ts";
import type { HookRegistrar } from "../../project/dispatcher.ts";
import { nearest } from "../../suggest.ts";
import type { Excerpt } from "../answers/call-view.ts";
import type { TracedPlace } from "../answers/calls.ts";
import type { IdleCallback, IdleOnHook } from "../answers/hook.ts";
import { routineOf, statementOf } from "../flow/body.ts";
import { type Callee, signatureOf } from "../reader/call-index.ts";
import { describePlace, leadingCall } from "../reader/describe.ts";
import { calledName } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";
import type { Firing } from "./hook-callbacks.ts";
import {
  type AddedCallback,
  callsMatching,
  hookThatCalled,
  isHookNamed,
  mayBeCallback,
  nameOfCallback,
} from "./hook-names.ts";
import { quotedCall } from "./quoted-statements.ts";

const MAX_TYPOS = 2;

/** A call that added a callback to the hook, or removed one. A removal without a name is of all. */
export interface CallbackRegistration extends AddedCallback {
  readonly call: number;
  readonly hook: string;
  /** The lowest runs first. */
  readonly priority?: number;
  /** The name to show, which for a lazy listener may start with its service's id. */
  readonly label: string | undefined;
}

export async function registrations(
  trace: Trace,
  hooks: readonly string[],
  registrars: readonly (HookRegistrar | undefined)[],
  firings: readonly Firing[],
): Promise<CallbackRegistration[]> {
  const found: CallbackRegistration[] = [];
  for (const registrar of new Set(registrars)) {
    for (const call of callsMatching(trace, registrar?.function)) {
      await trace.giveWay();
      const name = hooksOfRegistration(trace, call)
        .find((given) => hooks.some((each) => isHookNamed(given, each)));
      if (!registrar || !name) continue;
      const isRelayed = registrar.function.test(signatureOf(trace.callee(trace.parent(call))));
      // Symfony's debug dispatcher wraps each listener anew whenever it fires.
      const isOwnDoing = !trace.isFromProject(call) &&
        firings.some((firing) =>
          firing.dispatcher.passesEvent && trace.contains(firing.call, call)
        );
      if (isRelayed || isOwnDoing) continue;
      const callback = nameOfCallback(trace.argument(call, registrar.callbackAt));
      const service = callback?.startsWith("::") ? await lazyService(trace, call) : "";
      const closure = callback === "{closure}" ? await closureAt(trace, call) : undefined;
      const given = registrar.priority && leafText(trace.argument(call, registrar.priority.at));
      const priority = given === undefined ? registrar.priority?.usual : Number(given);
      const label = callback && service + callback;
      found.push({
        call,
        hook: name,
        name: service.includes("\\") ? label : callback,
        label: closure && "code" in closure ? closure.code : label,
        closure,
        priority: priority && registrar.priority?.isHighestFirst ? -priority : priority,
      });
    }
  }
  return found;
}

/** Laravel adds one listener to a list of events in one call. */
export function hooksOfRegistration(trace: Trace, call: number): string[] {
  const given = trace.argument(call, 0);
  return (given?.kind === "array" ? given.entries.map(({ value }) => value) : [given])
    .flatMap((each) => textOf(each) ?? []);
}

/** The project line that last added the function of `call` to the hook that made the call. */
export async function registrationOf(trace: Trace, call: number): Promise<Excerpt["addedBy"]> {
  const hook = hookThatCalled(trace, call);
  const all = hook
    ? await registrations(trace, [hook], trace.frameworks.dispatchers.map(({ adds }) => adds), [])
    : [];
  const fitting = all.filter((each) =>
    each.call < call && mayBeCallback(trace, each, trace.callee(call))
  );
  const added = fitting.findLast(isIdentified) ?? (fitting.length === 1 ? fitting[0] : undefined);
  // A function such as `register_post_meta` adds the callback that it is given, some calls further down.
  const isGiven = (author: number): boolean =>
    trace.tracedArguments(author).some((traced) => traced.includes(`'${trace.callee(call).name}'`));
  const leading = added && leadingCall(trace, added.call);
  const author = added && (leading && isGiven(leading) ? leading : authorOf(trace, added.call));
  return author && trace.site(author).isProject ? await quotedCall(trace, author) : undefined;
}

/** A closure that was made elsewhere fits any call. */
function isIdentified({ name, closure }: AddedCallback): boolean {
  return name !== "{closure}" || closure !== undefined;
}

/** `add_action` and a facade only pass the project's call on. */
export function authorOf(trace: Trace, call: number): number {
  return [...trace.stack(call).take(3)].find((frame, index, frames) =>
    trace.isFromProject(frame) &&
    frames.slice(0, index + 1).every((each) => trace.callee(each).kind !== "include")
  ) ?? call;
}

export async function closureAt(
  trace: Trace,
  registration: number,
): Promise<AddedCallback["closure"]> {
  const call = authorOf(trace, registration);
  const caller = trace.isFromProject(call) ? await routineOf(trace, trace.parent(call)) : undefined;
  const statement = caller && statementOf(trace, caller, call);
  // A closure in another call, as in `once(fn () => …)`, is not the one that was added.
  const [closure, other] = (statement?.reads ?? []).flatMap(inOrderOfEvaluation)
    .flatMap((part) =>
      part.kind === "call" && part.name === calledName(trace, call) ? part.args : []
    ).flatMap((part) => part.kind === "literal" && !part.value ? part : []);
  if (!closure || other) return undefined;
  const { callableName, closureOffset, code, line } = closure;
  if (callableName) return { callableName, code };
  return closureOffset === undefined ? undefined : { file: trace.site(call).path, line };
}

/** A compiled container adds a closure that fetches the listener, whose id or class is its first literal. */
async function lazyService(trace: Trace, registration: number): Promise<string> {
  const { path, line } = trace.site(registration);
  const source = trace.source(path);
  const closure = source &&
    (await routinesIn(source)).find((routine) => routine.isClosure && routine.line === line);
  const ids = (closure?.statements[0]?.reads ?? []).flatMap(inOrderOfEvaluation)
    .flatMap((part) =>
      part.kind === "literal" && part.code.startsWith("'") && textOf(part.value) || []
    );
  return ids.find((id) => id.includes("\\")) ?? ids[0] ?? "";
}

/** The removal by which the only callback of the priority before `idle`'s took itself off as it ran. */
export function selfRemovalBefore(
  trace: Trace,
  { priority }: CallbackRegistration,
  { added, removed }: Record<"added" | "removed", readonly CallbackRegistration[]>,
): CallbackRegistration | undefined {
  if (priority === undefined) return undefined;
  const before = Math.max(
    ...added.map((each) => each.priority ?? NaN).filter((at) => at < priority),
  );
  if (added.filter((each) => each.priority === before).length !== 1) return undefined;
  return removed.find((removal) =>
    removal.priority === before &&
    trace.stack(trace.parent(removal.call))
      .some((frame) => mayBeCallback(trace, removal, trace.callee(frame)))
  );
}

/** `overrun` is the other callback's removal of itself that made the hook pass this one by. */
export function describeIdle(
  trace: Trace,
  { call, hook, label: name = "" }: CallbackRegistration,
  { removal, overrun }: Partial<Record<"removal" | "overrun", CallbackRegistration>>,
  firings: readonly Firing[],
): IdleCallback {
  const at = (made: number): TracedPlace =>
    describePlace(trace, trace.site(authorOf(trace, made)), trace.parent(made));
  const last = firings.findLast((firing) => isFor(hook, firing))?.call;
  const reason = removal
    ? "removed"
    : last === undefined
    ? "unfired"
    : last < call
    ? "late"
    : overrun
    ? "overrun"
    : "unknown";
  const cause = removal ?? overrun;
  const otherHook = firings.length > 0 && last === undefined ? hook : undefined;
  return { ...at(call), name, reason, otherHook, removedAt: cause && at(cause.call) };
}

/** `eloquent.saved` stands for the events of all models, each of which has its own callbacks. */
export function isFor(hook: string, { name }: Pick<Firing, "name">): boolean {
  return !hook.includes(": ") || hook === name;
}

/** The registrations that `callees`, in the order of their calls, leave over. Each call is one's. */
export function withoutCalled(
  trace: Trace,
  added: readonly CallbackRegistration[],
  callees: readonly Callee[],
): CallbackRegistration[] {
  const left = added.toSorted((a, b) => (a.priority ?? 0) - (b.priority ?? 0));
  for (const callee of callees) {
    const fitting = left.filter((each) => mayBeCallback(trace, each, callee));
    const called = fitting.find(isIdentified) ??
      fitting[0];
    if (called) left.splice(left.indexOf(called), 1);
  }
  // Only lazy listeners share a name. Any other twin is one callback that was added twice.
  return left.filter((each) =>
    each.name?.startsWith("::") || !callees.some((callee) => mayBeCallback(trace, each, callee))
  );
}

/** The callbacks of a hook that never fired and whose name is near `wanted`, as after a typo. */
export async function misspeltHook(
  trace: Trace,
  wanted: string,
  hasFired: (name: string) => boolean,
): Promise<IdleOnHook | undefined> {
  // A compiled container adds the project's listeners, so for events any caller counts.
  const names = trace.frameworks.dispatchers.flatMap(({ adds, passesEvent }) =>
    [...callsMatching(trace, adds?.function)]
      .filter((call) => passesEvent || trace.isFromProject(authorOf(trace, call)))
      .flatMap((call) => hooksOfRegistration(trace, call))
  );
  const name = nearest(wanted, names.filter((each) => each !== wanted && !hasFired(each)));
  if (!name || distance(name.toLowerCase(), wanted.toLowerCase()) > MAX_TYPOS) return undefined;
  const [added] = await registrations(
    trace,
    [name],
    trace.frameworks.dispatchers.map(({ adds }) => adds),
    [],
  );
  return added && { ...describeIdle(trace, added, {}, []), hook: name };
}
