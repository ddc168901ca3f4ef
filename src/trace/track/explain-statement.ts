/** Explains a value by the project's source: which operands of a statement it was made from. */

import { outputArguments } from "../../php/source/by-reference.ts";
import {
  type CallExpression,
  type Expression,
  rootVariable,
} from "../../php/source/expressions.ts";
import {
  callsIn,
  isInLoop,
  partsRead,
  type RoutineStatement,
} from "../../php/source/routine-statements.ts";
import type { Value } from "../../php/value.ts";
import type { Pitfall, StatementValues } from "../answers/track.ts";
import { rewoundTo, spans } from "../flow/body.ts";
import { Operands } from "../flow/operands.ts";
import type { Explanation, Lead, Sought } from "./leads.ts";
import type { Searches } from "./searches.ts";
import { lineToShow } from "./literals.ts";
import { pitfallOf } from "./pitfalls.ts";
import { shallowCloneAbove } from "./shallow-clone.ts";
import { skippedTurnsOf } from "./skipped-turns.ts";
import { givenUnderTarget, isEngineStatement, isEngineTest } from "./template-engine.ts";
import { StatementReading } from "./statement-reading.ts";

const ORDERS = /^[<>]=?$/;

/** `parts` are the expressions of the statement that gave the value. */
export async function explainStatement(
  searches: Searches,
  operands: Operands,
  parts: readonly Expression[],
  sought: Sought & {
    readonly rightSides?: readonly Value[];
    readonly callAsOperator?: number;
    readonly isUpdate?: boolean;
    readonly turn?: number;
    readonly pitfall?: Pitfall;
  },
): Promise<Explanation> {
  const { body, statement } = operands;
  const reading = new StatementReading(searches, operands, sought.callAsOperator);
  await reading.addAny(parts, sought);
  const isConstant = reading.leads.length === 0 && reading.shown.size === 0;
  const [only] = parts;
  const isPlainReturn = statement.kind === "return" && reading.isCopy && only?.kind === "variable";
  const writesElsewhere = statement.targets.some((target) =>
    target.kind === "member" && rootVariable(target) !== "$this"
  );
  const line = lineToShow(
    statement,
    reading.item?.line ?? (parts.length === 1 ? only?.line : undefined),
  );
  const pitfall = sought.pitfall ?? pitfallOf(searches.trace, body, statement) ??
    await shallowCloneAbove(searches.trace, body, statement);
  // A record that was added once is in its list by the test around it, whatever its fields are made of.
  const isAddedRecord = only?.kind === "array" && !isInLoop(statement) &&
    statement.targets.some((target) => target.kind === "member" && !target.key);
  const skipped = sought.isUpdate
    ? await skippedTurnsOf(searches.trace, body, statement)
    : undefined;
  // A test that leaves no row may have kept items out of a sum.
  const mayLackItems = sought.isUpdate && !skipped && statement.parent?.construct === "if" &&
    isInLoop(statement.parent);
  const guard = isConstant || isAddedRecord || mayLackItems || fillersOf(statement).length > 0
    ? await guardOf(searches, operands)
    : undefined;
  const event = {
    kind: "statement",
    statement: reading.values(line),
    guard,
    rightSides: sought.rightSides,
    turn: sought.turn,
    skipped,
    pitfall,
    isUpdate: sought.isUpdate,
    replaced: givenUnderTarget(searches.trace, operands),
    isCopy: reading.isCopy && !isConstant && statement.kind !== "condition" && !sought.rightSides &&
      !writesElsewhere && !pitfall,
  } as const;
  const step = {
    place: searches.trace.place(body.file.path, line),
    call: body.frame,
    event,
  };
  // The step before a getter has its name and its value already.
  const isBareGetter = body.routine.statements.length === 1 && statement.kind === "return" &&
    only?.kind === "member" && only.of.code === "$this" && reading.shown.size === 0;
  const isHidden = (isPlainReturn || isBareGetter) && !isConstant && !pitfall ||
    isEngineStatement(searches.trace, operands, parts);
  return {
    step: isHidden ? undefined : step,
    leads: guard && isConstant && !isHidden
      ? await leadsOfGuard(searches, operands)
      : leadsOfSkip(pitfall) ?? reading.leads,
    isLoop: statement.kind === "foreach",
    isGuess: reading.hasTwinItem,
  };
}

