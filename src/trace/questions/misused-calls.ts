/** Calls from project code that ran without an error, and cannot have done what their author meant. */

import { callsIn, type RoutineStatement } from "../../php/source/routines.ts";
import { entriesIn } from "../../php/value.ts";
import type { SilentFailure, SilentFault } from "../answers/story.ts";
import { routineOf, statementOf } from "../flow/body.ts";
import { isInLoop } from "../flow/returns.ts";
import type { Callee } from "../reader/call-index.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_EXAMINED = 300;
const SORTS_BY_CALLBACK = /^u[ak]?sort$/;
/** These built-ins only give a result. */
const HAS_NO_EFFECT = new RegExp(
  `^(${
    [
      "[lr]?trim|str_(replace|pad)|strto(lower|upper)|uc(first|words)|substr|sprintf|strip_tags|html(specialchars|entities)",
      "array_(merge|unique|values|reverse|slice|replace|diff)|round|floor|ceil|abs|number_format",
      "DateTimeImmutable::(modify|add|sub|set\\w+)",
    ].join("|")
  })$`,
);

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
    const known = bySite.get(site);
    if (known || examined.has(site) && !SORTS_BY_CALLBACK.test(name)) continue;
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
  return await hasNoEffect(trace, call) && await isStatement(trace, call)
    ? { kind: "unusedResult" }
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

/** It only works out a value: it writes to its own variables, and calls only what does the same. */
async function hasNoEffect(trace: Trace, call: number): Promise<boolean> {
  const callee = trace.callee(call);
  if (callee.kind === "builtin") return HAS_NO_EFFECT.test(callee.name);
  const isHarmless = (child: number): boolean => {
    const other = trace.callee(child);
    const [className] = callee.name.split("::");
    return other === callee || other.name === `${className}::__construct` ||
      HAS_NO_EFFECT.test(other.name);
  };
  const routine = trace.children(call).every(isHarmless) && await routineOf(trace, call);
  if (!routine || routine.isGenerator || routine.declarationLines.length > 0) return false;
  if (routine.captures.length > 0 || routine.parameters.some(({ isReference }) => isReference)) {
    return false;
  }
  const onlyComputes = ({ kind, targets, reads: [read] }: RoutineStatement): boolean =>
    kind === "other"
      ? targets.length > 0
        ? targets.every((target) => target.kind === "variable" && !target.name.includes("::"))
        : read?.kind === "call" && read.name === callee.shortName
      : kind === "return" || kind === "condition" || kind === "foreach";
  return !routine.writesMembers && routine.statements.every(onlyComputes) &&
    routine.statements.every((one) =>
      callsIn(one).every(({ name }) =>
        name === callee.shortName || name === "__construct" || HAS_NO_EFFECT.test(name)
      )
    ) &&
    routine.statements.some(({ kind, reads: [read] }) =>
      kind === "return" && read && read.kind !== "literal" && read.code !== "$this"
    );
}

/** The call is all of its statement, so nothing takes its result. */
async function isStatement(trace: Trace, call: number): Promise<boolean> {
  const caller = await routineOf(trace, trace.parent(call));
  const { kind, targets, reads: [read] = [], code } = caller && statementOf(trace, caller, call) ||
    {};
  return kind === "other" && targets?.length === 0 && read?.kind === "call" &&
    read.name === trace.callee(call).shortName && code?.startsWith(read.code) === true;
}
