/** One step back from a place that had a value. */

import { toBytes } from "../../bytes.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { entriesIn } from "../../php/value.ts";
import { type Body, bodyOf, isAssignment, rewound, routineOf, statementOf } from "../flow/body.ts";
import { Operands, operandsAt } from "../flow/operands.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { leadsOfDefault, leadsOfFilledArgument, namedArgumentFor } from "./default-arguments.ts";
import { explainByValue } from "./explain-by-value.ts";
import { explainOperator, explainResult } from "./explain-result.ts";
import { explainStatement } from "./explain-statement.ts";
import { explainInjection } from "./injection.ts";
import { type Explanation, type Lead, NOTHING } from "./leads.ts";
import { SUPERGLOBAL } from "./request-fields.ts";
import type { Searches } from "./searches.ts";
import { codeAt } from "./literals.ts";
import { Needle } from "./needle.ts";
import { turnWithBadNumber, twinOf } from "./odd-turn.ts";
import { itemOfTemplateLoop, listAfterEmptyFlag } from "./template-engine.ts";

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
  const list = listAfterEmptyFlag(trace, lead.assignment);
  if (list) return { leads: [{ kind: "assignment", assignment: list }] };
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
      ...itemOfTemplateLoop(operands, assignment, lead),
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
  if (position >= 0 && trace.argument(frame, position)) {
    // The property's own name is no key within the argument.
    const key = assignment.target === `$this->${lead.key}` ? undefined : lead.key;
    return { leads: [{ ...lead, key, kind: "argument", call: frame, position }] };
  }
  const defaults = position >= 0 ? await leadsOfDefault(trace, frame, position) : [];
  if (defaults.length > 0) return { leads: defaults };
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
  // The first row that has a request's field may be any that was given the whole `$_GET`.
  const isRequest = lead.isFirst && SUPERGLOBAL.test(expression?.args[position]?.code ?? "");
  if (operands && expression && !isRequest) {
    const isDirect = expression.isPositional &&
      [trace.callee(call).shortName, ""].includes(expression.name);
    const named = await namedArgumentFor(trace, call, expression, position);
    if (named === "default") return { leads: await leadsOfDefault(trace, call, position) };
    const parts = named
      ? [named]
      : isDirect
      ? expression.args.slice(position, position + 1)
      : expression.args;
    // `...$terms` gives each parameter the entry of its name.
    const parameter = expression.isPositional || named
      ? undefined
      : (await routineOf(trace, call))?.parameters[position];
    const key = lead.key ?? (parameter && toBytes(parameter.name.slice(1)));
    return await explainStatement(searches, operands, parts, { ...lead, key, needle });
  }
  // `$model->qty = 2` calls `__set`.
  if (operands && /^(__set|offsetset)$/.test(trace.callee(call).shortName)) {
    return await explainStatement(searches, operands, operands.statement.reads, {
      ...lead,
      needle,
    });
  }
  const defaults = await leadsOfFilledArgument(trace, call, position);
  if (defaults.length > 0) return { leads: defaults };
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
  return await explainByValue(searches, point, { ...lead, needle }) ??
    await explainInjection(trace, call, position);
}
