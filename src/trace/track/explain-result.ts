/** One step back from a call's result. */

import { isDeepStrictEqual } from "node:util";
import { partsRead } from "../../php/source/routine-statements.ts";
import { isCompound, leafText, textOf } from "../../php/value.ts";
import { type Body, bodyOf, isAssignment, latestEvents } from "../flow/body.ts";
import { operandsAt } from "../flow/operands.ts";
import { possibleReturns } from "../flow/returns.ts";
import { oddOneOut } from "../flow/odd-one.ts";
import { leadingCall } from "../reader/describe.ts";
import { isModelUpkeep } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { listIn } from "../reader/values.ts";
import { channelRead } from "./crossings.ts";
import { leadsOfReflectedDefault } from "./default-arguments.ts";
import { explainByValue, explainRead } from "./explain-by-value.ts";
import { explainStatement } from "./explain-statement.ts";
import { type Explanation, type Lead, NOTHING, type Sought } from "./leads.ts";
import type { Searches } from "./searches.ts";
import { leavesOf } from "./leaves.ts";
import { Needle } from "./needle.ts";
import { explainRounding } from "./rounding.ts";
import { leadOfCastDate } from "./stored-dates.ts";
import { leadOfComputedProperty, leadOfStoredValue } from "./stored-values.ts";
import { leadOfTable } from "./tables.ts";
import { explainUnfetchedRead, queryOfList } from "./unfetched-reads.ts";
import { leadsOfWrites } from "./write-leads.ts";

const MAX_WALKED = 200;
const READS_CLOCK = /^(now|today|tomorrow|yesterday|current_(date)?time)$/;
const SORTS = /^(u[ak]?sort|sort(by)?(desc)?)$/;
const MAPS = /^(array_)?map$/;

