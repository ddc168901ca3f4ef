/** Follows a value back through the run, to the lines that made it and the data that they read. */

import type { OriginStep } from "../answers/track.ts";
import { bodyOf, statementOf } from "../flow/body.ts";
import { Operands, operandsAt } from "../flow/operands.ts";
import { possibleReturns } from "../flow/returns.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { channelRead } from "./crossings.ts";
import { explainByValue, explainRead, explainUnfetchedRead } from "./explain-by-value.ts";
import { explainStatement } from "./explain-statement.ts";
import type { Explanation, FoundStep, Lead, Searches, Sought } from "./leads.ts";
import { Needle } from "./needle.ts";
import { turnWithBadNumber } from "./odd-turn.ts";
import { explainRounding } from "./rounding.ts";
import { leadOfTable } from "./tables.ts";

/** A step that only passes the value on counts half. */
const MAX_STEPS = 10;
/** A chain that would end at such a step may go on for so many more. */
const MAX_EXTRA_STEPS = 4;
const MAX_LEADS = 200;
const NOTHING: Explanation = { leads: [] };

/** A step whose own origins are still being found. `order` is its place among its siblings. */
interface OriginBranch {
  readonly order: number;
  readonly step: Omit<OriginStep, "from">;
  readonly branches: OriginBranch[];
}

interface PendingLead {
  readonly lead: Lead;
  readonly cost: number;
  readonly isGuess: boolean;
  readonly order: number;
  /** The number of the root that it leads back from. */
  readonly root: number;
  /** The step that it explains only passed the value on. */
  readonly isAfterCopy?: boolean;
  /** Where its step goes. */
  readonly into: OriginBranch[];
}

/** One tree for each root. The cheapest lead is followed first, until there are enough steps. */
export async function findOrigins(
  searches: Searches,
  roots: readonly Lead[],
): Promise<OriginStep[]> {
  const top: OriginBranch[] = [];
  const queue: PendingLead[] = roots.map((lead, order) => ({
    lead,
    cost: 2 * order,
    isGuess: false,
    into: top,
    order,
    root: order,
  }));
  const seen = new Set<string>();
  const rootOfStep = new Map<string, number>();
  let [room, order] = [MAX_STEPS, roots.length];
  for (let turn = 0; turn < MAX_LEADS && room > -MAX_EXTRA_STEPS; turn++) {
    const next = queue.sort((a, b) => a.cost - b.cost).shift();
    if (!next) break;
    if (room <= 0 && !next.isAfterCopy) continue;
    if (!isNew(seen, identityOf(next.lead))) continue;
    const { step, leads, isLoop } = await explain(searches, next.lead);
    let { into, cost, isAfterCopy } = next;
    let isGuess = next.isGuess || next.lead.isGuess === true;
    const isBlank = step !== undefined && isSourceless(step) && into !== top;
    // Another root's tree has this step with these values, and what it was made from.
    const isToldElsewhere = step?.event.kind === "statement" && !step.event.isCopy &&
      (rootOfStep.get(identityOfStep(step)) ?? next.root) !== next.root;
    if (isToldElsewhere) continue;
    if (step) rootOfStep.set(identityOfStep(step), next.root);
    const isShown = step && !isBlank && isNew(seen, identityOfStep(step)) &&
      isNew(seen, `${step.call} ${step.place.line} ${step.event.kind} ${step.place.path}`);
    if (isShown) {
      const branches: OriginBranch[] = [];
      into.push({ order: next.order, step: { ...step, isGuess }, branches });
      const weight = step.event.kind === "statement" && step.event.isCopy ? 0.5 : 1;
      [into, cost, isGuess] = [branches, cost + weight, false];
      isAfterCopy = weight < 1 || isLoop || room <= 0 && leads.length === 1;
      room -= weight;
    }
    for (const [index, lead] of leads.entries()) {
      const place = into === next.into && index === 0 ? next.order : order++;
      queue.push({
        lead,
        cost: cost + index / 4,
        isGuess,
        isAfterCopy,
        into,
        order: place,
        root: next.root,
      });
    }
  }
  const telling = top.filter(({ step, branches }) => !isSourceless(step) || branches.length > 0);
  return finished(telling.length > 0 ? telling : top);
}

