/** One step back from a place that had a value. */

import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { entriesIn, leafText } from "../../php/value.ts";
import {
  type Body,
  bodyOf,
  isAssignment,
  latestEvents,
  rewound,
  statementOf,
} from "../flow/body.ts";
import { Operands, operandsAt } from "../flow/operands.ts";
import { possibleReturns } from "../flow/returns.ts";
import { oddOneOut } from "../flow/odd-one.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { channelRead } from "./crossings.ts";
import { explainByValue, explainRead, explainUnfetchedRead } from "./explain-by-value.ts";
import { explainStatement } from "./explain-statement.ts";
import type { Explanation, Lead, Searches, Sought } from "./leads.ts";
import { codeAt } from "./literals.ts";
import { leavesOf } from "./leaves.ts";
import { Needle } from "./needle.ts";
import { turnWithBadNumber, twinOf } from "./odd-turn.ts";
import { explainRounding } from "./rounding.ts";
import { leadOfComputedProperty, leadOfStoredValue } from "./stored-values.ts";
import { leadOfTable } from "./tables.ts";
import { leadsOfWrites } from "./write-leads.ts";

const NOTHING: Explanation = { leads: [] };
const MAX_WALKED = 200;

export async function explainLead(searches: Searches, lead: Lead): Promise<Explanation> {
  const { trace } = searches;
  switch (lead.kind) {
    case "found":
      return { step: lead.step, leads: lead.leads ?? [] };
    case "statement": {
      const operands = new Operands(trace, lead.body, lead.statement);
      const { parts = lead.statement.reads, ...sought } = lead;
      return await explainStatement(searches, operands, parts, sought);
    }
    case "assignment":
      return await explainAssignment(searches, lead);
    case "argument":
      return await explainArgument(searches, lead);
    case "operator":
      return await explainOperator(searches, lead.call, lead) ?? NOTHING;
    case "result":
      return await explainResult(searches, lead);
  }
}

async function explainAssignment(
  searches: Searches,
  lead: Lead & { kind: "assignment" },
): Promise<Explanation> {
  const { trace } = searches;
  const { turns = [], isTurnOpen } = lead;
  const assignment = await turnWithBadNumber(trace, isTurnOpen ? turns : []) ?? lead.assignment;
  const { frame, offset, file, line, operator, traced } = assignment;
  const body = trace.isProject(frame) ? await bodyOf(trace, frame, offset) : undefined;
  const statement = body && statementOf(trace, body.routine, assignment);
  if (body && statement) {
    const operands = new Operands(
      trace,
      beforeDestructuring(trace, body, statement, assignment),
      statement,
    );
    const isUpdate = !operator.startsWith("=");
    // The row of `$sum += $line['price']` has the value of its right side.
    const added = isUpdate && traced !== "" && statement.reads[0]?.kind === "member"
      ? Needle.ofValue(parseTracedValue(traced))
      : undefined;
    const sought = {
      ...lead,
      needle: lead.needle ?? added,
      isUpdate,
      turn: turns.toReversed().indexOf(assignment) + 1,
    };
    const explained = await explainStatement(searches, operands, statement.reads, sought);
    const twin = isUpdate ? twinOf(trace, assignment, turns) : undefined;
    return twin
      ? { ...explained, leads: [...explained.leads, { kind: "assignment", assignment: twin }] }
      : explained;
  }
  // A promoted property is written on the constructor's first line, by no statement.
  const position =
    body?.routine.parameters.findIndex(({ name }) =>
      `$this->${name.slice(1)}` === assignment.target
    ) ?? -1;
  if (position >= 0 && position < trace.tracedArguments(frame).length) {
    return { leads: [{ ...lead, kind: "argument", call: frame, position }] };
  }
  const point = { frame, before: offset, place: trace.place(file, line) };
  const explained = await explainByValue(searches, point, lead);
  if (explained || !body || point.place.compiled) return explained ?? NOTHING;
  // Which of the line's statements it was is not known, so the line is given whole.
  const event = { kind: "literal", code: codeAt(trace, point.place) } as const;
  return { step: { place: point.place, call: frame, event }, leads: [] };
}

