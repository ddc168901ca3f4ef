import { type Bytes, toBytes } from "../../bytes.ts";
import { inOrderOfEvaluation } from "../../php/source/expressions.ts";
import { isInLoop, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { routineBetween, routinesIn, type RoutineSummary } from "../../php/source/routines.ts";
import { leafText } from "../../php/value.ts";
import { compiledPlace, type Place } from "../../project/place.ts";
import type { Callee } from "../reader/call-index.ts";
import { calledName } from "../reader/magic-calls.ts";
import type { Assignment, BodyEvent, Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import type { Definition } from "../trace-file.ts";

/** Of a longer body, the latest events are kept. */
const MAX_EVENTS = 5000;
/** A loop on one line can make any number of calls, and each would count all before it. */
const MAX_CALLS_ON_LINE = 500;

/** One call up to some point: its source, and what its own statements had done by then. */
export interface Body {
  readonly frame: number;
  /** The call that got the arguments. It is an earlier one than `frame` in a template that yields. */
  readonly maker: number;
  /** For a template, the compiled file. */
  readonly file: Omit<Place, "line">;
  readonly routine: RoutineSummary;
  /** The point, as an offset in the trace. */
  readonly before: number;
  readonly events: readonly BodyEvent[];
  /** False when the earliest events were dropped. */
  readonly isWhole: boolean;
  /** The run's project functions, and the libraries' that they call, that may write to a variable of another call. */
  readonly sharers: ReadonlyMap<Callee, RoutineSummary>;
}

const knownSharers = new WeakMap<Trace, Promise<Body["sharers"]>>();

export function offsetOfEvent(trace: Trace, event: BodyEvent): number {
  return typeof event === "number" ? trace.start(event) : event.offset;
}

export function lineOfEvent(trace: Trace, event: BodyEvent): number {
  return typeof event === "number" ? trace.line(event) : event.line;
}

export function lineOfLastEvent(trace: Trace, { events }: Body): number {
  const last = events.at(-1);
  return last === undefined ? 0 : lineOfEvent(trace, last);
}

export function isAssignment(event: BodyEvent): event is Assignment {
  return typeof event !== "number";
}

export function latestEvents(trace: Trace, frame: number, before: number): BodyEvent[] {
  let events: BodyEvent[] = [];
  for (const event of trace.body(frame, before)) {
    if (events.push(event) === 2 * MAX_EVENTS) events = events.slice(MAX_EVENTS);
  }
  return events.slice(-MAX_EVENTS);
}

/** Undefined when the callee has no source on the host. */
export async function bodyOf(
  trace: Trace,
  frame: number,
  before = trace.end(frame),
): Promise<Body | undefined> {
  await trace.giveWay();
  const home = trace.home(frame);
  const file = home && compiledPlace(home);
  const routine = await routineOf(trace, frame);
  if (!file || !routine) return undefined;
  const parts = home.compiled && routine.isGenerator
    ? templateParts(trace, frame, routine)
    : [frame];
  const events = parts.slice(-MAX_EVENTS).flatMap((part) => latestEvents(trace, part, before))
    .slice(-MAX_EVENTS);
  const sharers = knownSharers.get(trace) ?? findSharers(trace);
  knownSharers.set(trace, sharers);
  const isWhole = events.length < MAX_EVENTS && !trace.isResumed(frame);
  return {
    frame,
    maker: parts[0] ?? frame,
    file,
    routine,
    before,
    events,
    isWhole,
    sharers: await sharers,
  };
}

/** A trace has a call for each time that a template goes on. These reach from its start to `frame`. */
function templateParts(trace: Trace, frame: number, { statements }: RoutineSummary): number[] {
  const callee = trace.callee(frame);
  const calls = trace.callsOf((each) => each === callee, { to: frame + 1 }).toArray();
  // Twig begins each of its methods with an assignment.
  const start = calls.findLastIndex((call) => {
    const [first] = trace.body(call);
    return typeof first === "object" && first.line === statements[0]?.line;
  });
  return start < 0 ? [frame] : calls.slice(start);
}

async function findSharers(trace: Trace): Promise<Body["sharers"]> {
  const sharers = new Map<Callee, RoutineSummary>();
  const used = new Set<Callee>();
  for (let call = 1; call <= trace.count; call++) {
    if (trace.isFromProject(call)) used.add(trace.callee(call));
  }
  for (const callee of trace.callees.filter(({ kind }) => kind === "function")) {
    const { definition } = callee;
    // Of a library's function only the parameters count, and its file is seldom worth parsing.
    const head = definition && { ...definition, endLine: definition.line };
    const mayShare = trace.isProjectCallee(callee)
      ? trace.mentions(callee, /(?<!&)&\s*\$|global|GLOBALS.*(\] *\S{0,2}=[^=]|\+\+|--)/)
      : used.has(callee) && trace.mentions({ ...callee, definition: head }, /&\s*\$/);
    const routine = mayShare && await routineOfCallee(trace, callee);
    if (routine) sharers.set(callee, routine);
  }
  return sharers;
}

/** The same call at an earlier point. */
export function rewound(trace: Trace, body: Body, before: number): Body {
  const events = body.events.filter((event) => offsetOfEvent(trace, event) < before);
  return { ...body, before, events };
}

/** The same call as it was when `statement` had last run. `reached` is the line at the body's point. */
export function rewoundTo(
  trace: Trace,
  body: Body,
  statement: RoutineStatement,
  reached = Infinity,
): Body {
  let later = reached;
  const last = body.events.findLastIndex((event) => {
    const line = lineOfEvent(trace, event);
    if (line <= statement.endLine) return true;
    // An event that stands below a later one is of an earlier turn.
    const start = isInLoop(statement) ? statementOf(trace, body.routine, event)?.line ?? line : 0;
    const isEarlierTurn = start > later;
    later = start;
    return isEarlierTurn;
  });
  const next = body.events[last + 1];
  return next === undefined ? body : rewound(trace, body, offsetOfEvent(trace, next));
}

export function routineOf(trace: Trace, frame: number): Promise<RoutineSummary | undefined> {
  return routineOfCallee(trace, trace.callee(frame));
}

async function routineOfCallee(trace: Trace, callee: Callee): Promise<RoutineSummary | undefined> {
  const { kind, name, definition, seenAt, shortName } = callee;
  const source = trace.source((definition ?? seenAt)?.file ?? "");
  if (!source || kind === "builtin" || kind === "eval") return undefined;
  if (kind !== "function") return (await routinesIn(source))[0];
  const isClosure = shortName === "{closure}";
  const isAnonymous = name.startsWith("{anonymous");
  if (definition && !isClosure && !isAnonymous) {
    return routineBetween(source, { ...definition, name: shortName });
  }
  const functions = (await routinesIn(source)).slice(1).filter((routine) =>
    routine.isClosure === isClosure
  );
  if (definition && isClosure) {
    const fitting = closuresFitting(functions, definition)
      .filter(({ startOffset }) => startOffset === (callee.startOffset ?? startOffset));
    // Two closures on one line have the same name.
    return fitting.length === 1 ? fitting[0] : undefined;
  }
  const line = seenAt?.line ?? 0;
  return functions.findLast((routine) => routine.line <= line && line <= routine.endLine);
}

export function closuresFitting(
  routines: readonly RoutineSummary[],
  definition: Definition,
): RoutineSummary[] {
  const starting = routines.filter(({ isClosure, line }) => isClosure && line === definition.line);
  const fitting = starting.filter(({ endLine }) => endLine >= definition.endLine);
  // PHP ends an arrow function at the token after it, which may stand on a later line.
  return fitting.length > 0 ? fitting : starting.slice(-1);
}

/** PHP notes where functions are declared only at a stop or its end, which a worker never reaches. */
export async function defineFromSource(trace: Trace): Promise<void> {
  const isUndefined = (callee: Callee): boolean =>
    !callee.definition && trace.isProjectCallee(callee);
  for (const callee of trace.callees.filter(isUndefined)) {
    await trace.giveWay();
    const { file = "" } = callee.seenAt ?? {};
    const routine = await routineOfCallee(trace, callee);
    if (routine) callee.definition = { file, line: routine.line, endLine: routine.endLine };
  }
}

export function spans(
  { line, endLine }: Pick<RoutineStatement, "line" | "endLine">,
  at: number,
): boolean {
  return line <= at && at <= endLine;
}

/** The statement that caused an event. Of several on its line, the one that names the event wins. */
export function statementOf(
  trace: Trace,
  { statements }: RoutineSummary,
  event: BodyEvent,
): RoutineStatement | undefined {
  const onLine = statements.filter((statement) => spans(statement, lineOfEvent(trace, event)));
  if (onLine.length < 2) return onLine[0];
  const name = isAssignment(event) ? "" : calledName(trace, event);
  // The source of a magic read has no function's name, but it has the key.
  const key = !isAssignment(event) && /^(__get|__isset|offsetget|offsetexists)$/.test(name)
    ? leafText(trace.argument(event, 0))
    : undefined;
  const isNamed = ({ reads, targets }: RoutineStatement): boolean =>
    isAssignment(event)
      ? targets.some(({ code }) => event.target.startsWith(code.replace(/\[.*/s, "")))
      : reads.flatMap(inOrderOfEvaluation).some((part) =>
        part.kind === "call" && toBytes(part.name) === name ||
        part.kind === "member" && part.key?.kind === "literal" && key !== undefined &&
          leafText(part.key.value) === key
      );
  // A `foreach` leaves no assignment, and `$n++` beside it has no target.
  const others = isAssignment(event) ? onLine.filter(({ kind }) => kind !== "foreach") : onLine;
  const named = onLine.filter(isNamed);
  if (isAssignment(event) && named.length > 1) return statementThatWrote(named, event);
  if (!isAssignment(event) && named.length > 1 && key === undefined) {
    return statementThatCalled(trace, named, event);
  }
  return named[0] ??
    others.find(({ reads }) => reads.some(({ kind }) => kind !== "literal"));
}

/** Of those on one line that call one function, as a template's do. Undefined if a branch hides their order. */
function statementThatCalled(
  trace: Trace,
  statements: readonly RoutineStatement[],
  call: number,
): RoutineStatement | undefined {
  const [name, line] = [calledName(trace, call), trace.line(call)];
  const callers = statements.flatMap((statement) =>
    statement.reads.flatMap(inOrderOfEvaluation)
      .filter((part) => part.kind === "call" && toBytes(part.name) === name).map(() => statement)
  );
  let [earlier, seen] = [0, 0];
  for (const sibling of trace.earlierSiblings(call)) {
    if (trace.line(sibling) !== line) break;
    if (++seen > MAX_CALLS_ON_LINE) return undefined;
    if (calledName(trace, sibling) === name) earlier++;
  }
  const runsBefore = (a: RoutineStatement, b: RoutineStatement | undefined): boolean =>
    b !== undefined &&
    (a.parent === b.parent && a.isInElse === b.isInElse && a.branch === b.branch ||
      runsBefore(a, b.parent));
  const [caller, last] = [callers[earlier % callers.length], callers.at(-1)];
  const sure = earlier < callers.length ? callers.slice(0, earlier + 1) : callers;
  return sure.every((each) => runsBefore(each, last)) ? caller : undefined;
}

/** Of those that write one variable on one line. Undefined if they lie in branches that its value does not tell apart. */
function statementThatWrote(
  statements: readonly RoutineStatement[],
  { traced }: Assignment,
): RoutineStatement | undefined {
  const written = leafText(parseTracedValue(traced));
  const literalOf = ({ reads: [read] }: RoutineStatement): Bytes | undefined =>
    read?.kind === "literal" ? leafText(read.value) : undefined;
  const exact = statements.find((each) => written !== undefined && literalOf(each) === written);
  const [first, ...others] = statements.filter((each) => literalOf(each) === undefined);
  const isInOneBranch = others.every(({ parent, isInElse, branch }) =>
    parent === first?.parent && isInElse === first?.isInElse && branch === first.branch
  );
  return exact ?? (isInOneBranch ? first : undefined);
}
