/** Calls from project code that ran without an error, and cannot have done what their author meant. */

import { isInLoop } from "../../php/source/routine-statements.ts";
import { entriesIn, textOf } from "../../php/value.ts";
import type { SilentFailure, SilentFault } from "../answers/failures.ts";
import { routineOf } from "../flow/body.ts";
import type { Callee } from "../reader/call-index.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { listIn } from "../reader/values.ts";
import { HAS_NO_EFFECT, isUnusedResult } from "./unused-results.ts";
import { siteKey } from "./repeats.ts";

const MAX_EXAMINED = 300;
const PARSES_DATE = /^DateTime(Immutable)?::createFromFormat$/;
const CALLS_TO_RESET = 10;
const SORTS_BY_CALLBACK = /^u[ak]?sort$/;

export async function misusedCalls(trace: Trace): Promise<SilentFailure[]> {
  const mayBeMisused = (callee: Callee): boolean =>
    callee.kind === "builtin"
      ? HAS_NO_EFFECT.test(callee.name) || SORTS_BY_CALLBACK.test(callee.name) ||
        callee.name === "iterator_to_array" || makesKeys(trace, callee.name) ||
        PARSES_DATE.test(callee.name)
      : callee.kind === "function" && !callee.shortName.startsWith("__") &&
        (trace.isProjectCallee(callee) ||
          makesKeys(trace, callee.name) || trace.frameworks.copiers.some((names) =>
            names.test(callee.name)
          ));
  const bySite = new Map<string, SilentFailure>();
  const examined = new Set<string>();
  for (const call of trace.callsOf(mayBeMisused)) {
    const { kind, name } = trace.callee(call);
    const goesByValues = SORTS_BY_CALLBACK.test(name) || makesKeys(trace, name);
    const isUsed = kind !== "builtin" && trace.tracedResult(call) !== undefined;
    if (!trace.isFromProject(call) || isUsed && !goesByValues) continue;
    const site = `${name} ${siteKey(trace, call)}`;
    if (bySite.has(site) || examined.has(site) && !goesByValues) continue;
    if (examined.add(site).size > MAX_EXAMINED) break;
    await trace.giveWay();
    const fault = await faultOf(trace, call);
    if (fault) {
      bySite.set(site, {
        call: describeCall(trace, call),
        count: 1,
        isGrave: fault.kind === "timeOfDay",
        fault,
      });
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
  if (PARSES_DATE.test(name)) {
    return keepsTimeOfDay(trace, call) ? { kind: "timeOfDay" } : undefined;
  }
  if (makesKeys(trace, name)) return repeatedKeysIn(trace, call);
  if (name === "iterator_to_array") {
    return await restartsKeys(trace, call) ? { kind: "restartedKeys" } : undefined;
  }
  return await isUnusedResult(trace, call) ? { kind: "unusedResult" } : undefined;
}

function makesKeys(trace: Trace, name: string): boolean {
  return name === "array_combine" || trace.frameworks.keyMakers.includes(name);
}

/** A format without a time and without `!` or `|` takes the time from the clock. */
function keepsTimeOfDay(trace: Trace, call: number): boolean {
  const format = textOf(trace.argument(call, 0)) ?? "!";
  const isReset = trace.callsOf(
    ({ name }) => /^DateTime(Immutable)?::setTime$/.test(name),
    { from: call + 1, to: call + CALLS_TO_RESET },
  ).some((next) => trace.parent(next) === trace.parent(call));
  // A function that only checks or respells the day does not hand the date on.
  const isHandedOn = /^class DateTime/.test(trace.tracedResult(trace.parent(call)) ?? "") ||
    trace.callsOf((callee) => trace.isProjectCallee(callee), {
      from: call + 1,
      to: call + CALLS_TO_RESET,
    })
      .some((next) => trace.tracedArguments(next).includes(trace.tracedResult(call) ?? ""));
  return /^[YymndjMF ,./-]+$/.test(format) && isHandedOn && !isReset;
}

/** Each later item took the place of an earlier one with its key. */
function repeatedKeysIn(trace: Trace, call: number): SilentFault | undefined {
  const [made, list] = [listIn(trace.result(call)), trace.argument(call, 0)];
  const [keys, values] = trace.tracedArguments(call);
  // A list that is keyed by itself loses only its repeats.
  if (keys !== undefined && keys === values) return undefined;
  // A method's own object is in no row, but it asks a closure for the key of each item.
  const given = trace.callee(call).kind === "builtin"
    ? list?.kind === "array" ? list.size : 0
    : trace.children(call).filter((child) => trace.callee(child).shortName === "{closure}")
      .toArray().length;
  return made && !made.isSizeUnknown && made.size > 0 && made.size < given
    ? { kind: "repeatedKeys", given, kept: made.size }
    : undefined;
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
