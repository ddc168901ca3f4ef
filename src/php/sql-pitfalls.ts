/** Forms of a query that are valid, and seldom choose the rows that their author meant. */

import { tokensWithValues } from "./sql.ts";

export type SqlPitfall =
  /** `NOT IN (SELECT column …)` is never true once that column has a NULL. */
  | { readonly kind: "notInSubquery"; readonly column: string }
  /** The second of two opposite orders of one column never decides anything. */
  | { readonly kind: "orderedTwice"; readonly column: string; readonly ignored: string }
  /** A WHERE on a column of a LEFT JOIN drops the rows of the left table too. */
  | { readonly kind: "testedLeftJoin"; readonly table: string; readonly column: string }
  /** An OR stands beside ANDs with no brackets. `column` is the first after it. */
  | { readonly kind: "bareOr"; readonly column: string }
  /** A range of times ends at a day's midnight. */
  | { readonly kind: "endsAtMidnight"; readonly column: string; readonly day: string }
  /** Two tables are joined to the same id, so a sum has each row of one for each row of the other. */
  | { readonly kind: "multipliedRows"; readonly tables: readonly string[] };

/** A token in lower case and without a name's quotes, and the number of brackets and CASEs around it. */
interface SqlWord {
  readonly text: string;
  readonly depth: number;
}

const OPENS = /^(\(|case)$/i;
const CLOSES = /^(\)|end)$/i;
const CLAUSE = /^(select|from|where|group|having|order|limit|union|set|for)$/;
const JOIN_START = /^(join|left|right|inner|cross)$/;
const NAME = /^[a-z_]\w*$/;
const NEVER_NULL = /^(id|uuid)$/;
const TIME_COLUMN = /(_at|[a-z]At|[a-z]_?[tT]ime|timestamp|post_date(_gmt)?)$/;
const MIDNIGHT = /^'(\d{4}-\d\d-\d\d)( 00:00:00)?'$/;

