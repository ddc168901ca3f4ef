/** One call as its source, with what each line was worth. */

import { Failure } from "../../failure.ts";
import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { parameterNames } from "../../php/source/routines.ts";
import type { Value } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { CallViewAnswer, LineValue, ViewedLine } from "../answers/call-view.ts";
import {
  type Body,
  bodyOf,
  isAssignment,
  lineOfEvent,
  offsetOfEvent,
  rewound,
  statementOf,
} from "../flow/body.ts";
import { describeWithResult, possibleReturns, sureReturn } from "../flow/returns.ts";
import type { Callee } from "../reader/call-index.ts";
import { describeCall, shownArguments } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { valuesOfStatement } from "../track/explain-statement.ts";
import { Searches } from "../track/searches.ts";
import { effectsOf } from "./call-effects.ts";
import { autoloadersOf, projectCallsBelow } from "../reader/own-calls.ts";
import { placeOfSetting } from "./setting-places.ts";

/** What Blade and Twig add to a template for their own ends. */
const COMPILER_NAME =
  /^\$(__|loop|macros|this|context\['(_|loop))|^(Illuminate\\View|Twig)\\|^get_defined_vars|Arr::except/;
const MAX_VALUES = 8;
const MAX_CALLERS = 3;
const MAX_CALLBACKS = 8;
const MAX_LINES = 2000;
const MAX_STATEMENTS_READ = 40;

type GrowingValue =
  & Omit<LineValue, "count" | "values" | "declaredAt">
  & { count: number; values: Value[]; declaredAt?: Place };
type ValuesByLine = Map<number, Map<string, GrowingValue>>;

export async function viewCall(trace: Trace, number: number): Promise<CallViewAnswer> {
  if (number > trace.count) {
    throw new Failure(`There is no call ${number}: this trace has ${trace.count} calls.`);
  }
  const body = await bodyOf(trace, number);
  const byLine = await recordedValues(trace, number, body !== undefined);
  if (body) await addOperands(new Searches(trace, []), body, byLine);
  const own = [...trace.stack(number)].filter((call) => trace.isFromProject(call));
  const made = (trace.isProject(number) && own.length > 0 ? own : [...new Set([number, ...own])])
    .filter((call) =>
      trace.parent(call) > 0 &&
      (call === number || trace.callee(trace.parent(call)).kind !== "script")
    );
  const callbacks = projectCallsBelow(trace, number)
    .filter((call) =>
      trace.parent(call) !== number && trace.callee(call).kind === "function" &&
      // A container builds its services wherever they are first needed.
      !(trace.isProject(number) && trace.callee(call).shortName === "__construct") &&
      !/^__TwigTemplate_\w+::(?!block_|doDisplay)/.test(trace.callee(call).name)
    );
  const firsts = new Map<Callee, number>();
  for (const call of callbacks) {
    if (!firsts.has(trace.callee(call))) firsts.set(trace.callee(call), call);
    if (firsts.size === MAX_CALLBACKS) break;
  }
  return {
    kind: "call",
    call: await describeWithResult(trace, number),
    parameters: body ? parameterNames(body.routine) : [],
    ...sourceOf(trace, number, body, byLine),
    callers: made.slice(0, MAX_CALLERS).map((call) => ({
      ...describeCall(trace, trace.parent(call)),
      place: trace.site(call),
      lead: undefined,
    })),
    callbacks: [...firsts.values()].map((call) => describeCall(trace, call)),
  };
}

function note(
  byLine: ValuesByLine,
  line: number,
  start: () => Omit<LineValue, "count" | "values">,
  key: string,
  read: () => Value | undefined,
): void {
  const onLine = byLine.get(line) ?? new Map<string, GrowingValue>();
  const entry = onLine.get(key) ?? { ...start(), count: 0, values: [] };
  byLine.set(line, onLine.set(key, entry));
  entry.count++;
  const value = read();
  if (value) entry.values[Math.min(entry.values.length, MAX_VALUES - 1)] = value;
}

/** A body's source with the values of its own rows. With `searches`, also the properties of `$this` that it read. */
export async function recordedLines(
  trace: Trace,
  body: Body,
  searches?: Searches,
): Promise<ViewedLine[]> {
  const byLine = await recordedValues(trace, body.frame, true);
  if (searches) await addOperands(searches, body, byLine, (code) => code.startsWith("$this->"));
  return linesOf(trace, body, byLine);
}

async function recordedValues(
  trace: Trace,
  frame: number,
  hasSource: boolean,
): Promise<ValuesByLine> {
  const autoloaders = autoloadersOf(trace);
  const byLine: ValuesByLine = new Map();
  let count = 0;
  for (const event of trace.body(frame)) {
    if (++count % 500 === 0) await trace.giveWay();
    const line = lineOfEvent(trace, event);
    if (isAssignment(event)) {
      const { target, operator, traced } = event;
      // Neither Xdebug nor the source has a name for what `$GLOBALS[$name]++` changes.
      if (target === "(null)") continue;
      const label = `${target} ${operator}`;
      // A loop that fills an array writes to another key in each turn.
      const isCrowded = (byLine.get(line)?.size ?? 0) > MAX_VALUES && !byLine.get(line)?.has(label);
      const shown = isCrowded ? `${target.replace(/\[.*/s, "[…]")} ${operator}` : label;
      const read = (): Value | undefined => traced === "" ? undefined : parseTracedValue(traced);
      note(byLine, line, () => ({ kind: "write", label: shown }), shown, read);
    } else if (!autoloaders.has(trace.callee(event))) {
      const { kind, name, shortName } = trace.callee(event);
      const magic = /^__(get|call)/.test(shortName) ? trace.argument(event, 0) : undefined;
      const key = `${name} ${magic?.kind === "string" && magic.bytes}`;
      const earlier = byLine.get(line)?.get(key);
      // A line's place for a setting holds only while it asks for no other.
      if (earlier?.declaredAt && !trace.hasSameArguments(earlier.call ?? 0, event)) {
        earlier.declaredAt = undefined;
      }
      const declaredAt = earlier ? undefined : await placeOfSetting(trace, event);
      const start = (): Omit<LineValue, "count" | "values"> => ({
        kind: "call",
        label: magic?.kind === "string"
          ? `${/get$/.test(shortName) ? "->" : ""}${magic.bytes}`
          : name,
        call: kind === "builtin" && trace.after(event) === event + 1 ? undefined : event,
        writes: effectsOf(trace, event),
        declaredAt,
        args: hasSource ? undefined : shownArguments(trace, event),
      });
      note(byLine, line, start, key, () => trace.result(event));
    }
  }
  return byLine;
}

/** A trace has no rows for conditions, loops and operators, but their operands are often known. */
async function addOperands(
  searches: Searches,
  body: Body,
  byLine: ValuesByLine,
  isWanted: (code: string) => boolean = () => true,
): Promise<void> {
  const { trace } = searches;
  const { statements } = body.routine;
  const [exit, otherExit] = possibleReturns(trace, body);
  const ran = new Set(body.events.map((event) => statementOf(trace, body.routine, event)));
  if (!otherExit) ran.add(exit);
  for (const statement of [...ran]) {
    for (let above = statement?.parent; above; above = above.parent) ran.add(above);
  }
  const lastLine = Math.max(0, ...[...ran].map((statement) => statement?.line ?? 0));
  const wayOut = statements.find(({ kind, line }) =>
    (kind === "return" || kind === "throw") && line >= lastLine
  );
  const reach = trace.result(body.frame)?.kind === "unset" ? lastLine : wayOut?.line ?? Infinity;
  const wasReached = ({ parent, line }: RoutineStatement): boolean => !parent && line <= reach;
  const read = statements.filter((statement) => ran.has(statement) || wasReached(statement))
    .filter((statement) =>
      partsRead(statement).some((part) => part.kind !== "call" && isWanted(part.code))
    );
  const told = new Set(body.routine.parameters.map(({ name }) => name));
  for (const statement of read.slice(0, MAX_STATEMENTS_READ)) {
    // An assignment's own row comes after its operands were read.
    const own = body.events.findLast((event) =>
      isAssignment(event) && statementOf(trace, body.routine, event) === statement
    );
    const then = own === undefined ? body : rewound(trace, body, offsetOfEvent(trace, own));
    const { operands } = await valuesOfStatement(searches, { body: then }, statement, {
      withSettings: true,
    });
    const items = statement.kind === "foreach" && operands.length === 1
      ? operands[0]?.value
      : undefined;
    const subject = statement.reads[0]?.code;
    if (items?.kind === "array" && subject === operands[0]?.code && !items.isSizeUnknown) {
      const isComplete = trace.result(body.frame)?.kind !== "unset" &&
        !body.routine.isGenerator && !mayEndEarly(statement, statements);
      const label = statement.item && isComplete ? `${statement.item.name} takes` : "its items are";
      for (const { value } of items.entries) {
        note(byLine, statement.line, () => ({ kind: "operand", label }), label, () => value);
      }
      continue;
    }
    for (const { code, value } of operands) {
      const isShownElsewhere = /[ )]/.test(code) || told.has(code) || /^\$\w+$/.test(code);
      const isMagic = byLine.get(statement.line)?.values().some(({ label }) =>
        code.endsWith(label)
      );
      if (isShownElsewhere || isMagic || !isWanted(code) || statement.parent?.kind === "foreach") {
        continue;
      }
      told.add(code);
      note(
        byLine,
        statement.line,
        () => ({ kind: "operand", label: `${code} =` }),
        code,
        () => value,
      );
    }
  }
}

function mayEndEarly(loop: RoutineStatement, statements: readonly RoutineStatement[]): boolean {
  const isInLoop = ({ parent }: RoutineStatement): boolean =>
    parent !== undefined && (parent === loop || isInLoop(parent));
  return statements.some((inner) =>
    (inner.construct === "break" || ["return", "throw", "exit"].includes(inner.kind)) &&
    isInLoop(inner)
  );
}

/** A template is shown as its author wrote it, with the results of the calls that each line made. */
function sourceOf(
  trace: Trace,
  call: number,
  body: Body | undefined,
  byLine: ValuesByLine,
): Pick<CallViewAnswer, "file" | "lines"> {
  const lines = linesOf(trace, body, byLine);
  const inTemplate = lines.flatMap(({ number, values }) => {
    const place = body && trace.place(body.file.path, number);
    return place?.compiled && place.path !== body?.file.path ? { place, values } : [];
  });
  const file = inTemplate[0]?.place;
  if (!file) return { file: trace.home(call), lines };
  const byNumber = [...Map.groupBy(inTemplate, ({ place }) => place.line)].sort(([a], [b]) =>
    a - b
  );
  return {
    file,
    lines: byNumber.map(([number, parts]) => ({
      number,
      code: trace.source(file.path)?.line(number),
      values: parts.flatMap(({ values }) => values).filter(({ label }) =>
        !COMPILER_NAME.test(label)
      ),
      isExit: false,
    })),
  };
}

function linesOf(trace: Trace, body: Body | undefined, byLine: ValuesByLine): ViewedLine[] {
  const source = body && trace.source(body.file.path);
  const exit = body && sureReturn(trace, body);
  const numbers = body && source
    ? source.range(body.routine.line, body.routine.endLine).map(({ number }) => number)
    : [...byLine.keys()].sort((a, b) => a - b);
  return numbers.filter((number, index) => index < MAX_LINES || byLine.has(number)).map((
    number,
  ) => ({
    number,
    code: source?.line(number),
    values: [...byLine.get(number)?.values() ?? []],
    isExit: exit?.line === number,
  }));
}
