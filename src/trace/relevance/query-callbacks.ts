/** A framework lets the project's callbacks change a query that it builds, far from the line that asked. */

import { toBytes } from "../../bytes.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { textOf } from "../../php/value.ts";
import { type Body, isAssignment, lineOfEvent, spans } from "../flow/body.ts";
import { fragmentsOfQuery } from "../questions/query-fragments.ts";
import { leadingCall } from "../reader/describe.ts";
import { projectCallsBelow } from "../reader/own-calls.ts";
import { publishedFolderOf } from "../reader/published-code.ts";
import type { Trace } from "../reader/trace.ts";
import { sentSql } from "../track/queries.ts";
import { BUILDER } from "./project-calls.ts";
import type { Clue } from "./rank.ts";

const MAX_CALLBACKS = 3;
/** A filter is asked once for each table of a query. */
const MAX_FILTER_CALLS = 20;
const WEIGHT = 20;
const CHOOSES_ROWS = /where|join|having|order|latest|oldest|^(and|or|in|like|between)$/;

/** The callbacks that ran within the function `sender` before it sent the query, and changed something. */
export function cluesOfQueryCallbacks(
  trace: Trace,
  { text, sender }: { readonly text: string; readonly sender: string },
): Clue[] {
  const sent = senderOf(trace, text);
  const builder = trace.stack(sent).find((frame) => trace.callee(frame).name === sender);
  if (builder === undefined || trace.isProject(builder)) return [];
  const changes = [...projectCallsBelow(trace, builder)]
    .filter((call) => call < sent && publishedFolderOf(trace, trace.callee(call)) === undefined)
    .flatMap((call) => changeBy(trace, call) ?? []).slice(-MAX_CALLBACKS);
  return changes.map((point) => ({ ...point, weight: WEIGHT / changes.length, isTelling: true }));
}

function senderOf(trace: Trace, text: string): number {
  const wanted = toBytes(text).trim();
  return sentSql(trace).find(({ sql }) => sql.trim() === wanted)?.call ?? 0;
}

/** The last line of each other project function that gave the query a part, such as a relation or a filter. */
export function cluesOfFragments(trace: Trace, text: string, weight = WEIGHT): Clue[] {
  const sent = senderOf(trace, text);
  const fragments = fragmentsOfQuery(trace, sent, toBytes(text)).filter(({ frame, event, words }) =>
    !trace.contains(frame, sent) && words.some((word) => CHOOSES_ROWS.test(word)) &&
    event !== undefined
  );
  const latest = [...new Map(fragments.map((each) => [each.frame, each])).values()]
    .slice(-MAX_CALLBACKS);
  return latest.map(({ frame, event = 0 }) => ({
    call: frame,
    offset: trace.end(frame),
    line: lineOfEvent(trace, event),
    weight: weight / latest.length,
    isTelling: true,
  }));
}

/** The project's filters that added a condition to the query, and the line that last enabled one. */
export function cluesOfQueryFilters(trace: Trace, text: string): Clue[] {
  const [sent, sql] = [senderOf(trace, text), toBytes(text)];
  return trace.frameworks.queryFilters.flatMap(({ method, enabler }) => {
    const calls = trace.callsOf(({ shortName }) => shortName === method, { to: sent }).toArray();
    const filter = calls.slice(-MAX_FILTER_CALLS).findLast((call) => {
      const condition = textOf(trace.result(call));
      return condition && sql.includes(condition);
    });
    if (filter === undefined) return [];
    const enabled = trace.callsNamed(enabler, { to: filter })
      .filter((call) => trace.isFromProject(call)).toArray().slice(-1);
    return [filter, ...enabled]
      .map((call) => ({ call, offset: trace.end(call), weight: WEIGHT, isTelling: true }));
  });
}

/** The method of a relation that a read loaded, if it does more than name the other model. */
export function cluesOfRelation(trace: Trace, fetch: number): Clue[] {
  const read = leadingCall(trace, fetch);
  const [relation] = trace.callee(read).shortName === "__get" ? projectCallsBelow(trace, read) : [];
  const isNarrowed = relation !== undefined && relation < fetch &&
    trace.callee(relation).shortName === textOf(trace.argument(read, 0))?.toLowerCase() &&
    trace.children(relation).filter((call) => trace.isFromProject(call)).toArray().length > 1;
  return isNarrowed
    ? [{ call: relation, offset: trace.end(relation), weight: 2, isTelling: true }]
    : [];
}

/** The project's named scopes that a library called with the query's builder, as the statement ran. */
export function cluesOfScopes(trace: Trace, { events }: Body, statement: RoutineStatement): Clue[] {
  const scopes = events.flatMap((event) =>
    isAssignment(event) || !spans(statement, trace.line(event)) || trace.isProject(event)
      ? []
      : [...projectCallsBelow(trace, event)]
  ).filter((call) =>
    trace.callee(call).shortName !== "{closure}" &&
    BUILDER.test(trace.tracedArguments(call)[0] ?? "")
  ).slice(-MAX_CALLBACKS);
  return scopes.map((call) => ({
    call,
    offset: trace.end(call),
    weight: WEIGHT / scopes.length,
    isTelling: true,
  }));
}

/** A filter gives back another value. An action tells the query's object, and ignores the result. */
function changeBy(trace: Trace, call: number): Omit<Clue, "weight"> | undefined {
  const [given = ""] = trace.tracedArguments(call);
  const result = trace.tracedResult(call) ?? "NULL";
  if (!given.startsWith("class ")) {
    return result === "NULL" || result === given ? undefined : { call, offset: trace.end(call) };
  }
  const setter = [...trace.children(call)].findLast((child) =>
    !trace.isProject(child) && trace.callee(child).name.includes("::") &&
    trace.callee(child).shortName !== "__construct" && trace.tracedResult(child) === undefined
  );
  return setter === undefined
    ? undefined
    : { call, offset: trace.end(setter), line: trace.line(setter) };
}
