/** Shortens a query's text, and keeps what it chooses its rows by. */

import { outerKeywordAt } from "../php/sql.ts";
import { squeeze } from "./text.ts";

/** A SELECT's columns are left out if they reach beyond this many characters. */
const LONG_COLUMNS = 67;

/** What a query chooses by says more than its list of columns. */
export function briefSelect(sql: string): string {
  const flat = squeeze(sql);
  const from = /^select /i.test(flat) ? outerKeywordAt(flat, "from") : -1;
  return from > LONG_COLUMNS ? `${flat.slice(0, "select".length)} … ${flat.slice(from)}` : flat;
}

/** Without the first table's name before each of its columns. */
function withBareColumns(sql: string): string {
  const from = outerKeywordAt(sql, "from");
  const [table] = from < 0 ? [] : sql.slice(from).split(" ").slice(1, 2);
  return table ? sql.replaceAll(` ${table}.`, " ").replaceAll(`(${table}.`, "(") : sql;
}

/** A join to the largest or smallest of a column chooses the row, as that of Laravel's `latestOfMany` does. */
function chooserIn(joins: string): string {
  const [chooser] = /\bjoin \(select (max|min)\([^()]+\)/i.exec(joins) ?? [];
  return chooser ? `${chooser} … ` : "";
}

/** As `briefSelect`, within `length`. Its table's name goes first, then its joins, and then the middle of its conditions. */
export function shortenedSql(sql: string, length: number): string {
  const whole = briefSelect(sql);
  const brief = whole.length <= length ? whole : withBareColumns(whole);
  if (brief.length <= length) return brief;
  const [join, where] = [outerKeywordAt(brief, "join"), outerKeywordAt(brief, "where")];
  const short = join < 0 || where < join
    ? brief
    : `${brief.slice(0, join).replace(/( (inner|left|right|outer))* $/i, "")} … ${
      chooserIn(brief.slice(join, where))
    }${brief.slice(where)}`;
  if (short.length <= length) return short;
  const [start, end] = [short.slice(0, 0.6 * length - 1), short.slice(1 - 0.4 * length)];
  return `${start.replace(/ \S{0,30}$/, "")} … ${end.replace(/^\S{0,30} /, "")}`;
}
