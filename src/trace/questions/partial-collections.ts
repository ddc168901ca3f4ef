/** A collection that a join filled has only the rows that the query's conditions and limit left, and passes for whole. */

import { toBytes, toText } from "../../bytes.ts";
import { outerKeywordAt, tokensOfSql } from "../../php/sql.ts";
import { textOf } from "../../php/value.ts";
import type { FetchJoin } from "../../project/framework-calls.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure, SilentFault } from "../answers/failures.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { sentSql } from "../track/queries.ts";
import { authorsOf, fragmentsOfQuery } from "./query-fragments.ts";
import { quotedCall } from "./quoted-statements.ts";
import { firstOfEach } from "./repeats.ts";

const MAX_FILLINGS = 200;
const MAX_ENTITIES = 2000;

/** The first time that the project's call `asked` had a join fill a field. */
interface Filling {
  readonly asked: number;
  readonly className: string;
  readonly field: string;
  /** The field as the query names it, such as `o.invoices`. */
  readonly path: string;
}

export async function partialCollections(trace: Trace): Promise<SilentFailure[]> {
  const found: SilentFailure[] = [];
  for (const join of trace.frameworks.fetchJoins) {
    for (const filling of fillingsBy(trace, join)) {
      const { asked, path } = filling;
      const fault = faultOf(trace, join, filling);
      if (!fault) continue;
      const caller = trace.parent(asked);
      const lines = [
        ...await linesOfJoin(trace, asked, queryOf(trace, join, asked), path),
        ...trace.isFromProject(caller) ? [await quotedCall(trace, caller)] : [],
      ];
      found.push({ call: describeCall(trace, asked), count: 1, isGrave: true, fault, lines });
    }
  }
  return found;
}

function fillingsBy(trace: Trace, { filler, fieldAt, aliasAt }: FetchJoin): Filling[] {
  const fillings = trace.callsNamed(filler).take(MAX_FILLINGS).flatMap(
    (call) => {
      const asked = trace.stack(call).find((frame) => trace.isFromProject(frame));
      const entity = trace.argument(call, 0);
      const field = toText(textOf(trace.argument(call, fieldAt)) ?? "");
      const path = `${textOf(trace.argument(call, aliasAt))}.${field}`;
      return asked && entity?.kind === "object"
        ? [{ asked, className: entity.className, field, path }]
        : [];
    },
  );
  return firstOfEach(fillings, ({ asked, field }) => `${asked} ${field}`);
}

function faultOf(trace: Trace, join: FetchJoin, filling: Filling): SilentFault | undefined {
  const { asked, className, field, path } = filling;
  // A paginator limits a query of ids, and then joins without a limit.
  const isLimited = sentSql(trace, asked).some(({ sql }) =>
    !/^select distinct/i.test(sql) && outerKeywordAt(sql, "join") >= 0 &&
    outerKeywordAt(sql, "limit") >= 0
  );
  if (isLimited) return { kind: "limitedJoin", className, field };
  const reader = isNarrowed(queryOf(trace, join, asked), path) && otherReader(trace, join, filling);
  return reader
    ? { kind: "partialCollection", className, field, readAt: trace.site(reader) }
    : undefined;
}

/** The lines that select the joined rows, join them and narrow them. */
function linesOfJoin(
  trace: Trace,
  asked: number,
  query: string,
  path: string,
): Promise<QuotedLine[]> {
  const alias = aliasOf(tokensOfSql(query), path)?.name.toLowerCase() ?? "";
  return authorsOf(
    trace,
    fragmentsOfQuery(trace, asked, toBytes(query)),
    (words) => words.includes(alias),
  );
}

/** The name under which the query joins `path`, and where that join begins. */
function aliasOf(
  tokens: readonly string[],
  path: string,
): { name: string; join: number } | undefined {
  const join = tokens.findIndex((token, at) =>
    /^join$/i.test(token) && tokens.slice(at + 1, at + 4).join("") === path
  );
  const name = tokens[join + (/^as$/i.test(tokens[join + 4] ?? "") ? 5 : 4)];
  return join < 0 || name === undefined ? undefined : { name, join };
}

function queryOf(trace: Trace, { query }: FetchJoin, asked: number): string {
  const range = { from: trace.parent(asked), to: trace.after(asked) };
  const given = trace.callsNamed(query, range).toArray().at(-1);
  return given === undefined ? "" : toText(textOf(trace.argument(given, 0)) ?? "");
}

/** A condition names the alias under which the query joins `path`. */
function isNarrowed(query: string, path: string): boolean {
  const tokens = tokensOfSql(query);
  const isWord = (at: number, words: RegExp): boolean => words.test(tokens[at] ?? "");
  const alias = aliasOf(tokens, path);
  if (!alias) return false;
  let isCondition = false;
  return tokens.some((token, at) => {
    if (isWord(at, /^(where|with|join|order|group)$/i)) isCondition = isWord(at, /^w/i);
    return isCondition && at > alias.join && token === alias.name && tokens[at - 1] !== ".";
  });
}

/** The first method of the entity that reads the field for code which did not ask for that query. */
function otherReader(
  trace: Trace,
  { entityMaker, forgetters }: FetchJoin,
  { asked, className, field }: Filling,
): number | undefined {
  const later = { from: trace.after(asked) };
  const [to = Infinity] = trace.callsNamed(forgetters, later);
  const [loadedAgain = Infinity] = trace.callsNamed(entityMaker, later)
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
  ).map((call) => leadingCall(trace, call)).find((call) => call > 0);
}
