/** Which calls count as the project's own. */

import { entriesIn, textOf } from "../../php/value.ts";
import type { Callee } from "./call-index.ts";
import type { Trace } from "./trace.ts";

const MAX_EXAMINED = 50;
const MANY_CALLERS = 3;

const knownHelpers = new WeakMap<Trace, Map<Callee, boolean>>();
const knownAutoloaders = new WeakMap<Trace, ReadonlySet<Callee>>();

/** An autoloader runs whenever PHP meets a new class, which says nothing of the application. */
export function autoloadersOf(trace: Trace): ReadonlySet<Callee> {
  const autoloaders = knownAutoloaders.get(trace) ?? findAutoloaders(trace);
  knownAutoloaders.set(trace, autoloaders);
  return autoloaders;
}

function findAutoloaders(trace: Trace): Set<Callee> {
  const registrations = [...trace.callsNamed("spl_autoload_register")];
  const sites = registrations.map((call) => trace.site(call));
  const names = registrations.map((call) => {
    const callback = trace.argument(call, 0);
    return textOf(callback) ?? entriesIn(callback)
      .map(({ value }) => value.kind === "object" ? value.className : textOf(value)).join("::");
  });
  const isRegistered = ({ name, definition }: Callee): boolean =>
    name.endsWith("{closure}") &&
    sites.some(({ path, line }) =>
      path === definition?.file && definition.line - 1 <= line && line <= definition.endLine
    );
  return new Set(
    trace.callees.filter((callee) =>
      callee.kind === "function" &&
      (/autoload|::loadClass$/i.test(callee.name) || isRegistered(callee) ||
        names.includes(callee.name))
    ),
  );
}

/** A model's list of casts, an accessor's method that only hands its closures over, or a cast that a read runs by the way. */
export function isModelUpkeep(trace: Trace, call: number): boolean {
  return !trace.isFromProject(call) &&
    trace.frameworks.attributeDeclarers.some(({ method, resultClass, merger, reader }) =>
      trace.callee(call).shortName === method ||
      trace.tracedResult(call)?.startsWith(`class ${resultClass} `) ||
      merger.test(trace.callee(trace.parent(call)).name) &&
        trace.stack(call).take(5).some((frame) => reader.test(trace.callee(frame).name))
    );
}

/** The outermost calls of project functions and files below `call`. */
export function* projectCallsBelow(trace: Trace, call: number): Generator<number> {
  const autoloaders = autoloadersOf(trace);
  for (let below = call + 1; below < trace.after(call);) {
    const isSkipped = autoloaders.has(trace.callee(below));
    const isOwn = !isSkipped && trace.isProject(below);
    if (isOwn) yield below;
    below = isOwn || isSkipped ? trace.after(below) : below + 1;
  }
}

/** A fault in a function that many others call in one run would show in far more than one symptom. */
export function isCommonHelper(trace: Trace, call: number): boolean {
  const callee = trace.callee(call);
  const known = knownHelpers.get(trace) ?? new Map<Callee, boolean>();
  knownHelpers.set(trace, known);
  const callersOf = (called: Callee, depth: number): Set<Callee> => {
    const callers = new Set(
      trace.callsOf((each) => each === called).take(MAX_EXAMINED)
        .filter((each) => trace.isFromProject(each)).map((each) =>
          trace.callee(trace.parent(each))
        ),
    );
    const [only] = callers;
    // A short function may be all that calls it, for the convenience of the others.
    const { line = 0, endLine = Infinity } = only?.definition ?? {};
    return only && callers.size === 1 && depth > 0 && endLine - line <= 3
      ? callersOf(only, 0)
      : callers;
  };
  const verdict = known.get(callee) ?? callersOf(callee, 1).size >= MANY_CALLERS;
  known.set(callee, verdict);
  return verdict;
}
