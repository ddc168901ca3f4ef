import { nearest } from "../../suggest.ts";
import type { CallsAnswer, ListedCall } from "../answers/lists.ts";
import { routineOf } from "../flow/body.ts";
import { describeWithResult, UNTRACED } from "../flow/returns.ts";
import { type Callee, signatureOf } from "../reader/call-index.ts";
import { describeCall, leadingCall, macroName } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { Needle } from "../track/needle.ts";
import { hookThatCalled } from "./hook-names.ts";

/** Of the calls from project code, those that it led to, and the rest, so many each are kept. */
const MAX_KEPT = 1000;
const MAX_INFERRED = 50;

/** `name` is `wanted`, with or without its namespace or class. Both are in lower case. */
function isNamed(name: string, wanted: string): boolean {
  return name === wanted || name.endsWith(`\\${wanted}`) ||
    name.endsWith(`::${wanted.replace(/^::/, "")}`);
}

/** `Order::save` may be declared in a parent, and a trace names a method after that class. */
function ancestorsOf(trace: Trace, className: string): string[] {
  const parents = new Map(trace.files.flatMap(({ parents }) => [...parents]));
  const ancestors: string[] = [];
  let name = [...parents.keys()].find((each) => isNamed(each.toLowerCase(), className));
  while (name && (name = parents.get(name))) ancestors.push(name);
  return ancestors;
}

function calleesNamed(trace: Trace, wanted: string): { callees: Callee[]; inheritedFrom?: string } {
  const matching = (isMeant: (name: string) => boolean): Callee[] =>
    trace.callees.filter(({ name }) => name !== "" && isMeant(name.toLowerCase()));
  const [className = "", method] = wanted.split("::");
  for (
    const isMeant of [
      // A function comes before the methods of its name.
      (name: string) => name === wanted,
      (name: string) => isNamed(name, wanted),
      (name: string) =>
        !method && name.includes("::") && isNamed(name.replace(/::.*/, ""), className),
    ]
  ) {
    const callees = matching(isMeant);
    if (callees.length > 0) return { callees };
  }
  const macros = trace.callees.filter((callee) =>
    macroName(trace, callee)?.toLowerCase() === wanted.replace(/^macro /, "")
  );
  if (macros.length > 0) return { callees: macros };
  for (const ancestor of method ? ancestorsOf(trace, className) : []) {
    const callees = matching((name) => name === `${ancestor.toLowerCase()}::${method}`);
    if (callees.length > 0) return { callees, inheritedFrom: ancestor };
  }
  return { callees: [] };
}

/** `given` is a name, which may be followed by a text in parentheses that an argument must hold. */
export async function calls(trace: Trace, given: string): Promise<CallsAnswer> {
  const [, name = "", text = ""] = /^([^(]*)(?:\(\s*['"]?(.*?)['"]?\s*\)?)?$/s.exec(given.trim()) ??
    [];
  const wanted = name.trim().toLowerCase().replace(/^\$\w+(?=->)/, "").replace(/->|@/, "::")
    .replace(/\\+/g, "\\").replace(/^\\/, "").replace(/^new (.*)/, "$1::__construct");
  const needle = text.trim() ? await Needle.spelled(text) : undefined;
  const { callees, inheritedFrom } = calleesNamed(trace, wanted);
  const kept: number[] = [];
  const left = [MAX_KEPT, MAX_KEPT, MAX_KEPT];
  let [count, filtered, last] = [0, 0, 0];
  for (const call of trace.callsOf((callee) => callees.includes(callee))) {
    if ((count + filtered) % 500 === 0) await trace.giveWay();
    if (needle && !trace.tracedArguments(call).some((traced) => needle.findTraced(traced))) {
      filtered++;
      continue;
    }
    [count, last] = [count + 1, call];
    const area = trace.isFromProject(call) ? 0 : leadingCall(trace, call) ? 1 : 2;
    if ((left[area] = (left[area] ?? 0) - 1) >= 0) kept.push(call);
  }
  if (last && kept.at(-1) !== last) kept.push(last);
  const described: ListedCall[] = [];
  for (const [index, call] of kept.entries()) {
    await trace.giveWay();
    described.push({
      ...index < MAX_INFERRED ? await describeWithResult(trace, call) : describeCall(trace, call),
      hook: trace.isFromProject(call) ? undefined : callingHook(trace, call),
    });
  }
  const [, definition] = callees.length > 0 ? [] : trace.files
    .flatMap(({ definitions }) => [...definitions])
    .find(([defined]) => isNamed(defined.toLowerCase(), wanted)) ?? [];
  return {
    kind: "calls",
    name: given.trim(),
    count,
    calls: described,
    inheritedFrom,
    filtered,
    definedAt: definition && trace.place(definition.file, definition.line),
    mayBeUntraced: UNTRACED.test(wanted) && callees.every(({ kind }) => kind === "builtin") &&
      wanted !== "__construct",
    isGenerator: last > 0 && trace.isProject(last) &&
      (await routineOf(trace, last))?.isGenerator === true,
    similar: callees.length > 0 || definition ? [] : similarNames(trace, wanted),
  };
}

/** A dispatcher also makes calls for its own ends, which are no callbacks. */
function callingHook(trace: Trace, call: number): string | undefined {
  const signature = signatureOf(trace.callee(call));
  return hookThatCalled(
    trace,
    call,
    trace.frameworks.dispatchers.filter(({ helpers, relays }) =>
      !helpers.test(signature) && !relays.test(signature)
    ),
  );
}

function similarNames(trace: Trace, wanted: string): string[] {
  const method = wanted.replace(/.*[:\\]/, "");
  const own = trace.callees.filter((callee) => trace.isProjectCallee(callee));
  const meant = nearest(method, trace.callees.map(({ shortName }) => shortName));
  const similar = [
    ...own.filter(({ name }) => name.toLowerCase().includes(method)),
    ...trace.callees.filter(({ shortName }) => shortName === meant),
  ];
  return [...new Set(similar.map(({ name }) => name))].slice(0, 4);
}
