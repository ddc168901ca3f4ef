/** An application's own hook system shows in the calls that got a hook's name, or are named after it. */

import { toBytes } from "../../bytes.ts";
import { callsIn } from "../../php/source/routine-statements.ts";
import type { NamesakeCall } from "../answers/hook.ts";
import { routineOf, spans } from "../flow/body.ts";
import { describeWithResult } from "../flow/returns.ts";
import { describeCall } from "../reader/describe.ts";
import { calledName } from "../reader/magic-calls.ts";
import { autoloadersOf } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { escapeAsTraced } from "../reader/values.ts";
import { regexEscape } from "../track/patterns.ts";

const MAX_CALLS = 30;
const MAX_CALLBACKS = 8;
/** A dispatcher reaches its callbacks within this many calls, and so many of those are examined. */
const MAX_DEPTH = 4;
const MAX_EXAMINED = 200;

/** The outermost such calls near project code, in order. Those that called something back come first to be kept. */
export async function namesakeCalls(trace: Trace, name: string): Promise<NamesakeCall[]> {
  const lower = name.toLowerCase();
  const found = new Set(
    trace.callsOf((callee) =>
      callee.kind === "function" && !callee.shortName.endsWith("__construct") &&
      trace.isProjectCallee(callee) && callee.name.toLowerCase().includes(lower)
    ).take(MAX_EXAMINED),
  );
  const argument = new RegExp(`'${regexEscape(escapeAsTraced(toBytes(name)))}'[\\t\\n]`, "gi");
  for await (const matches of trace.search(argument)) {
    for (const { kind, call } of matches) {
      const isPassed = kind === "entry" && trace.callee(call).kind === "function" &&
        trace.isFromProject(call);
      if (isPassed && found.size < 2 * MAX_EXAMINED) found.add(call);
    }
  }
  const described: NamesakeCall[] = [];
  let skipUntil = 0;
  for (const call of [...found].sort((a, b) => a - b)) {
    if (call < skipUntil) continue;
    const isBearer = trace.callee(call).name.toLowerCase().includes(lower);
    // Middleware lie within one another.
    if (!isBearer) skipUntil = trace.after(call);
    const callbacks = isBearer ? [] : await callbacksIn(trace, call);
    described.push({
      call: describeCall(trace, call),
      callbacks: await Promise.all(callbacks.map((each) => describeWithResult(trace, each))),
    });
  }
  const kept = described.toSorted((a, b) => b.callbacks.length - a.callbacks.length)
    .slice(0, MAX_CALLS);
  return described.filter((each) => kept.includes(each));
}

/** The outermost calls below `firing` whose function a variable named. */
async function callbacksIn(trace: Trace, firing: number): Promise<number[]> {
  const callbacks: number[] = [];
  let left = MAX_EXAMINED;
  const visit = async (parent: number, depth: number): Promise<void> => {
    for (const call of trace.children(parent)) {
      if (left-- <= 0 || callbacks.length === MAX_CALLBACKS) return;
      if (autoloadersOf(trace).has(trace.callee(call))) continue;
      if (await isCalledByVariable(trace, call)) callbacks.push(call);
      else if (depth < MAX_DEPTH) await visit(call, depth + 1);
    }
  };
  await visit(firing, 1);
  return callbacks;
}

async function isCalledByVariable(trace: Trace, call: number): Promise<boolean> {
  const [{ kind, shortName }, parent] = [trace.callee(call), trace.parent(call)];
  if (kind !== "function" || shortName === "__construct") return false;
  if (trace.callee(parent).shortName.startsWith("call_user_func")) return true;
  const names = (await routineOf(trace, parent))?.statements
    .filter((statement) => spans(statement, trace.line(call))).flatMap(callsIn)
    .map(({ name }) => toBytes(name)) ?? [];
  return !names.includes(calledName(trace, call)) &&
    names.some((name) => name === "" || name.startsWith("call_user_func"));
}
