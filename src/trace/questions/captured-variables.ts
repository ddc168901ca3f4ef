/** What the closure in a call's brackets takes from its function, as far as that may change its result. */

import { type Expression, inOrderOfEvaluation } from "../../php/source/expressions.ts";
import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { routinesIn, type RoutineSummary } from "../../php/source/routines.ts";
import type { Value } from "../../php/value.ts";
import { spans } from "../flow/body.ts";
import type { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import { isWithheld } from "../reader/values.ts";

/** A cache's closure also says how long its result is to be kept. */
const LIFETIME = /ttl|expir|lifetime/i;
const LOGS = /^((error_)?log(ger)?|debug|info|notice|warning|error)$/;

/** A variable that a closure takes from its function. */
export interface CapturedVariable {
  readonly name: string;
  readonly value: Value;
  /** The closure hands it on, and does not only read its members. */
  readonly isUsedWhole: boolean;
}

/** Only the parameters, and what is made from them, differ between calls. */
export async function capturesOf(
  trace: Trace,
  operands: Operands,
  given: number,
): Promise<CapturedVariable[]> {
  const { file, routine: { parameters, statements } } = operands.body;
  const offset = operands.expressionOf(given)?.args
    .flatMap((part) => part.kind === "literal" ? part.closureOffset ?? [] : [])[0];
  const source = trace.source(file.path);
  const routines = source && offset !== undefined ? await routinesIn(source) : [];
  const closure = closureAt(routines, operands, offset);
  if (!closure) return [];
  const inner = routines.filter(({ isClosure, line, startOffset }) =>
    isClosure && startOffset >= closure.startOffset && spans(closure, line)
  );
  const parts = inner.flatMap(({ statements }) =>
    statements.filter((each) => !onlyLogs(each)).flatMap(partsRead)
  );
  const own = inner.flatMap(({ parameters }) => parameters.map(({ name }) => name));
  const varying = new Set([...parameters.map(({ name }) => name), "$_GET", "$_POST", "$_REQUEST"]);
  for (const statement of statements.filter(({ line }) => line < operands.statement.line)) {
    const [target] = statement.targets;
    if (target && partsRead(statement).some(({ code }) => varying.has(code))) {
      varying.add(target.code);
    }
  }
  const choosers = choosersBefore(operands);
  const names = [...varying].filter((name) => !choosers.includes(name) && !LIFETIME.test(name));
  return names.flatMap((name) => {
    const uses = parts.filter((part) => part.kind === "variable" && part.name === name);
    const members = parts.filter((part) =>
      (part.kind === "member" ? part.of : part.kind === "call" ? part.receiver : undefined)
        ?.code === name
    );
    const isTaken = closure.copies.length === 0 || closure.copies.includes(name);
    const value = uses[0] && isTaken && !own.includes(name) && operands.valueOf(uses[0])?.value;
    return value && !isWithheld(value)
      ? { name, value, isUsedWhole: uses.length > members.length }
      : [];
  });
}

function onlyLogs({ kind, targets, reads: [read] }: RoutineStatement): boolean {
  return kind === "other" && targets.length === 0 && read?.kind === "call" && LOGS.test(read.name);
}

/** A long file's function is parsed alone, and its offsets are then not the file's. */
function closureAt(
  routines: readonly RoutineSummary[],
  { statement }: Operands,
  offset: number | undefined,
): RoutineSummary | undefined {
  const closures = routines.filter(({ isClosure, line }) => isClosure && spans(statement, line));
  return closures.find(({ startOffset }) => startOffset === offset) ?? closures[0];
}

/** The variables that decide between two values before the statement, as between two keys. */
function choosersBefore({ body, statement }: Operands): string[] {
  const testsOf = (each: RoutineStatement): readonly Expression[] => [
    ...each.targets.length > 0 && each.parent?.kind === "condition" ? each.parent.reads : [],
    ...partsRead(each).flatMap((part) => part.kind === "choice" ? part.tests : []),
  ];
  return body.routine.statements.filter(({ line }) => line <= statement.line).flatMap(testsOf)
    .flatMap(inOrderOfEvaluation).flatMap((part) => part.kind === "variable" ? part.name : []);
}
