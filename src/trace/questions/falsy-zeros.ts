/** A zero that is a real answer, and that a test takes for none. */

import { type Expression, partsOf } from "../../php/source/expressions.ts";
import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { operandsAt } from "../flow/operands.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { codeAt, quotedLine } from "../track/literals.ts";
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
    const isPosition = (part: Expression): boolean => part === position || part.code === variable;
    const isExact = (each: RoutineStatement): boolean =>
      comparedWithFalse(each, /^[=!]==$/).some(isPosition);
    const test = routine.statements.slice(routine.statements.indexOf(statement))
      .find((each) => isExact(each) || testedParts(each).some(isPosition));
    // Code that has ruled `false` out knows what a 0 is.
    if (!test || isExact(test)) continue;
    const place = trace.place(file.path, test.line);
    found.push({
      call: describeCall(trace, call),
      count,
      isGrave: true,
      fault: { kind: "zeroPosition" },
      lines: [quotedLine(trace, place)],
    });
  }
  return found;
}

/** A stored "0" is falsy, so `?:` takes its fallback as for a value that is missing. */
export async function replacedZeros(trace: Trace): Promise<SilentFailure[]> {
  const calls = trace.callsOf((callee) => callee.kind !== "include" && callee.name !== "ini_get")
    .filter((call) => trace.isFromProject(call)).take(4 * MAX_EXAMINED)
    .filter((call) =>
      trace.tracedResult(call) === "'0'" && codeAt(trace, trace.site(call)).includes("?:")
    )
    .map((call) => ({ call }));
  const found: SilentFailure[] = [];
  const sites = firstOfEach(
    calls,
    ({ call }) => `${siteKey(trace, call)} ${trace.callee(call).name}`,
  );
  for (const { call, count } of sites.slice(0, MAX_SITES)) {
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

function comparedWithFalse(statement: RoutineStatement, operator: RegExp): Expression[] {
  return partsRead(statement).flatMap((part) =>
    part.kind === "operation" && operator.test(part.operator) &&
      part.operands.some(({ code }) => code.toLowerCase() === "false")
      ? part.operands
      : []
  );
}

/** The parts that a statement takes for true or false. */
function testedParts(statement: RoutineStatement): Expression[] {
  return [
    ...comparedWithFalse(statement, /^[=!]=$/),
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