/** `values` are the bound ones, as literals. */
export function pitfallsInSql(sql: string, values: readonly string[]): SqlPitfall[] {
  const tokens = tokensWithValues(sql, values).map((token) => token.replace(/^["`]|["`]$/g, ""));
  let depth = 0;
  const words = tokens.map((token): SqlWord => ({
    text: token.toLowerCase(),
    depth: OPENS.test(token) ? depth++ : CLOSES.test(token) && depth > 0 ? --depth : depth,
  }));
  const where = clauseOf(words, "where");
  return [
    ...notInSubqueries(words),
    ...doubleOrders(clauseOf(words, "order").slice(1)),
    ...testedLeftJoins(clauseOf(words, "from"), where, clauseOf(words, "group").length > 0),
    ...bareOrs(where),
    ...midnightEnds(tokens),
    ...multipliedRows(clauseOf(words, "select"), clauseOf(words, "from")),
  ];
}

/** What follows a keyword of the outermost query, up to its next clause. */
function clauseOf(words: readonly SqlWord[], keyword: string): SqlWord[] {
  const start = words.findIndex(({ text, depth }) => depth === 0 && text === keyword);
  const rest = start < 0 ? [] : words.slice(start + 1);
  const end = rest.findIndex(({ text, depth }) => depth === 0 && CLAUSE.test(text));
  return end < 0 ? rest : rest.slice(0, end);
}

/** The clause's parts, each beginning with an outermost word that `isStart` accepts. */
function partsOf(clause: readonly SqlWord[], isStart: (text: string) => boolean): string[][] {
  const parts: string[][] = [[]];
  for (const { text, depth } of clause) {
    if (depth === 0 && isStart(text)) parts.push([]);
    parts.at(-1)?.push(text);
  }
  return parts;
}

/** The name at `at`, without the table before it. */
function columnAt(texts: readonly string[], at: number): string {
  return texts[texts[at + 1] === "." ? at + 2 : at] ?? "";
}

function notInSubqueries(words: readonly SqlWord[]): SqlPitfall[] {
  const texts = words.map(({ text }) => text);
  return words.flatMap(({ depth }, at): SqlPitfall | [] => {
    if (texts.slice(at, at + 4).join(" ") !== "not in ( select") return [];
    const end = words.findIndex((word, index) => index > at + 2 && word.depth === depth);
    const first = texts[at + 4] === "distinct" ? at + 5 : at + 4;
    const column = columnAt(texts, first);
    // Any test of the column is false for a NULL.
    const isGuarded = texts.slice(first + (texts[first + 1] === "." ? 3 : 1), end).includes(column);
    const isColumn = NAME.test(column) && texts[first + 1] !== "(";
    return isColumn && !isGuarded && !NEVER_NULL.test(column)
      ? { kind: "notInSubquery", column }
      : [];
  });
}

function doubleOrders(clause: readonly SqlWord[]): SqlPitfall[] {
  const terms = partsOf(clause, (text) => text === ",").map((part) => ({
    subject: part.filter((text) => !/^(,|asc|desc)$/.test(text)).join(""),
    direction: part.at(-1) === "desc" ? "desc" : "asc",
  }));
  return terms.flatMap(({ subject, direction }): SqlPitfall | [] =>
    terms.find((term) => term.subject === subject)?.direction === direction
      ? []
      : { kind: "orderedTwice", column: subject.replace(/.*\./, ""), ignored: direction }
  ).slice(0, 1);
}

/** Each join of a FROM, from its table on. */
function joinsIn(
  from: readonly SqlWord[],
): { isLeft: boolean; table: string; alias: string; on: string }[] {
  const parts = partsOf(from, (text) => JOIN_START.test(text));
  return parts.flatMap(([first, table = "", ...rest], index) => {
    const on = rest.indexOf("on");
    if (first !== "join" || on < 0) return [];
    const isLeft = parts[index - 1]?.[0] === "left";
    return { isLeft, table, alias: rest[on - 1] ?? table, on: rest.slice(on + 1).join(" ") };
  });
}

/** A condition that also allows a missing row is most often meant so, unless the rows are added up. */
function testedLeftJoins(
  from: readonly SqlWord[],
  where: readonly SqlWord[],
  isGrouped: boolean,
): SqlPitfall[] {
  const hasOuterOr = where.some(({ text, depth }) => depth === 0 && text === "or");
  const conditions = hasOuterOr ? [] : partsOf(where, (text) => text === "and");
  return joinsIn(from).filter(({ isLeft }) => isLeft).flatMap(({ table, alias }) =>
    conditions.flatMap((texts): SqlPitfall | [] => {
      const tables = texts.filter((_, at) => texts[at + 1] === ".");
      const at = texts.findIndex((text, at) =>
        text === alias && texts[at + 1] === "." && texts[at + 3] !== "is"
      );
      const allowsMissing = texts.some((text) => /^(null|coalesce|ifnull)$/.test(text));
      const isOfOthers = texts.includes("or") && tables.some((name) => name !== alias);
      return at < 0 || isOfOthers || allowsMissing && !isGrouped
        ? []
        : { kind: "testedLeftJoin", table, column: columnAt(texts, at) };
    }).slice(0, 1)
  );
}

function bareOrs(where: readonly SqlWord[]): SqlPitfall[] {
  const sides = partsOf(where, (text) => text === "or");
  const outer = where.filter(({ depth }) => depth === 0).map(({ text }) => text);
  const count = (word: string): number => outer.filter((text) => text === word).length;
  const column = columnAt(sides[1]?.filter((text) => text !== "(") ?? [], 1);
  return count("and") > count("between") && NAME.test(column) ? [{ kind: "bareOr", column }] : [];
}

function midnightEnds(tokens: readonly string[]): SqlPitfall[] {
  return tokens.flatMap((column, at): SqlPitfall | [] => {
    const operator = tokens[at + 1]?.toLowerCase();
    const end = operator === "between" ? tokens[at + 4] : operator === "<=" && tokens[at + 2];
    const day = TIME_COLUMN.test(column) && MIDNIGHT.exec(end || "")?.[1];
    return day ? { kind: "endsAtMidnight", column, day } : [];
  }).slice(0, 1);
}

function multipliedRows(select: readonly SqlWord[], from: readonly SqlWord[]): SqlPitfall[] {
  const addsUp = select.some(({ text, depth }, at) =>
    /^(sum|count)$/.test(text) && select[at + 2]?.text !== "distinct" &&
    !select.slice(0, at).some((word) => word.text === "select" && word.depth <= depth)
  );
  const children = joinsIn(from).flatMap(({ table, alias, on }) => {
    const parent = /(\w+) \. id\b/.exec(on)?.[1];
    return parent && parent !== alias && table !== "(" && !on.includes(" and ")
      ? { table, parent }
      : [];
  });
  const siblings = Map.groupBy(children, ({ parent }) => parent).values()
    .find(({ length }) => length > 1);
  return addsUp && siblings
    ? [{ kind: "multipliedRows", tables: siblings.map(({ table }) => table) }]
    : [];
}
