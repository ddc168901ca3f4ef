/** Leads from a doubtful query to the code that made it. */

import { toBytes } from "../../bytes.ts";
import { callsIn, isInLoop, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { tokensOfSql } from "../../php/sql.ts";
import { leafText } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { RunText } from "../answers/track.ts";
import { type Body, bodyOf, statementOf } from "../flow/body.ts";
import { possibleReturns } from "../flow/returns.ts";
import type { RowMatch, Trace } from "../reader/trace.ts";
import { channelWritten } from "../track/crossings.ts";
import { holdingIn } from "../track/leads.ts";
import { isNearProject } from "../track/nearest.ts";
import { Needle } from "../track/needle.ts";
import { statementsRunAt } from "../track/statements-at.ts";
import { cluesOfMemos } from "./memo-clues.ts";
import {
  cluesOfFragments,
  cluesOfQueryCallbacks,
  cluesOfQueryFilters,
  cluesOfScopes,
} from "./query-callbacks.ts";
import type { Clue } from "./rank.ts";

/** Each string costs a search of the trace. */
const MAX_STRINGS = 4;
/** A string that more lines have than this is a common name, such as a type's or a status. */
const MAX_LINES = 6;
const MAX_CALLERS = 4;
const WEIGHT = 10;
/** A cache that answered in the query's place outweighs the query. */
const MEMO_FACTOR = 5;

/** A query that the run's effects put in doubt. Its bound values are literals. */
export interface DoubtfulQuery {
  /** It began a transaction that never ended, skips rows as a page, undid a write, or may have missed a row. */
  readonly doubt: "unended" | "page" | "overwrite" | "miss";
  readonly text: string;
  readonly values?: readonly string[];
  /** The nearest project line that led to it. */
  readonly lead: Place | undefined;
  /** The function that gave it to the database's wrapper. */
  readonly sender: string;
}

export async function cluesOfQueries(
  trace: Trace,
  queries: readonly DoubtfulQuery[],
  inputs: readonly RunText[],
): Promise<Clue[]> {
  const clues: Clue[] = [];
  for (const [index, query] of queries.entries()) {
    const { doubt, lead } = query;
    if (doubt === "miss" && index === 0) {
      clues.push(...cluesOfQueryCallbacks(trace, query), ...cluesOfQueryFilters(trace, query.text));
    }
    const [sender] = lead ? await statementsRunAt(trace, lead, () => true) : [];
    if (!sender) continue;
    const { body, statement } = sender;
    if (doubt === "miss" && index === 0) {
      const calls = trace.callsOf((callee) => callee === trace.callee(body.frame));
      const memos = cluesOfMemos(trace, [...calls.take(MAX_CALLERS)]);
      clues.push(...memos.map((clue) => ({ ...clue, weight: clue.weight * MEMO_FACTOR })));
      clues.push(...cluesOfScopes(trace, body, statement), ...cluesOfFragments(trace, query.text));
    }
    const found = doubt === "page"
      ? await loopAround(trace, body, statement)
      : { body, statements: [statement, ...doubt === "unended" ? waysOut(trace, body) : []] };
    clues.push(...found.statements.map((statement) => ({
      call: found.body.frame,
      offset: found.body.before,
      statement,
      weight: WEIGHT / found.statements.length / (index + 1) ** 2,
      isTelling: index === 0,
    })));
  }
  const strings = new Set(queries.filter(({ doubt }) => doubt === "miss").flatMap(stringsIn));
  const needles = [...strings].map(toBytes).flatMap((bytes) => {
    const needle = Needle.ofValue({ kind: "string", bytes, size: bytes.length });
    return needle?.isDistinctive && !inputs.some((input) => needle.isIn(input.bytes)) ? needle : [];
  });
  for (const needle of needles.slice(0, MAX_STRINGS)) clues.push(...await usesOf(trace, needle));
  return clues;
}

/** The commits of the function that began a transaction, and the `return` that may have passed them by. */
function waysOut(trace: Trace, body: Body): RoutineStatement[] {
  const commits = body.routine.statements.filter((statement) =>
    callsIn(statement).some(({ name }) => name.includes("commit"))
  );
  return [...possibleReturns(trace, body), ...commits];
}

/** The statements of the nearest loop that sends the query, which are those that turn the pages. */
async function loopAround(
  trace: Trace,
  body: Body,
  statement: RoutineStatement,
  callersLeft = MAX_CALLERS,
): Promise<{ body: Body; statements: RoutineStatement[] }> {
  if (isInLoop(statement)) return { body, statements: body.routine.statements.filter(isInLoop) };
  const caller = callersLeft > 0 && trace.isFromProject(body.frame) &&
    await bodyOf(trace, trace.parent(body.frame));
  const calling = caller && statementOf(trace, caller.routine, body.frame);
  return caller && calling
    ? await loopAround(trace, caller, calling, callersLeft - 1)
    : { body, statements: [] };
}

function stringsIn({ text, values = [] }: DoubtfulQuery): string[] {
  return [...tokensOfSql(text), ...values].flatMap((literal) =>
    /'(.+)'$/s.exec(literal)?.[1]?.replaceAll("''", "'") ?? []
  );
}

/** Where project code first and last had a query's string, before a query with it was sent. */
async function usesOf(trace: Trace, needle: Needle): Promise<Clue[]> {
  const uses: RowMatch[] = [];
  search: for await (const matches of trace.search(needle.inRows)) {
    for (const match of matches) {
      const isSent = channelWritten(trace.callee(match.call)) === "database";
      if (isSent && uses.length > 0) break search;
      const holding = isNearProject(trace, match) && holdingIn(trace, needle, match);
      if (holding && !holding.isInObject && leafText(holding.leaf) === needle.text) {
        uses.push(match);
      }
    }
  }
  const lines = new Set(
    uses.map(({ kind, call, offset }) =>
      kind === "assignment" ? trace.assignment(offset, call).line : trace.line(call)
    ),
  ).size;
  const ends = new Set(lines > MAX_LINES ? [] : [...uses.slice(0, 1), ...uses.slice(-1)]);
  return [...ends].map(({ kind, call, offset }) => ({
    call,
    offset: kind === "assignment" ? offset : trace.end(call),
    weight: WEIGHT / lines,
    isTelling: true,
  }));
}
