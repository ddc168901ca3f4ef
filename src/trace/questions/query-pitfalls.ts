/** The project's queries that have a form which seldom does what was meant, with the lines that wrote it. */

import { type Bytes, toBytes, toText } from "../../bytes.ts";
import { pitfallsInSql, type SqlPitfall } from "../../php/sql-pitfalls.ts";
import { leafText } from "../../php/value.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { DATE_METHOD, timeOf } from "../flow/date-changes.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { queryAt, sentSql } from "../track/queries.ts";
import { foundNoRow } from "../track/unfetched-reads.ts";
import { authorsOf, comparableWords, fragmentsOfQuery } from "./query-fragments.ts";
import { quotedCall } from "./quoted-statements.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

const MAX_EXAMINED = 300;
const MAY_HAVE_PITFALL = /\b(not in|desc|join|or|between)\b|<=/i;
const ORDERS = /^(order|latest|oldest|addorder)/;

export async function queryPitfalls(trace: Trace): Promise<SilentFailure[]> {
  const queries = sentSql(trace).filter(({ sql }) => MAY_HAVE_PITFALL.test(sql))
    .map((query) => ({ ...query, asked: leadingCall(trace, query.call) }))
    .filter(({ asked }) => asked > 0).take(MAX_EXAMINED);
  const found: SilentFailure[] = [];
  for (const query of firstOfEach(queries, ({ asked, sql }) => `${siteKey(trace, asked)} ${sql}`)) {
    const { call, sql, asked } = query;
    for (const pitfall of pitfallsInSql(toText(sql), literalsBoundTo(trace, call))) {
      if (pitfall.kind === "notInSubquery" && !foundNoRow(trace, call, asked)) continue;
      const lines = await authorsOfPitfall(trace, call, sql, pitfall);
      // A library means what it writes by itself.
      if (lines.length === 0) continue;
      found.push({
        call: describeCall(trace, asked),
        count: 1,
        isGrave: /^(notInSubquery|orderedTwice|endsAtMidnight)$/.test(pitfall.kind),
        fault: { kind: "query", pitfall },
        lines,
      });
    }
  }
  return Map.groupBy(found, ({ lines }) => JSON.stringify(lines)).values().flatMap((same) =>
    same.slice(0, 1)
  ).toArray();
}

function literalsBoundTo(trace: Trace, sent: number): string[] {
  const query = queryAt(trace, sent);
  return query?.bound.map((value, position) => {
    const literal = value.kind === "string" ? `'${toText(value.bytes)}'` : leafText(value) ?? "?";
    const name = query.placeholders[position];
    return typeof name === "string" ? `${name} = ${literal}` : literal;
  }) ?? [];
}

async function authorsOfPitfall(
  trace: Trace,
  sent: number,
  sql: Bytes,
  pitfall: SqlPitfall,
): Promise<QuotedLine[]> {
  const fragments = fragmentsOfQuery(trace, sent, sql);
  const names = comparableWords("column" in pitfall ? pitfall.column : pitfall.tables.join());
  const isNamed = (words: readonly string[]): boolean => names.some((name) => words.includes(name));
  const authors = (mark: RegExp): Promise<QuotedLine[]> =>
    authorsOf(trace, fragments, (words) => isNamed(words) && words.some((one) => mark.test(one)));
  switch (pitfall.kind) {
    case "notInSubquery": {
      const whole = await authorsOf(
        trace,
        fragments,
        (words) => isNamed(words) && words.join(" ").includes("not in select"),
      );
      return whole.length > 0 ? whole : [
        ...await authors(/^select/),
        ...await authorsOf(
          trace,
          fragments,
          (words) => /not ?in\b/.test(words.join(" ")) && !isNamed(words),
        ),
      ];
    }
    case "orderedTwice":
      return await authors(ORDERS);
    case "testedLeftJoin": {
      const joins = await authorsOf(
        trace,
        fragments,
        (words) => /left ?join/.test(words.join(" ")),
      );
      const tests = joins.length > 0 ? await authors(/./) : [];
      const known = new Set(comparableWords(sql));
      const strangeWords = ({ code }: QuotedLine): number =>
        comparableWords(toBytes(code)).filter((word) => !known.has(word)).length;
      // A helper that only hands the query on lacks its words, and so does a line of another branch.
      const spelling = (lines: readonly QuotedLine[], wanted: readonly string[]): QuotedLine[] => {
        const own = lines.filter(({ code }) =>
          wanted.some((word) => comparableWords(toBytes(code)).join("").includes(word))
        );
        return own.length > 0
          ? own.toSorted((a, b) => strangeWords(b) - strangeWords(a))
          : [...lines];
      };
      return tests.length > 0
        ? [...spelling(joins, ["leftjoin"]).slice(-1), ...spelling(tests, names).slice(-1)]
        : [];
    }
    case "bareOr":
      return await authors(/^or($|where)/);
    case "endsAtMidnight": {
      const tests = await authors(/where|between|^and$/);
      return tests.length > 0 ? [...tests, ...await makerOfDay(trace, sent, pitfall.day)] : [];
    }
    case "multipliedRows":
      return await authors(/join/);
  }
}

/** The project line that first got a date at the start of that day. */
async function makerOfDay(trace: Trace, sent: number, day: string): Promise<QuotedLine[]> {
  const maker = trace.callsOf(({ name }) => DATE_METHOD.test(name), { to: sent })
    .filter((call) => trace.isFromProject(call)).take(MAX_EXAMINED)
    .find((call) => timeOf(trace.result(call))?.startsWith(`${day} 00:00:00`));
  return maker === undefined ? [] : [await quotedCall(trace, maker)];
}
