/** The assignments that change a call's variable under another name, or from another call. */

import { type Bytes, toBytes, toText } from "../../bytes.ts";
import { type Expression, rootVariable } from "../../php/source/expressions.ts";
import { loopItemAround } from "../../php/source/loop-items.ts";
import { callsIn, type RoutineStatement } from "../../php/source/routine-statements.ts";
import type { RoutineSummary } from "../../php/source/routines.ts";
import { entriesIn, entryNamed, leafText, type Value } from "../../php/value.ts";
import type { Callee } from "../reader/call-index.ts";
import { calledName } from "../reader/magic-calls.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { type AccessPath, pathOfWrite, type SeenWrite } from "./access-path.ts";
import { type Body, isAssignment, latestEvents, statementOf } from "./body.ts";
import { namesGlobal } from "./global-variables.ts";

const MAX_CALLS_READ = 2000;
const MAX_DEPTH = 4;
const EXTR_OVERWRITE = "0";

/** A call that was given the variable, or a part of it, by reference. */
interface Passing {
  readonly call: number;
  readonly statement: RoutineStatement;
  readonly argument: Expression;
  readonly position: number;
  readonly callee: RoutineSummary;
  readonly parameter: string;
}

type Caller = Pick<Body, "events" | "routine" | "sharers">;

const sharedWrites = new WeakMap<Body["sharers"], Map<string, Assignment[]>>();

/** In no order. `root` is the variable's name. */
export function aliasWrites(trace: Trace, body: Body, root: string): SeenWrite[] {
  const passed = passedWrites(trace, body, root, MAX_DEPTH);
  return [...passed, ...referenceWrites(trace, body, root), ...writesOfSharers(trace, body, root)]
    .filter(({ offset }) => offset < body.before);
}

/** The statements whose call may have changed the variable unseen: an `extract`, or a library or a sort that got it by reference. */
export function alteringCalls(trace: Trace, body: Body, root: string): RoutineStatement[] {
  const passings = passingsOf(trace, body, root).filter(({ call, callee, parameter }) =>
    !trace.isProject(call) || callee.statements.some(({ alters }) => alters.includes(parameter))
  );
  const extracts = body.events.filter((event) =>
    !isAssignment(event) && trace.callee(event).name === "extract" &&
    extractedBy(trace, event, root)
  );
  return [
    ...passings.map(({ statement }) => statement),
    ...extracts.flatMap((call) => statementOf(trace, body.routine, call) ?? []),
  ];
}

/** The value that a call of `extract` gave to `variable`. */
export function extractedBy(trace: Trace, call: number, variable: Bytes): Value | undefined {
  if ((trace.tracedArguments(call)[1] ?? EXTR_OVERWRITE) !== EXTR_OVERWRITE) return undefined;
  return entryNamed(entriesIn(trace.argument(call, 0)), variable.slice(1))?.value;
}

/** By the functions that got the variable by reference, and by those that they passed it on to. */
function passedWrites(trace: Trace, body: Caller, root: string, depth: number): SeenWrite[] {
  const { sharers } = body;
  return passingsOf(trace, body, root).flatMap((passing) => {
    const { call, argument, callee: routine, parameter } = passing;
    const name = toBytes(parameter);
    const inner = trace.isProject(call) &&
      { events: latestEvents(trace, call, Infinity), routine, sharers };
    const below = inner
      ? [
        ...referenceWrites(trace, inner, name),
        ...depth > 0 ? passedWrites(trace, inner, name, depth - 1) : [],
      ]
      : callbackWrites(trace, sharers, passing);
    return [...assignmentsIn(trace, call, parameter), ...below]
      .map((write) => seenAs(write, root, keysOf(argument), trace.line(call)));
  });
}

/** A library hands the variable to each callback at one position, and the first gets it as it was given. */
function callbackWrites(
  trace: Trace,
  sharers: Body["sharers"],
  { call, position: given }: Passing,
): Assignment[] {
  const callbacks = trace.callsOf(
    (callee) => sharers.has(callee) && trace.isProjectCallee(callee),
    { from: call + 1, to: trace.after(call) },
  ).filter((below) => !trace.isFromProject(below))
    .take(MAX_CALLS_READ).toArray();
  const [first = 0] = callbacks;
  const position = trace.tracedArguments(first).indexOf(trace.tracedArguments(call)[given] ?? "");
  return callbacks.filter((each) => trace.parent(each) === trace.parent(first)).flatMap((each) => {
    const parameter = sharers.get(trace.callee(each))?.parameters[position];
    return parameter?.isReference ? assignmentsIn(trace, each, parameter.name) : [];
  });
}

