/** A result that means one thing to the code that gave it, and "no" or "stop" to the code that got it. */

import { type Expression, partsOf } from "../../php/source/expressions.ts";
import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { bodyOf } from "../flow/body.ts";
import { operandsAt } from "../flow/operands.ts";
import { possibleReturns } from "../flow/returns.ts";
import { describeCall } from "../reader/describe.ts";
import { projectCallsBelow } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { codeAt } from "../track/literals.ts";
import { firingThatCalled, namesOfFiring } from "./hook-names.ts";
import { quotedCall } from "./quoted-statements.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

const MAX_EXAMINED = 5000;
const MAX_SITES = 30;
const GIVES_POSITION = /^((mb_)?strr?i?pos|array_search)$/;
const LOGICAL = /^(!|&&|\|\||and|or|bool|empty)$/;

/** The first place in a text or a list is 0, which a test takes for "not found". */
export async function zeroPositions(trace: Trace): Promise<SilentFailure[]> {
  const calls = trace.callsOf(({ kind, name }) => kind === "builtin" && GIVES_POSITION.test(name))
    .filter((call) => trace.isFromProject(call)).take(MAX_EXAMINED)
    .filter((call) => trace.tracedResult(call) === "0").map((call) => ({ call }));
  const found: SilentFailure[] = [];
  const sites = firstOfEach(calls, ({ call }) => siteKey(trace, call)).slice(0, MAX_SITES);
  for (const { call, count } of sites) {
    const operands = await operandsAt(trace, call);
    const position = operands?.expressionOf(call);
    if (!operands || !position) continue;
    const { statement, body: { routine, file } } = operands;
    const variable = statement.reads[0] === position ? statement.targets[0]?.code : undefined;
    const test = routine.statements.slice(routine.statements.indexOf(statement)).find((each) =>
      testedParts(each).some((part) => part === position || part.code === variable)
    );
    if (!test) continue;
    const place = trace.place(file.path, test.line);
    found.push({
      call: describeCall(trace, call),
      count,
      isGrave: true,
      fault: { kind: "zeroPosition" },
      lines: [{ place, code: codeAt(trace, place) }],
    });
  }
  return found;
}

/** A stored "0" is falsy, so `?:` takes its fallback as for a value that is missing. */
export async function replacedZeros(trace: Trace): Promise<SilentFailure[]> {
  const calls = trace.callsOf((callee) => callee.kind !== "include")
    .filter((call) => trace.isFromProject(call)).take(4 * MAX_EXAMINED)
    .filter((call) =>
      trace.tracedResult(call) === "'0'" && codeAt(trace, trace.site(call)).includes("?:")
    )
    .map((call) => ({ call }));
  const found: SilentFailure[] = [];
  for (
    const { call, count } of firstOfEach(
      calls,
      ({ call }) => `${siteKey(trace, call)} ${trace.callee(call).name}`,
    ).slice(0, MAX_SITES)
  ) {
    const operands = await operandsAt(trace, call);
    const zero = operands?.expressionOf(call);
    const choice = operands &&
      partsRead(operands.statement).find((part) =>
        part.kind === "choice" && part.isShortTernary && part.options[0] === zero
      );
    const fallback = choice?.kind === "choice" ? choice.options[1]?.code : undefined;
    if (fallback === undefined || /^('0'|0|false)$/.test(fallback)) continue;
    const fault = { kind: "replacedZero", fallback } as const;
    const lines = [await quotedCall(trace, call)];
    found.push({ call: describeCall(trace, call), count, isGrave: true, fault, lines });
  }
  return found;
}

/** The parts that a statement takes for true or false. */
function testedParts(statement: RoutineStatement): Expression[] {
  return [
    ...statement.construct === "if" || statement.construct === "while" ? statement.reads : [],
    ...partsRead(statement).flatMap((part) =>
      part.kind === "operation" && LOGICAL.test(part.operator)
        ? partsOf(part)
        : part.kind === "choice" && !part.arms
        ? part.tests
        : []
    ),
  ];
}

/** A filter's callback without a `return` gives null, which takes the value's place. */
export async function emptiedFilters(trace: Trace): Promise<SilentFailure[]> {
  const filters = trace.frameworks.dispatchers.filter(({ kind }) => kind === "filter");
  const calls = trace.callsOf((callee) =>
    callee.kind === "function" && trace.isProjectCallee(callee)
  ).filter((call) => !trace.isFromProject(call)).take(MAX_EXAMINED)
    .filter((call) => trace.tracedResult(call) === "NULL").flatMap((call) => {
      const firing = firingThatCalled(trace, call, filters);
      const given = firing && trace.tracedArguments(firing.call)[1];
      const hook = firing && namesOfFiring(trace, firing.call, firing.dispatcher)[0];
      return hook && !/^(NULL|FALSE|''|\[\]|)$/.test(given ?? "") ? [{ call, hook }] : [];
    });
  const found: SilentFailure[] = [];
  for (const { call, hook, count } of firstOfEach(calls, ({ call }) => trace.callee(call))) {
    const body = await bodyOf(trace, call);
    if (!body || possibleReturns(trace, body).some(({ reads }) => reads.length > 0)) continue;
    const place = trace.place(body.file.path, body.routine.line);
    const fault = { kind: "emptiedFilter", hook, place } as const;
    found.push({ call: describeCall(trace, call), count, isGrave: true, fault });
  }
  return found;
}

/** A loop method ends at a callback's `false`, which an arrow function gives without meaning to. */
export async function stoppedLoops(trace: Trace): Promise<SilentFailure[]> {
  const loops = trace.callsOf(({ name }) => trace.frameworks.stoppableLoops.includes(name))
    .filter((call) => trace.isFromProject(call)).take(MAX_EXAMINED)
    .map((call) => ({ call, callbacks: [...projectCallsBelow(trace, call)] }))
    .filter(({ callbacks }) => trace.tracedResult(callbacks.at(-1) ?? 0) === "FALSE");
  const found: SilentFailure[] = [];
  for (const { call, callbacks, count } of firstOfEach(loops, ({ call }) => siteKey(trace, call))) {
    const body = await bodyOf(trace, callbacks.at(-1) ?? 0);
    const [exit] = body ? possibleReturns(trace, body) : [];
    if (!body || !exit || exit.reads[0]?.kind === "literal") continue;
    const place = trace.place(body.file.path, exit.line);
    found.push({
      call: describeCall(trace, call),
      count,
      isGrave: true,
      fault: { kind: "stoppedLoop", turn: callbacks.length },
      lines: [{ place, code: codeAt(trace, place) }],
    });
  }
  return found;
}
