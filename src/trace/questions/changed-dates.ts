/** Project code that took a date's method for one that gives a new date, while it changes the date itself. */

import { toText } from "../../bytes.ts";
import { type Expression, rootVariable } from "../../php/source/expressions.ts";
import { isInLoop, partsRead } from "../../php/source/routine-statements.ts";
import { textOf } from "../../php/value.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { stepsIn, type TextWay } from "../answers/track.ts";
import { bodyOf, isAssignment, statementOf } from "../flow/body.ts";
import { Operands, operandsAt } from "../flow/operands.ts";
import { sureReturn } from "../flow/returns.ts";
import { DATE_METHOD, isChangingMethod, isDate, MUTABLE_DATE } from "../flow/date-changes.ts";
import type { Callee } from "../reader/call-index.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { classInTraced } from "../reader/values.ts";
import { quotedLine } from "../track/literals.ts";
import { siteKey } from "./repeats.ts";

export const DATE_TEXT =
  /\d[-./]\d\d?[-./]\d|\d:\d\d|\d ?[ap]m\b|\d{8}T\d{6}|\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w* \d/;
const MAX_SITES = 30;
const MAX_CALLERS = 4;
const MAX_ARGUMENT_CALLS = 4;
const MAX_READS = 500;

/** A statement, and its name for a date. */
interface DateHolder {
  readonly operands: Operands;
  readonly date: Expression;
}

/** The text is a date or a time, or was made from one. */
export function isAboutDates({ text, origins }: TextWay): boolean {
  const values = stepsIn(origins).flatMap(({ event }) =>
    event.kind === "statement" ? event.statement.operands.map(({ value }) => value) : []
  );
  return DATE_TEXT.test(text) ||
    values.some((value) =>
      value.kind === "object" ? isDate(value) : DATE_TEXT.test(textOf(value) ?? "")
    );
}

export async function changedDates(trace: Trace): Promise<SilentFailure[]> {
  const calls = trace.callsOf(({ name }) => DATE_METHOD.test(name))
    .filter((call) =>
      trace.isFromProject(call) && (changesDate(trace, call) || changesDateUnseen(trace, call))
    );
  // A helper may get a copy from one caller, and a shared date from the next.
  const sites = Map.groupBy(
    calls,
    (call) => `${siteKey(trace, call)} ${siteKey(trace, trace.parent(call))}`,
  );
  const found = new Map<string, SilentFailure>();
  for (const [call = 0, ...later] of sites.values().take(MAX_SITES)) {
    if (found.has(siteKey(trace, call))) continue;
    const operands = await operandsAt(trace, call);
    const receiver = operands?.expressionOf(call)?.receiver;
    const shared = !operands || !receiver
      ? undefined
      : isOnKeptAttribute(trace, call)
      ? { date: receiver, holder: { operands, date: receiver } }
      : await sharedDate(trace, operands, receiver);
    if (!shared) continue;
    const { date, holder } = shared;
    // A loop leaves the date as its last turn made it.
    const last = later.findLast((each) => trace.parent(each) === trace.parent(call)) ?? call;
    found.set(siteKey(trace, call), {
      call: describeCall(trace, last),
      count: 1,
      isGrave: true,
      fault: { kind: "changedDate", date: date.code, unsavedField: unsavedField(trace, holder) },
      lines: holder.operands === operands ? [] : [lineOf(trace, holder)],
    });
  }
  return [...found.values()];
}

function lineOf(trace: Trace, { operands: { body }, date }: DateHolder): QuotedLine {
  const place = trace.place(body.file.path, date.line);
  return quotedLine(trace, place);
}

/** The date is an entity's field, and each later comparison of such an entity found that unchanged. */
function unsavedField(trace: Trace, { operands, date }: DateHolder): string | undefined {
  const { frame } = operands.body;
  const field = date.kind === "member" && date.of.code === "$this" && operands.keyOf(date);
  const entity = `class ${trace.callee(frame).name.replace(/::.*/, "")} `;
  const isUnseen = field && trace.frameworks.changeFinders.some(({ method, changes }) => {
    const comparisons = trace.callsNamed(method, { from: frame })
      .take(MAX_READS).filter((call) => trace.tracedArguments(call)[1]?.startsWith(entity))
      .map((call) => [...trace.body(call).filter(isAssignment)].map(({ target }) => target))
      .toArray();
    return comparisons.some((targets) => targets.includes(changes)) &&
      comparisons.every((targets) => !targets.includes(`${changes}['${field}']`));
  });
  return isUnseen ? toText(field) : undefined;
}

export function changesDate(trace: Trace, call: number): boolean {
  return isChangingMethod(trace.callee(call)) &&
    givesMutableDate(trace, call) &&
    (attributeReadBefore(trace, call) === undefined || isOnKeptAttribute(trace, call));
}

function givesMutableDate(trace: Trace, call: number): boolean {
  return MUTABLE_DATE.test(classInTraced(trace.tracedResult(call)) ?? "");
}

/** A result that the caller ignores is in no row, so only the method's class tells. */
function changesDateUnseen(trace: Trace, call: number): boolean {
  const callee = trace.callee(call);
  return trace.tracedResult(call) === undefined && isChangingMethod(callee) &&
    MUTABLE_DATE.test(callee.name.replace(/::.*/, ""));
}

function readsAttribute({ name }: Callee): boolean {
  return name.endsWith("Model::__get");
}