function passingsOf(trace: Trace, { events, routine, sharers }: Caller, root: string): Passing[] {
  return events.flatMap((call) => {
    if (isAssignment(call)) return [];
    const callee = sharers.get(trace.callee(call));
    const statement = callee?.parameters.some(({ isReference }) => isReference) &&
      statementOf(trace, routine, call);
    if (!callee || !statement) return [];
    const names = [calledName(trace, call), ""];
    const given = callsIn(statement).filter(({ name }) => names.includes(toBytes(name)));
    return given.flatMap(({ args }) =>
      args.flatMap((argument, position) => {
        const { name: parameter = "", isReference } = callee.parameters[position] ?? {};
        return isReference && startsAt(argument, root)
          ? [{ call, statement, argument, position, callee, parameter }]
          : [];
      })
    );
  });
}

/** After `$item = &$list[0]`, or inside `foreach ($list as &$item)`. */
function referenceWrites(trace: Trace, { events, routine }: Caller, root: string): SeenWrite[] {
  const loops = routine.statements.filter(({ item, reads: [subject] }) =>
    item?.isReference && startsAt(subject, root)
  );
  const bound = new Map<string, Expression | undefined>();
  return events.filter(isAssignment).flatMap((write) => {
    if (write.operator === "=&") {
      bound.set(toBytes(write.target), statementOf(trace, routine, write)?.reads[0]);
      return [];
    }
    if (bound.size + loops.length === 0) return [];
    const alias = pathOfWrite(write).root;
    const referent = bound.get(alias);
    if (referent && startsAt(referent, root)) {
      return seenAs(write, root, keysOf(referent), write.line);
    }
    const statement = loops.length > 0 ? statementOf(trace, routine, write) : undefined;
    const item = statement && loopItemAround(statement, alias);
    const subject = item && loops.find((loop) => loop.item === item)?.reads[0];
    return subject ? seenAs(write, root, [...keysOf(subject), undefined], write.line) : [];
  });
}

/** By functions below the call that declare the variable `global` or write it through `$GLOBALS`, and by closures that took it by reference. */
function writesOfSharers(trace: Trace, body: Body, root: string): SeenWrite[] {
  const { frame, routine, sharers } = body;
  const isGlobal = routine.globals.some((name) => toBytes(name) === root) ||
    trace.stack(frame).every((call) => trace.callee(call).kind !== "function");
  const isShared = (write: Assignment): boolean => {
    const callee = trace.callee(write.frame);
    const sharer = sharers.get(callee);
    if (!sharer?.captures.some((name) => toBytes(name) === root)) return isGlobal;
    return callee.definition?.file === body.file.path && routine.line <= sharer.line &&
      sharer.endLine <= routine.endLine;
  };
  return writesInSharers(trace, sharers, root)
    .filter((write) =>
      write.frame !== frame && trace.contains(frame, write.frame) && isShared(write)
    )
    .map((write) => {
      const own = trace.stack(write.frame).find((call) => trace.parent(call) === frame);
      return seenAs(write, root, [], trace.line(own ?? write.frame));
    });
}

function writesInSharers(trace: Trace, sharers: Body["sharers"], root: string): Assignment[] {
  const byRoot = sharedWrites.get(sharers) ?? new Map<string, Assignment[]>();
  const variable = toText(root);
  const isShared = (callee: Callee, line?: number): boolean => {
    const routine = sharers.get(callee);
    return routine !== undefined &&
      (routine.captures.includes(variable) || namesGlobal(routine, variable, line));
  };
  const writes = byRoot.get(root) ?? trace.callsOf((callee) => isShared(callee))
    .take(MAX_CALLS_READ).flatMap((call) =>
      assignmentsIn(trace, call, root).filter(({ line }) => isShared(trace.callee(call), line))
    ).toArray();
  sharedWrites.set(sharers, byRoot.set(root, writes));
  return writes;
}

function assignmentsIn(trace: Trace, call: number, variable: string): Assignment[] {
  return trace.body(call).filter(isAssignment)
    .filter((write) => pathOfWrite(write).root === toBytes(variable)).toArray();
}

function startsAt(expression: Expression | undefined, root: string): boolean {
  return expression !== undefined && toBytes(rootVariable(expression) ?? "") === root;
}

function keysOf(expression: Expression): AccessPath["keys"] {
  if (expression.kind !== "member") return [];
  const { of, key } = expression;
  return [...keysOf(of), key?.kind === "literal" ? leafText(key.value) : undefined];
}

function seenAs(
  write: Assignment,
  root: string,
  keys: AccessPath["keys"],
  line: number,
): SeenWrite {
  return {
    ...write,
    seenAs: { path: { root, keys: [...keys, ...pathOfWrite(write).keys] }, line },
  };
}