/** What the parts of a statement were worth, when it last ran before the body's point. */
export async function valuesOfStatement(
  searches: Searches,
  { body, statement: reached }: Pick<Operands, "body"> & Partial<Pick<Operands, "statement">>,
  statement: RoutineStatement,
  { withSettings = false, inputs }: { withSettings?: boolean; inputs?: readonly Expression[] } = {},
): Promise<StatementValues> {
  const { trace } = searches;
  const then = rewoundTo(trace, body, statement, reached?.line);
  const reading = new StatementReading(searches, new Operands(trace, then, statement));
  await reading.addValues(inputs?.length ? inputs : statement.reads);
  // A call's result hides its arguments, and an object's own setting among them shows nowhere else.
  await reading.addValues(
    partsRead(statement).filter((part) =>
      withSettings && part.kind === "member" && part.of.code === "$this"
    ),
  );
  return reading.values();
}

/** A loop that added nothing had its items. The way goes on from what its test was given. */
function leadsOfSkip(pitfall: Pitfall | undefined): Lead[] | undefined {
  const { call } = pitfall?.kind === "idleLoop" && pitfall.skipped || {};
  if (!call) return undefined;
  return call.home?.isProject
    ? [{ kind: "result", call: call.number }]
    : call.args.map((_, position) => ({ kind: "argument", call: call.number, position }));
}

/** A constant is wrong by the test that chose it, so the way goes on from the values that it compared, or that one call gave it. */
async function leadsOfGuard(
  searches: Searches,
  { body, statement: { parent, line } }: Operands,
): Promise<Lead[]> {
  const { trace } = searches;
  const [test] = parent?.reads ?? [];
  if (!parent || !test) return [];
  const operands = new Operands(trace, rewoundTo(trace, body, parent, line), parent);
  if (test.kind === "operation" && ORDERS.test(test.operator)) {
    const reading = new StatementReading(searches, operands);
    await reading.addAny([test], {});
    return reading.leads;
  }
  const call = test.kind === "operation" && test.operator === "!" ? test.operands[0] : test;
  const made = call?.kind === "call" && operands.callOf(call);
  // A yes or no has no way of its own, and the excerpts tell how it was decided.
  const gaveValue = made && !/^(TRUE|FALSE)$/.test(trace.tracedResult(made) ?? "");
  return gaveValue && trace.isProject(made) ? [{ kind: "result", call: made }] : [];
}

async function guardOf(
  searches: Searches,
  operands: Operands,
): Promise<(StatementValues & { isElse: boolean }) | undefined> {
  const { parent, isInElse, line } = operands.statement;
  if (parent?.kind !== "condition" || spans(parent, line) && parent.line !== line) return undefined;
  if (isEngineTest(parent)) return undefined;
  const inputs = fillersOf(operands.statement).flatMap((call) =>
    call.args.filter((argument) => !outputArguments(call).includes(argument))
  );
  return { ...await valuesOfStatement(searches, operands, parent, { inputs }), isElse: isInElse };
}

/** The calls in the test around a statement that fill a variable which it reads, as `preg_match` does. They leave no row of it. */
function fillersOf(statement: RoutineStatement): CallExpression[] {
  const { parent } = statement;
  const read = partsRead(statement).map(({ code }) => code);
  return (parent?.kind === "condition" ? callsIn(parent) : [])
    .filter((call) => outputArguments(call).some(({ code }) => read.includes(code)));
}