/** `[$a, $b] = …` leaves a row for each variable, and has read its right side before the first. */
function beforeDestructuring(
  trace: Trace,
  body: Body,
  { targets: [list] }: RoutineStatement,
  { target }: Assignment,
): Body {
  const earlier = list?.kind === "array"
    ? list.items.findIndex(({ value }) => value.code === target)
    : 0;
  const first = earlier > 0 ? body.events.at(-earlier) : undefined;
  return first !== undefined && isAssignment(first) ? rewound(trace, body, first.offset) : body;
}

async function explainArgument(
  searches: Searches,
  lead: Lead & { kind: "argument" },
): Promise<Explanation> {
  const { trace } = searches;
  const { call, position } = lead;
  const needle = lead.needle ?? Needle.ofValue(trace.argument(call, position));
  const operands = trace.isProject(trace.parent(call)) ? await operandsAt(trace, call) : undefined;
  const expression = operands?.expressionOf(call);
  if (operands && expression) {
    const isDirect = expression.isPositional &&
      [trace.callee(call).shortName, ""].includes(expression.name);
    const parts = isDirect ? expression.args.slice(position, position + 1) : expression.args;
    return await explainStatement(searches, operands, parts, { ...lead, needle });
  }
  // `$model->qty = 2` calls `__set`.
  if (operands && /^(__set|offsetset)$/.test(trace.callee(call).shortName)) {
    return await explainStatement(searches, operands, operands.statement.reads, {
      ...lead,
      needle,
    });
  }
  const mapper = trace.parent(call);
  // A built-in such as `array_map` took it from an array that project code gave it.
  const lists = trace.callee(mapper).kind === "builtin" && trace.isFromProject(mapper)
    ? trace.arguments(mapper).map((value) =>
      entriesIn(value).find((item) => needle?.find(item.value)?.keys.length === 0)?.name
    )
    : [];
  const list = lists.findIndex((key) => key !== undefined);
  if (list >= 0) {
    const key = lists[list];
    return {
      leads: [{ kind: "argument", call: mapper, position: list, needle: needle?.under(key), key }],
    };
  }
  const point = { frame: mapper, before: trace.start(call), place: trace.site(call) };
  return await explainByValue(searches, point, { ...lead, needle }) ?? NOTHING;
}

/** Takes a call from project code for an operator, whose result is made of its arguments. */
async function explainOperator(
  searches: Searches,
  call: number,
  lead: Lead,
): Promise<Explanation | undefined> {
  const { trace } = searches;
  const operands = trace.isProject(trace.parent(call)) ? await operandsAt(trace, call) : undefined;
  const expression = operands?.expressionOf(call);
  if (!operands || !expression) return undefined;
  return await explainStatement(searches, operands, [expression], {
    ...lead,
    callAsOperator: call,
  });
}

async function explainResult(
  searches: Searches,
  lead: Lead & { kind: "result" },
): Promise<Explanation> {
  const { trace } = searches;
  const { call } = lead;
  const sought = { ...lead, needle: lead.needle ?? Needle.ofValue(trace.result(call), lead.key) };
  const read = await explainRead(searches, call, sought) ?? explainUnfetchedRead(trace, call);
  if (read) return read;
  const fetch = fetchWithin(trace, call, sought) ?? leadOfStoredValue(trace, call, sought) ??
    leadOfComputedProperty(trace, call, sought);
  if (fetch) return { leads: [fetch] };
  const rounding = explainRounding(trace, call, sought);
  if (rounding) return rounding;
  const table = trace.callee(call).kind === "builtin"
    ? undefined
    : await leadOfTable(searches, call, sought);
  if (table) return { leads: [table] };
  const body = trace.isProject(call) ? await bodyOf(trace, call) : undefined;
  const returns = body ? possibleReturns(trace, body) : [];
  if (body && returns.length > 0) {
    const isGuess = returns.length > 1;
    return {
      leads: returns.slice(0, 2).map((statement) => ({
        ...sought,
        kind: "statement",
        body,
        statement,
        isGuess,
      })),
    };
  }
  const yields = body && !trace.home(call)?.compiled ? leadsOfYields(trace, body) : [];
  if (yields.length > 0 && !trace.result(call)) return { leads: yields };
  if (
    body && !body.routine.isGenerator && trace.tracedResult(call) === "NULL" &&
    Number.isFinite(body.routine.endLine)
  ) {
    const place = trace.place(body.file.path, body.routine.endLine);
    return {
      step: { place, call, event: { kind: "end", name: trace.callee(call).name } },
      leads: [],
    };
  }
  const isPlainBuiltin = trace.callee(call).kind === "builtin" && trace.after(call) === call + 1;
  const asOperator = isPlainBuiltin && await explainOperator(searches, call, sought);
  const explained = asOperator ||
    await explainByValue(searches, { frame: call, before: trace.end(call) }, sought);
  if (explained) return explained;
  // Vendor code made it in a way that values do not show, from callbacks' results or arguments.
  const leading = trace.isProject(call) ? 0 : leadingCall(trace, call);
  if (!leading) return NOTHING;
  if (/^array_walk/.test(trace.callee(leading).name)) return explainWalk(trace, leading, sought);
  const callbacks = projectCallsBelow(trace, leading)
    // A filter's callback that said no gave nothing to the result.
    .filter((below) => (trace.tracedResult(below) ?? "FALSE") !== "FALSE")
    .filter((below) => !onlyDeclares(trace, below));
  const isOneFunction = new Set(callbacks.map((below) => trace.callee(below))).size === 1;
  const odd = isOneFunction ? oddOneOut(trace, callbacks) : undefined;
  return {
    leads: [
      ...(odd ? [odd] : callbacks.slice(-2)).map((below): Lead => ({
        kind: "result",
        call: below,
      })),
      { kind: "operator", call: leading, key: lead.key },
    ],
  };
}