/** Takes a call from project code for an operator, whose result is made of its arguments. */
export async function explainOperator(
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

export async function explainResult(
  searches: Searches,
  lead: Lead & { kind: "result" },
): Promise<Explanation> {
  const { trace } = searches;
  const { call } = lead;
  // Any other row with today's date has it by chance.
  if (READS_CLOCK.test(trace.callee(call).shortName) && !trace.isProject(call)) return NOTHING;
  const sought = { ...lead, needle: lead.needle ?? Needle.ofValue(trace.result(call), lead.key) };
  const read = await explainRead(searches, call, sought) ?? explainUnfetchedRead(trace, call);
  if (read) return read;
  const fetch = fetchWithin(trace, call, sought) ?? leadOfStoredValue(trace, call, sought) ??
    leadOfComputedProperty(trace, call, sought) ?? leadOfCastDate(trace, call);
  if (fetch) return { leads: [fetch] };
  const forwarded = await leadsOfForwardedProperty(searches, call, sought);
  if (forwarded.length > 0) return { leads: forwarded };
  const defaults = await leadsOfReflectedDefault(trace, call, sought);
  if (defaults.length > 0) return { leads: defaults };
  const rounding = explainRounding(trace, call, sought);
  if (rounding) return rounding;
  const position = listHandedOn(trace, call);
  if (position >= 0) {
    // A filter's name is no key of the list.
    const key = trace.arguments(call).some((value) => textOf(value) === lead.key)
      ? undefined
      : lead.key;
    return { leads: [{ ...sought, key, kind: "argument", call, position }] };
  }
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
  const mapper = callbackOfItem(trace, call, sought) ?? callbackOfSum(trace, call);
  if (mapper) return { leads: [{ kind: "result", call: mapper }] };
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
    // A filter's callback that said no gave nothing to the result, nor did one that gave nothing.
    .filter((below) => (trace.tracedResult(below) ?? "FALSE") !== "FALSE")
    .filter((below) => trace.tracedResult(below) !== "NULL" || trace.tracedResult(call) === "NULL")
    // One that gave a yes only chose among the records.
    .filter((below) => trace.tracedResult(below) !== "TRUE" || !lead.field)
    .filter((below) => trace.callee(below).shortName !== "__construct")
    .filter((below) => !onlyDeclares(trace, below) && !isSetterOfRead(trace, below));
  const isOneFunction = new Set(callbacks.map((below) => trace.callee(below))).size === 1;
  const odd = isOneFunction ? oddOneOut(trace, callbacks) : undefined;
  const isAside = SORTS.test(trace.callee(leading).shortName) &&
    lead.key !== "0";
  const query = leading === call ? queryOfList(trace, call) : undefined;
  return {
    leads: [
      ...query ? [{ kind: "found", step: query } as const] : [],
      ...(odd ? [odd] : callbacks.slice(isAside ? -1 : -2)).map((below): Lead => ({
        kind: "result",
        call: below,
        isAside,
      })),
      { kind: "operator", call: leading, key: lead.key, field: lead.field },
    ],
  };
}

/** A library's `__get` that calls nothing may read the property of an object that it wraps, as a resource does. */
async function leadsOfForwardedProperty(
  searches: Searches,
  call: number,
  sought: Sought,
): Promise<Lead[]> {
  const { trace } = searches;
  const isPlainGetter = trace.callee(call).shortName === "__get" && !trace.isProject(call) &&
    trace.after(call) === call + 1;
  const name = isPlainGetter ? textOf(trace.argument(call, 0)) : undefined;
  const writes = name === undefined ? undefined : await searches.projectWritesNamed(name);
  const write = writes?.findLast(({ offset, target, operator, traced }) =>
    offset < trace.start(call) && target.endsWith(`->${name}`) && operator === "=" &&
    traced === trace.tracedResult(call)
  );
  return write ? leadsOfWrites([write], sought) : [];
}

/** The position of the list that a library gave back as it got it, with no project code in between. Otherwise -1. */
function listHandedOn(trace: Trace, call: number): number {
  const traced = trace.tracedResult(call);
  const isHandedOn = traced?.startsWith("[") && traced !== "[]" && !trace.isProject(call) &&
    trace.callee(call).kind === "function" && trace.isFromProject(call) &&
    projectCallsBelow(trace, call).length === 0;
  return isHandedOn && traced ? trace.tracedArguments(call).indexOf(traced) : -1;
}

/** A map calls its callback once for each item, so the item's position tells equal results apart. */
function callbackOfItem(trace: Trace, call: number, { key }: Sought): number | undefined {
  if (key === undefined || trace.isProject(call) || !MAPS.test(trace.callee(call).shortName)) {
    return undefined;
  }
  const list = listIn(trace.result(call));
  const position = list?.entries.findIndex(({ name }) => name === key) ?? -1;
  const item = list?.entries[position]?.value;
  if (!list || !item || isCompound(item)) return undefined;
  const callbacks = projectCallsBelow(trace, call);
  const callback = callbacks[position];
  const isOneEach = list.isSizeUnknown || callbacks.length === list.size;
  return isOneEach && callback && isDeepStrictEqual(trace.result(callback), item)
    ? callback
    : undefined;
}

/** Of the results that a library added up, the one that stands out, or else the last. */
function callbackOfSum(trace: Trace, call: number): number | undefined {
  if (trace.isProject(call) || !/^(sum|avg|average)$/.test(trace.callee(call).shortName)) {
    return undefined;
  }
  const callbacks = projectCallsBelow(trace, call)
    .filter((below) => trace.callee(below).shortName === "{closure}");
  return oddOneOut(trace, callbacks) ?? callbacks.at(-1);
}

/** A trace has no row for a `yield`. Its line is given without values, unless the generator has just set its variable. */
function leadsOfYields(trace: Trace, body: Body): Lead[] {
  const { file, frame, routine, events } = body;
  const yields = routine.statements.filter(({ isYield }) => isYield);
  const [statement, other] = yields;
  const parts = (statement && !other ? partsRead(statement) : []).filter(({ code }) =>
    events.some((event) => isAssignment(event) && event.target === code)
  );
  if (statement && parts.length > 0) return [{ kind: "statement", body, statement, parts }];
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

function isSetterOfRead(trace: Trace, call: number): boolean {
  return trace.callee(call).shortName === "set" && isModelUpkeep(trace, call);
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
