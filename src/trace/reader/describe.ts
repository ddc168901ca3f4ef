/** Calls and assignments as plain data. */

import { toText } from "../../bytes.ts";
import { MASK } from "../../host/masks.ts";
import { textOf, type Value } from "../../php/value.ts";
import { compiledPlace, type Place } from "../../project/place.ts";
import type { TracedCall, TracedPlace, TracedWrite } from "../answers/calls.ts";
import { type Callee, signatureOf, takesSecretAt } from "./call-index.ts";
import { isMagic } from "./magic-calls.ts";
import { autoloadersOf } from "./own-calls.ts";
import { LEFT_OUT } from "./rows.ts";
import type { Assignment, Trace } from "./trace.ts";
import { isWithheld, parseTracedValue } from "./values.ts";

/** Below this many calls, a call from project code is taken to be about all that happens in it. */
const SMALL_CALL = 2000;
const FEW_CALLS = 4;
const RUNS_WHILE_UNWINDING = /^(__destruct|stream_(flush|close))$/;

const knownCallers = new WeakMap<Trace, Map<number, boolean>>();

/**
 * The nearest call at or above `call` that a project line made, or 0. A line that only hands the
 * request on, such as the front controller's or a middleware's `$next($request)`, explains nothing.
 */
export function leadingCall(trace: Trace, call: number): number {
  for (const frame of trace.stack(call)) {
    if (!trace.isFromProject(frame)) continue;
    const { kind, name } = trace.callee(frame);
    if (name.endsWith("{closure}") && relaysMiddleware(trace, frame)) return 0;
    const size = trace.after(frame) - frame;
    const isBroad = kind === "include" || name.endsWith("{closure}") ||
      trace.callee(trace.parent(frame)).kind === "script" ||
      size > trace.count / 3 && callsProject(trace, frame);
    return isBroad && size > SMALL_CALL ? 0 : frame;
  }
  return 0;
}

/** A first query loads much of its library, and is still about one thing. So is a project function that does little else. */
function callsProject(trace: Trace, call: number): boolean {
  const known = knownCallers.get(trace) ?? new Map<number, boolean>();
  knownCallers.set(trace, known);
  const verdict = known.get(call) ?? !trace.callsOf(
    (callee) =>
      callee.kind === "function" && trace.isProjectCallee(callee) &&
      !autoloadersOf(trace).has(callee),
    { from: call, to: trace.after(call) },
  ).drop(trace.isProject(call) ? FEW_CALLS : 0).next().done;
  known.set(call, verdict);
  return verdict;
}

function relaysMiddleware(trace: Trace, call: number): boolean {
  const signature = signatureOf(trace.callee(call));
  return trace.frameworks.dispatchers.some(({ kind, relays }) =>
    kind === "middleware" && relays.test(signature)
  );
}

/** A place in the body of `frame`. */
export function describePlace(trace: Trace, place: Place, frame: number): TracedPlace {
  const lead = place.isProject ? 0 : leadingCall(trace, frame);
  return lead ? { place, lead: trace.site(lead) } : { place };
}

/** A Twig template is a class, whose blocks are methods. */
function fileNameOf(trace: Trace, call: number, home: Place): string {
  const template = trace.templateOf(compiledPlace(home).path);
  const block = /::(block|macro)_(.*)/.exec(trace.callee(call).name)?.slice(1) ?? [];
  return template ? [trace.place(template, 0).shown, ...block].join(" ") : home.shown;
}

/** A Twig macro is a method, and in newer versions a closure that stands on the line of its declaration. */
export function macroName(trace: Trace, { name, definition }: Callee): string | undefined {
  if (!definition || trace.templateOf(definition.file) === undefined) return undefined;
  const head = name === "{closure}" ? trace.source(definition.file)?.line(definition.line) : name;
  return /(?:::macro_|TwigMacro\(")(\w+)/.exec(head ?? "")?.[1];
}

export function shownArguments(trace: Trace, call: number): Value[] {
  return trace.tracedArguments(call).map((traced, position) => {
    if (traced === LEFT_OUT) return { kind: "scalar", text: "(default)" };
    const value = parseTracedValue(traced);
    const isSecret = takesSecretAt(trace.callee(call), position) || isWithheld(value);
    return isSecret ? { kind: "scalar", text: MASK } : value;
  });
}

/** Some caller went on after the aborted `call`: it made another call, or returned a value. */
function wasCaught(trace: Trace, call: number): boolean {
  for (const frame of trace.stack(call)) {
    const caller = trace.parent(frame);
    if (caller === 0) break;
    for (let next = trace.after(frame); next < trace.after(caller); next = trace.after(next)) {
      if (!RUNS_WHILE_UNWINDING.test(trace.callee(next).shortName)) return true;
    }
    // A built-in such as `array_map` has a result even when `exit` unwinds it.
    const result = trace.callee(caller).kind === "function" ? trace.result(caller) : undefined;
    if (result && result.kind !== "unset") return true;
  }
  return false;
}

/** A library's `__callStatic("get", ["key"])` reads `get("key")`, as its caller wrote it. */
function asWritten(trace: Trace, call: number): Pick<TracedCall, "name" | "args"> {
  const [{ name }, args] = [trace.callee(call), shownArguments(trace, call)];
  const [method, given] = [textOf(args[0]), args[1]];
  const isPlain = method === undefined || given?.kind !== "array" ||
    given.entries.length < given.size;
  return isPlain || !isMagic(trace, call) || trace.isProject(call) ? { name, args } : {
    name: name.replace(/\w+$/, () => toText(method)),
    args: given.entries.map(({ value }) => value),
  };
}

export function describeCall(trace: Trace, call: number): TracedCall {
  const { kind } = trace.callee(call);
  const { name, args } = asWritten(trace, call);
  const home = trace.home(call);
  const isTemplate = home?.compiled !== undefined && name !== "{closure}";
  const isFile = kind === "include" || kind === "script" || isTemplate;
  const macro = macroName(trace, trace.callee(call));
  const traced = trace.result(call);
  // Xdebug gives a built-in constructor the result null.
  const result = name.endsWith("::__construct") && traced?.kind !== "unset" ? undefined : traced;
  return {
    number: call,
    name: isFile && home ? fileNameOf(trace, call, home) : macro ? `macro ${macro}` : name,
    isFile,
    ...describePlace(trace, trace.site(call), trace.parent(call)),
    home,
    args,
    isSuspended: trace.isSuspended(call),
    isResumed: trace.isResumed(call),
    ...result?.kind === "unset"
      ? { isAborted: true, hasThrown: trace.hasSurelyThrown(call) || wasCaught(trace, call) }
      : { result },
  };
}

export function describeWrite(trace: Trace, assignment: Assignment): TracedWrite {
  const { file, line, frame, target, operator, traced } = assignment;
  // A setter only stores what its caller chose, and so does a method such as `enable()`.
  const given = trace.isFromProject(frame) && target.startsWith("$this->") &&
    trace.tracedArguments(frame);
  const isSetter = given &&
    (given.includes(traced) || given.length === 0 && trace.after(frame) === frame + 1);
  return {
    ...describePlace(trace, trace.place(file, line), frame),
    ...isSetter ? { lead: trace.site(frame) } : {},
    call: frame,
    target,
    operator,
    value: traced === "" ? undefined : parseTracedValue(traced),
  };
}