/** The `__get` of a model that gave `call` its date. Most often it makes that date anew each time. */
function attributeReadBefore(trace: Trace, call: number): number | undefined {
  const before = trace.earlierSiblings(call).take(MAX_ARGUMENT_CALLS)
    .filter((other) => trace.line(other) === trace.line(call)).toArray();
  // The calls that gave its arguments come between the two.
  const read = before.find((other) => givesMutableDate(trace, other));
  return read !== undefined && readsAttribute(trace.callee(read)) ? read : undefined;
}

/** A cast of the project's own keeps its date, which shows when the attribute is next read. */
function isOnKeptAttribute(trace: Trace, call: number): boolean {
  const read = attributeReadBefore(trace, call);
  const changed = trace.tracedResult(call);
  if (read === undefined || changed === trace.tracedResult(read)) return false;
  const [name] = trace.tracedArguments(read);
  const next = trace.callsOf(
    (callee) => readsAttribute(callee) || callee.name.endsWith("::setAttribute"),
    { from: trace.after(call) },
  ).take(MAX_READS).find((other) => trace.tracedArguments(other)[0] === name);
  return next !== undefined && trace.tracedResult(next) === changed;
}

/** The name by which other code goes on to use the date that the statement changed. */
async function sharedDate(
  trace: Trace,
  operands: Operands,
  receiver: Expression,
): Promise<{ date: Expression; holder: DateHolder } | undefined> {
  const isNamed = receiver.kind !== "call" && isTakenForNew(operands);
  for (const date of [isNamed && receiver, originalOf(trace, operands, receiver)]) {
    const holder = date && await holderOf(trace, { operands, date }, MAX_CALLERS);
    if (date && holder) return { date, holder };
  }
  // Code may mean to change an entity's date, and still the ORM does not see that.
  const field = await fieldGivenBy(trace, operands, receiver);
  const holder = field ?? { operands, date: receiver };
  const isOfNote = field && isTakenForNew(operands) || unsavedField(trace, holder);
  return isOfNote ? { date: receiver, holder } : undefined;
}

/** For a call of a project's getter that gives its object's own date, and no copy. */
async function fieldGivenBy(
  trace: Trace,
  operands: Operands,
  getter: Expression,
): Promise<DateHolder | undefined> {
  const call = getter.kind === "call" ? operands.callOf(getter) : undefined;
  const body = call !== undefined && trace.isProject(call) ? await bodyOf(trace, call) : undefined;
  const exit = body && sureReturn(trace, body);
  const date = exit?.reads[0];
  if (!body || !exit || date?.kind !== "member" || date.of.code !== "$this") return undefined;
  const own = new Operands(trace, body, exit);
  return own.callOf(date) ? undefined : { operands: own, date };
}

/** `$day = $from` reads as a copy, and makes only a second name for the same date. */
function originalOf(trace: Trace, operands: Operands, date: Expression): Expression | undefined {
  const path = date.kind === "variable" ? operands.pathOf(date) : undefined;
  const [write] = path ? operands.writesTo(path) : [];
  const statement = write && statementOf(trace, operands.body.routine, write);
  // A generator's later turns are calls of their own, which lack the loop's first write.
  const source = statement?.kind === "other"
    ? statement.reads[0]
    : (statement ?? operands.statement).starts?.get(date.code);
  const isName = source?.kind === "variable" ||
    source?.kind === "member" && source.of.code === "$this";
  return isName && source.code !== date.code ? source : undefined;
}

/** The result is used. A loop that moves a date along means to change it, unless it keeps each result. */
function isTakenForNew({ statement }: Operands): boolean {
  const { kind, construct, targets } = statement;
  if (/^(while|for|do)$/.test(construct)) return false;
  if (isInLoop(statement)) {
    return partsRead(statement).some((part) =>
      part.kind === "call" && targets.some(({ code }) => code === part.receiver?.code)
    );
  }
  // `modify` tells of a bad text by giving false.
  const isChecked = kind === "condition" &&
    partsRead(statement).some((part) =>
      part.code === "false" || part.kind === "operation" && part.operator === "!"
    );
  return !isChecked && (targets.length > 0 || kind !== "other");
}

/** Where other code goes on to use the date: as a property, or as a variable that is read again or was given. */
async function holderOf(
  trace: Trace,
  holder: DateHolder,
  callersLeft: number,
): Promise<DateHolder | undefined> {
  const { operands, date } = holder;
  const { body: { routine, frame }, statement } = operands;
  const isPutBack = statement.targets.some(({ code }) => code === date.code);
  // A model's `__get` makes its date anew each time.
  if (date.kind === "member") {
    return operands.callOf(date) || isPutBack && !unsavedField(trace, holder) ? undefined : holder;
  }
  if (date.kind === "call") return await fieldGivenBy(trace, operands, date) && holder;
  if (date.kind !== "variable") return undefined;
  const isReadAgain = routine.statements.some((later) =>
    later.line > statement.endLine &&
    partsRead(later).some((part) => rootVariable(part) === date.name)
  );
  if (isReadAgain && !isPutBack && statement.kind !== "return") return holder;
  const position = operands.parameterPosition(date.name);
  const isGiven = position >= 0 && operands.writesTo({ root: date.name, keys: [] }).length === 0;
  const caller = isGiven && callersLeft > 0 && trace.isFromProject(frame) &&
    await operandsAt(trace, frame);
  const given = caller && caller.expressionOf(frame);
  const argument = given && given.isPositional && given.args[position];
  return caller && argument
    ? await holderOf(trace, { operands: caller, date: argument }, callersLeft - 1)
    : undefined;
}