/** A trace has no row for a `yield`, so its line is given without values. */
function leadsOfYields(trace: Trace, { file, frame, routine }: Body): Lead[] {
  const yields = routine.statements.filter(({ isYield }) => isYield);
  return yields.slice(0, 2).map(({ line, code }) => ({
    kind: "found",
    step: { place: trace.place(file.path, line), call: frame, event: { kind: "literal", code } },
    isGuess: yields.length > 1,
  }));
}

/** The callback of `array_walk` writes through its reference, and its result counts for nothing. */
function explainWalk(trace: Trace, walk: number, sought: Sought): Explanation {
  const writes = projectCallsBelow(trace, walk).slice(-MAX_WALKED)
    .flatMap((callback) => latestEvents(trace, callback, Infinity).filter(isAssignment).slice(-1));
  return {
    leads: [...leadsOfWrites(writes.toReversed(), sought), { kind: "operator", call: walk }],
  };
}

/** The last read from the database, in a project's call of a library, that gave the value. */
function fetchWithin(trace: Trace, call: number, sought: Sought): Lead | undefined {
  const { needle } = sought;
  if (!needle || trace.isProject(call) || !trace.isFromProject(call)) return undefined;
  const within = { from: call + 1, to: trace.after(call) };
  const fetches = [...trace.callsOf((callee) => channelRead(callee) === "database", within)];
  const fetch = fetches.findLast((each) => needle.findTraced(trace.tracedResult(each)));
  // A project's callback in it, such as an accessor, may have made the value anew.
  const wasRemade = projectCallsBelow(trace, call).some((below) =>
    needle.findTraced(trace.tracedResult(below))?.isInObject === false
  );
  if (wasRemade) return undefined;
  if (fetch) return { ...sought, kind: "result", call: fetch };
  // The one value of a sum or a count comes under a name that the library chose.
  const last = fetches.at(-1);
  const fetched = last && trace.result(last);
  const [only, other] = fetched ? leavesOf(fetched) : [];
  if (!last || !only || other || leafText(only.leaf) !== needle.text) return undefined;
  const key = only.keys.at(-1);
  return { needle: needle.under(key), key, kind: "result", call: last };
}

/** A library asks for settings, such as a model's casts, by a callback that gets nothing. */
function onlyDeclares(trace: Trace, call: number): boolean {
  return trace.tracedArguments(call).length === 0 && trace.after(call) === call + 1 &&
    trace.result(call)?.kind === "array";
}

function projectCallsBelow(trace: Trace, call: number): number[] {
  const found: number[] = [];
  for (let below = call + 1; below < trace.after(call);) {
    const isCallback = trace.isProject(below) && trace.callee(below).kind === "function";
    if (isCallback) found.push(below);
    below = isCallback ? trace.after(below) : below + 1;
  }
  return found;
}
