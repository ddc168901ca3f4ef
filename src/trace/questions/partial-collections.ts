/** A collection that a join filled has only the rows that met the query's conditions, and passes for whole. */

import { toText } from "../../bytes.ts";
import { tokensOfSql } from "../../php/sql.ts";
import { textOf } from "../../php/value.ts";
import type { FetchJoin } from "../../project/framework-calls.ts";
import type { SilentFailure } from "../answers/story.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { firstOfEach } from "./repeats.ts";

const MAX_FILLINGS = 200;
const MAX_ENTITIES = 2000;

export function partialCollections(trace: Trace): SilentFailure[] {
  return trace.frameworks.fetchJoins.flatMap((join) => {
    const fillings = trace.callsOf(({ name }) => name === join.filler).take(MAX_FILLINGS)
      .map((filling) => ({
        filling,
        asked: trace.stack(filling).find((call) => trace.isFromProject(call)) ?? 0,
        field: toText(textOf(trace.argument(filling, join.fieldAt)) ?? ""),
      })).filter(({ asked }) => asked > 0);
    return firstOfEach(fillings, ({ asked, field }) => `${asked} ${field}`)
      .flatMap(({ filling, asked, field }): SilentFailure[] => {
        const entity = trace.argument(filling, 0);
        const path = `${textOf(trace.argument(filling, join.aliasAt))}.${field}`;
        if (entity?.kind !== "object" || !isNarrowed(queryOf(trace, join, asked), path)) return [];
        const { className } = entity;
        const reader = otherReader(trace, join, { asked, className, field });
        if (reader === undefined) return [];
        const readAt = trace.site(reader);
        const fault = { kind: "partialCollection", className, field, readAt } as const;
        return [{ call: describeCall(trace, asked), count: 1, isGrave: true, fault }];
      });
  });
}

function queryOf(trace: Trace, { query }: FetchJoin, asked: number): string {
  const range = { from: trace.parent(asked), to: trace.after(asked) };
  const given = trace.callsOf(({ name }) => name === query, range).toArray().at(-1);
  return given === undefined ? "" : toText(textOf(trace.argument(given, 0)) ?? "");
}

/** A condition names the alias under which the query joins `path`. */
function isNarrowed(query: string, path: string): boolean {
  const tokens = tokensOfSql(query);
  const isWord = (at: number, words: RegExp): boolean => words.test(tokens[at] ?? "");
  const join = tokens.findIndex((_, at) =>
    isWord(at, /^join$/i) && tokens.slice(at + 1, at + 4).join("") === path
  );
  if (join < 0) return false;
  const alias = tokens[join + (isWord(join + 4, /^as$/i) ? 5 : 4)];
  let isCondition = false;
  return tokens.some((token, at) => {
    if (isWord(at, /^(where|with|join|order|group)$/i)) isCondition = isWord(at, /^w/i);
    return isCondition && at > join && token === alias && tokens[at - 1] !== ".";
  });
}

/** The first method of the entity that reads the field for code which did not ask for that query. */
function otherReader(
  trace: Trace,
  { entityMaker, forgetters }: FetchJoin,
  { asked, className, field }: { asked: number; className: string; field: string },
): number | undefined {
  const later = { from: trace.after(asked), to: Infinity };
  const [to = Infinity] = trace.callsOf(({ name }) => forgetters.includes(name), later);
  const [loadedAgain = Infinity] = trace.callsOf(({ name }) => name === entityMaker, later)
    .take(MAX_ENTITIES).filter((call) => textOf(trace.argument(call, 0)) === className);
  // The outermost function is a controller, a listener or a command.
  const asker = trace.stack(asked).filter((frame) =>
    trace.isProject(frame) && trace.callee(frame).kind === "function"
  ).toArray().at(-1);
  const from = Math.min(loadedAgain, asker === undefined ? Infinity : trace.after(asker));
  return trace.callsOf(
    (callee) =>
      callee.name.startsWith(`${className}::`) && callee.shortName !== "__construct" &&
      trace.mentions(callee, `$this->${field}`),
    { from, to },
  ).find((call) => trace.isFromProject(call));
}
