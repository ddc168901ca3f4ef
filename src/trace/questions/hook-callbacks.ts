/** The callbacks of one firing of a hook, and what each did. */

import { toBytes } from "../../bytes.ts";
import { valueChanges } from "../../php/changes.ts";
import type { HookDispatcher } from "../../project/dispatcher.ts";
import type { QuotedLine, TracedWrite } from "../answers/calls.ts";
import type { HookCallback } from "../answers/hook.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import { bodyOf, isAssignment, routineOf } from "../flow/body.ts";
import { describeWithResult, sureReturn } from "../flow/returns.ts";
import { signatureOf } from "../reader/call-index.ts";
import { describeCall, describeWrite } from "../reader/describe.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { classInTraced, isCutValue } from "../reader/values.ts";

const MAX_WRITES = 3;
const MAX_CALLS_READ = 300;

export interface Firing {
  readonly call: number;
  readonly name: string;
  readonly dispatcher: HookDispatcher;
}

function classOfFirst(trace: Trace, call: number): string | undefined {
  return classInTraced(trace.tracedArguments(call)[0]);
}

/** The numbers of the callbacks' calls, in order. */
export function callbacksOf(trace: Trace, { call, dispatcher }: Firing): number[] {
  const { relays, helpers, passesEvent, kind } = dispatcher;
  const event = passesEvent ? classOfFirst(trace, call) : undefined;
  const ownClass = trace.callee(call).name.replace(/::.*/, "::");
  const below = (frame: number): number[] =>
    [...trace.children(frame)].flatMap((child) => {
      const signature = signatureOf(trace.callee(child));
      if (relays.test(signature)) return below(child);
      if (helpers.test(signature) || /autoload|::loadClass$/i.test(signature)) return [];
      if (passesEvent && signature.startsWith(ownClass)) return below(child);
      if (
        kind !== "filter" && kind !== "action" && trace.callee(child).kind !== "function"
      ) return [];
      if (passesEvent && classOfFirst(trace, child) !== event) return [];
      if (kind !== "middleware") return [child];
      // The last relay calls the destination, which is given no `$next`.
      if (trace.tracedArguments(child).length < 2) return [];
      const next = nextRelay(trace, child, relays);
      return [child, ...next === undefined ? [] : below(next)];
    });
  return below(call);
}

/** A middleware runs the rest of the stack by calling a relay, perhaps from a method of its own. */
function nextRelay(trace: Trace, middleware: number, relays: RegExp): number | undefined {
  for (let call = middleware + 1; call < trace.after(middleware); call++) {
    if (relays.test(signatureOf(trace.callee(call)))) return call;
  }
  return undefined;
}

/** A cheap summary of what a callback did to a filter's value or to the rest, by which like firings are folded. */
export function courseOf(trace: Trace, { dispatcher }: Firing, callback: number): string {
  const isChanged = dispatcher.kind === "filter" &&
    trace.tracedArguments(callback)[0] !== trace.tracedResult(callback);
  const stops = dispatcher.stopsOnFalse && trace.tracedResult(callback) === "FALSE" ||
    trace.result(callback)?.kind === "unset";
  return `${signatureOf(trace.callee(callback))} ${isChanged} ${stops}`;
}

export async function describeCallbacks(
  trace: Trace,
  firing: Firing,
  calls: readonly number[],
): Promise<HookCallback[]> {
  const { kind, passesEvent } = firing.dispatcher;
  const fired = trace.argument(firing.call, 1);
  const isPacked = trace.callee(firing.call).shortName.endsWith("_ref_array") &&
    fired?.kind === "array";
  let value = isPacked ? fired.entries[0]?.value : fired;
  const described: HookCallback[] = [];
  for (const [index, number] of calls.entries()) {
    const call = trace.isProject(number)
      ? await describeWithResult(trace, number)
      : describeCall(trace, number);
    const next = calls[index + 1];
    const given = kind === "filter" ? call.args[0] ?? value : undefined;
    value = call.result;
    const isChanged = given && value && valueChanges("", given, value).length > 0;
    const isKnown = given && value && !isCutValue(given) && !isCutValue(value);
    const returnedFalse = firing.dispatcher.stopsOnFalse && trace.tracedResult(number) === "FALSE";
    described.push({
      call,
      given,
      effect: isChanged ? "changed" : isKnown ? "same" : "unknown",
      writes: trace.isProject(number) && !isChanged
        ? await sharedWrites(trace, number, kind === "middleware" ? next : undefined)
        : [],
      stop: next !== undefined
        ? undefined
        : call.isAborted
        ? call.hasThrown ? "threw" : "did not return"
        : kind === "middleware" && nextRelay(trace, number, firing.dispatcher.relays) === undefined
        ? "did not call the next"
        : returnedFalse
        ? "returned false"
        : passesEvent && stopsPropagation(trace, number)
        ? "stopped propagation"
        : undefined,
      returned: returnedFalse && trace.isProject(number)
        ? await quotedReturn(trace, number)
        : undefined,
    });
  }
  return described;
}

async function quotedReturn(trace: Trace, call: number): Promise<QuotedLine | undefined> {
  const body = await bodyOf(trace, call);
  const exit = body && sureReturn(trace, body);
  return exit && { place: trace.place(body.file.path, exit.line), code: exit.reads[0]?.code ?? "" };
}

function stopsPropagation(trace: Trace, callback: number): boolean {
  for (let call = callback + 1; call < trace.after(callback); call++) {
    const { shortName } = trace.callee(call);
    if (shortName === "stoppropagation") return true;
    // That of another event does not count.
    if (shortName === "dispatch") call = trace.after(call) - 1;
  }
  return false;
}

/** Writes to properties, by the callback itself or by the setters that it calls, and to its references. */
async function sharedWrites(
  trace: Trace,
  callback: number,
  until = trace.after(callback),
): Promise<TracedWrite[]> {
  const references = (await routineOf(trace, callback))?.parameters
    .flatMap(({ name, isReference }) => isReference ? toBytes(name) : []) ?? [];
  const isShared = (write: Assignment): boolean =>
    write.isIndirect || /->|::/.test(write.target) ||
    write.frame === callback && references.includes(pathOfWrite(write).root);
  const found = trace.callsOf(
    (callee) =>
      callee.shortName !== "__construct" &&
      (trace.isProjectCallee(callee) || /^(set|add)/.test(callee.shortName)),
    { from: callback, to: until },
  ).filter((call) => trace.isProject(call) || trace.isFromProject(call)).take(MAX_CALLS_READ)
    .flatMap((call) => trace.body(call).take(MAX_CALLS_READ).filter(isAssignment).filter(isShared))
    .toArray();
  return found.sort((a, b) => a.offset - b.offset).slice(-MAX_WRITES).map((write) =>
    describeWrite(trace, write)
  );
}
