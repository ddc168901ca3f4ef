import { tokensOfSql } from "./sql.ts";

const MODIFIER =
  /^(low_priority|high_priority|delayed|quick|ignore|only|into|or|replace|rollback|abort|fail)$/i;
const BEFORE_TABLE = /^(,|join|straight_join)$/i;
const AFTER_TABLES = /^(set|where|order|limit|returning)$/i;
const NO_ALIAS = /^(,|on|using|left|right|inner|cross|natural|join|straight_join)$/i;

/** One statement that changes rows, or takes changes back. */
export interface SqlWrite {
  readonly verb: "INSERT" | "REPLACE" | "UPDATE" | "DELETE" | "ROLLBACK";
  /** For an UPDATE of several tables that does not say whose columns it sets, all that it names. */
  readonly tables: readonly string[];
  /** A ROLLBACK goes back only to a savepoint. */
  readonly isPartial?: boolean;
  /** What an UPDATE sets, without the tables' names. */
  readonly columns?: readonly string[];
}

/** The writes among the statements that one call sends. */
export function writesIn(sql: string): SqlWrite[] {
  return statementsIn(sql).flatMap((words): SqlWrite[] => {
    const verb = words[0]?.toUpperCase();
    const rest = words.slice(words.findIndex((word, at) => at > 0 && !MODIFIER.test(word)));
    switch (verb) {
      case "INSERT":
      case "REPLACE":
        return [{ verb, tables: rest.slice(0, 1) }];
      case "UPDATE":
        return [{ verb, ...updatedBy(rest) }];
      case "DELETE":
        return [{ verb, tables: deletedTables(rest) }];
      case "ROLLBACK":
        return [{ verb, tables: [], isPartial: words.some((word) => /^to$/i.test(word)) }];
      default:
        return [];
    }
  });
}

/** As in `UPDATE orders`. */
export function nameOfWrite({ verb, tables, isPartial }: SqlWrite): string {
  if (isPartial) return "ROLLBACK to a savepoint";
  return `${verb} ${tables.join("/")}`.trim();
}

/** Each statement's words, with names bare and whole, and without what stands in brackets. */
function statementsIn(sql: string): string[][] {
  const statements: string[][] = [[]];
  let depth = 0;
  for (const token of tokensOfSql(sql)) {
    const words = statements.at(-1) ?? [];
    const word = token.replace(/^["`]|["`]$/g, "");
    if (token === "(" || token === ")") depth += token === "(" ? 1 : -1;
    else if (depth > 0) continue;
    else if (token === ";") statements.push([]);
    else if (token === "." || words.at(-1)?.endsWith(".")) words.push(`${words.pop()}${word}`);
    else words.push(word);
  }
  return statements;
}

/** The tables that `words` begin with, by their aliases or else their names. */
function tablesByAlias(words: readonly string[]): Map<string, string> {
  const end = words.findIndex((word) => AFTER_TABLES.test(word));
  const list = words.slice(0, end < 0 ? undefined : end).filter((word) => !/^as$/i.test(word));
  return new Map(list.flatMap((table, at) => {
    const next = list[at + 1] ?? ",";
    const isTable = at === 0 || BEFORE_TABLE.test(list[at - 1] ?? "");
    return isTable ? [[NO_ALIAS.test(next) ? table : next, table] as const] : [];
  }));
}

function updatedBy(words: readonly string[]): Omit<SqlWrite, "verb"> {
  const tables = tablesByAlias(words);
  const set = words.findIndex((word) => /^set$/i.test(word));
  const columns = words.filter((_, at) =>
    at === set + 1 || (at > set && words[at - 1] === "," && words[at + 1] === "=")
  );
  const owners = columns.flatMap((column) =>
    tables.get(column.slice(0, Math.max(0, column.lastIndexOf(".")))) ?? [...tables.values()]
  );
  return {
    tables: [...new Set(owners)],
    columns: columns.map((column) => column.slice(column.lastIndexOf(".") + 1)),
  };
}

function deletedTables(words: readonly string[]): string[] {
  const from = words.findIndex((word) => /^from$/i.test(word));
  const tables = tablesByAlias(words.slice(from + 1));
  const named = words.slice(0, Math.max(0, from))
    .flatMap((word) => tables.get(word.replace(/\.\*$/, "")) ?? []);
  return named.length > 0 ? named : [...tables.values()].slice(0, 1);
}
