/** Calls from project code that ran without an error, and cannot have done what their author meant. */

import { entriesIn } from "../../php/value.ts";
import type { SilentFailure, SilentFault } from "../answers/story.ts";
import { routineOf } from "../flow/body.ts";
import { isInLoop } from "../flow/returns.ts";
import type { Callee } from "../reader/call-index.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { HAS_NO_EFFECT, isUnusedResult } from "./unused-results.ts";

const MAX_EXAMINED = 300;
const SORTS_BY_CALLBACK = /^u[ak]?sort$/;

export async function misusedCalls(trace: Trace): Promise<SilentFailure[]> {
  const mayBeMisused = (callee: Callee): boolean =>
    callee.kind === "builtin"
      ? HAS_NO_EFFECT.test(callee.name) || SORTS_BY_CALLBACK.test(callee.name) ||
        callee.name === "iterator_to_array"
      : callee.kind === "function" && !callee.shortName.startsWith("__") &&
        trace.isProjectCallee(callee);
  const bySite = new Map<string, SilentFailure>();
  const examined = new Set<string>();
  for (const call of trace.callsOf(mayBeMisused)) {
    const { kind, name } = trace.callee(call);
    if (!trace.isFromProject(call) || kind !== "builtin" && trace.tracedResult(call)) continue;
    const site = `${name} ${trace.line(call)} ${trace.site(call).path}`;
    // A sort's fault depends on its values, and the others on the source alone.
    if (bySite.has(site) || examined.has(site) && !SORTS_BY_CALLBACK.test(name)) continue;
    if (examined.add(site).size > MAX_EXAMINED) break;
    await trace.giveWay();
    const fault = await faultOf(trace, call);
    if (fault) {
      bySite.set(site, { call: describeCall(trace, call), count: 1, isGrave: false, fault });
    }
  }
  return [...bySite.values()];
}

async function faultOf(trace: Trace, call: number): Promise<SilentFault | undefined> {
  const { name } = trace.callee(call);
  if (SORTS_BY_CALLBACK.test(name)) {
    const order = trace.children(call).map((child) => trace.tracedResult(child) ?? "")
      .find((result) => /^-?0\.\d/.test(result));
    return order === undefined ? undefined : { kind: "cutOrder", order };
  }
  if (name === "iterator_to_array") {
    return await restartsKeys(trace, call) ? { kind: "restartedKeys" } : undefined;
  }
  return await isUnusedResult(trace, call) ? { kind: "unusedResult" } : undefined;
}

async function restartsKeys(trace: Trace, call: number): Promise<boolean> {
  const [first] = trace.children(call);
  const isList = entriesIn(trace.result(call))[0]?.name === "0";
  if (!first || !isList || trace.tracedArguments(call)[1] === "FALSE") return false;
  const statements = trace.isProject(first) ? (await routineOf(trace, first))?.statements : [];
  const delegations =
    statements?.filter(({ reads: [read] }) =>
      read?.kind === "operation" && read.operator === "yieldfrom"
    ) ?? [];
  return delegations.some((one) =>
    isInLoop(one) ||
    delegations.some((other) =>
      other !== one && other.parent === one.parent && other.isInElse === one.isInElse
    )
  );
}