/** A line of a library whose source is not at hand tells nothing. */
function isSourceless({ event }: FoundStep): boolean {
  return event.kind === "first" && event.code === "";
}

function finished(branches: readonly OriginBranch[]): OriginStep[] {
  return branches.toSorted((a, b) => a.order - b.order)
    .map(({ step, branches }) => ({ ...step, from: finished(branches) }));
}

function isNew(seen: Set<string>, identity: string): boolean {
  return seen.size < seen.add(identity).size;
}

function identityOf(lead: Lead): string {
  const sought = `${lead.key} ${lead.needle?.text} ${lead.isFirst}`;
  switch (lead.kind) {
    case "assignment":
      return `${lead.assignment.offset} ${sought}`;
    case "statement":
      return `${lead.body.frame}:${lead.statement.line} ${sought}`;
    case "found":
      return `found ${identityOfStep(lead.step)}`;
    default:
      return `${lead.kind} ${lead.call} ${lead.kind === "argument" && lead.position} ${sought}`;
  }
}

/** A statement is shown once for each set of values, however many calls ran it. */
function identityOfStep({ place, event, call }: FoundStep): string {
  if (event.kind === "input") return JSON.stringify(event);
  const values = event.kind === "statement"
    ? event.statement.operands
    : event.kind === "read" && event.value;
  if (event.kind === "statement" && event.isUpdate) return `${place.path}:${place.line} #${call}`;
  const isPlain = event.kind === "statement" && event.isCopy;
  return `${place.path}:${place.line} ${event.kind} ${isPlain ? "" : JSON.stringify(values)}`;
}

async function explain(searches: Searches, lead: Lead): Promise<Explanation> {
  const { trace } = searches;
  switch (lead.kind) {
    case "found":
      return { step: lead.step, leads: lead.leads ?? [] };
    case "statement": {
      const operands = new Operands(trace, lead.body, lead.statement);
      return await explainStatement(searches, operands, lead.statement.reads, lead);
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
  const assignment = await turnWithBadNumber(trace, lead.turns ?? []) ?? lead.assignment;
  const { frame, offset, file, line, operator, traced } = assignment;
  const body = trace.isProject(frame) ? await bodyOf(trace, frame, offset) : undefined;
  const statement = body && statementOf(trace, body.routine, assignment);
  if (body && statement) {
    const operands = new Operands(trace, body, statement);
    const isUpdate = !operator.startsWith("=");
    // The row of `$sum += $line['price']` has the value of its right side.
    const added = isUpdate && traced !== "" && statement.reads[0]?.kind === "member"
      ? Needle.ofValue(parseTracedValue(traced))
      : undefined;
    const sought = { ...lead, needle: lead.needle ?? added, isUpdate };
    return await explainStatement(searches, operands, statement.reads, sought);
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
  return await explainByValue(searches, point, lead) ?? NOTHING;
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
  const point = { frame: trace.parent(call), before: trace.start(call), place: trace.site(call) };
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
  const fetch = fetchWithin(trace, call, sought);
  if (fetch) return { leads: [{ ...sought, kind: "result", call: fetch }] };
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
  const callbacks = projectCallsBelow(trace, leading).filter((below) => trace.tracedResult(below));
  return {
    leads: [
      ...callbacks.slice(-2).map((below): Lead => ({ kind: "result", call: below })),
      { kind: "operator", call: leading, key: lead.key },
    ],
  };
}

/** The last read from the database, in a project's call of a library, that gave the value. */
function fetchWithin(trace: Trace, call: number, { needle }: Sought): number | undefined {
  if (!needle || trace.isProject(call) || !trace.isFromProject(call)) return undefined;
  const within = { from: call + 1, to: trace.after(call) };
  const fetch = [...trace.callsOf((callee) => channelRead(callee) === "database", within)]
    .findLast((each) => needle.findTraced(trace.tracedResult(each)));
  // A project's callback in it, such as an accessor, may have made the value anew.
  const wasRemade = projectCallsBelow(trace, call).some((below) =>
    needle.findTraced(trace.tracedResult(below))?.isInObject === false
  );
  return wasRemade ? undefined : fetch;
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
