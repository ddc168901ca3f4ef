import { tokensWithValues } from "./sql.ts";
import { writesIn } from "./sql-writes.ts";

/** How the reader of effects ends a text or a value that it has cut. */
const CUT = /…'? \(\d+ bytes\)$/;

const BEGINS = /^\s*(begin|start\s+transaction|savepoint)\b/i;
const ROLLS_BACK = /^\s*rollback\b/i;
/** With these, the same clause may pick other rows each time. */
const PICKS_ROWS = /^(select|limit)$/i;

/** An effect that may be a query. Its bound values are literals. */
interface SentQuery {
  readonly kind: string;
  readonly text: string;
  readonly values?: readonly string[];
  readonly rows?: number;
  readonly error?: string;
}

interface RowUpdate {
  /** Its tables and its WHERE clause with the values in place. */
  readonly rows: string;
  /** What each column is set to. */
  readonly settings: ReadonlyMap<string, string>;
}

/** The last UPDATE that set a column anew and without `stored`, in rows where an earlier one had put that. */
export function overwriteOf<Query extends SentQuery>(
  queries: readonly Query[],
  stored: string,
): Query | undefined {
  // A query does not say which connection it went to.
  if (queries.filter(({ kind }) => kind === "connection").length > 1) return undefined;
  let holders = new Map<string, Query | undefined>();
  let kept = new Map(holders);
  for (const query of queries) {
    if (BEGINS.test(query.text)) kept = new Map(holders);
    else if (ROLLS_BACK.test(query.text)) holders = new Map(kept);
    const { rows, settings = [] } = updateIn(query) ?? {};
    for (const [column, value] of settings) {
      const cell = `${column} ${rows}`;
      // `note = CONCAT(note, ?)` keeps what was there.
      const mayKeep = value.split(" ").some((word) => word.replace(/[`"]/g, "") === column);
      if (value.includes(stored)) holders.set(cell, undefined);
      else if (holders.has(cell) && !mayKeep && !CUT.test(value)) holders.set(cell, query);
    }
  }
  return [...holders.values()].findLast(Boolean);
}

function updateIn({ kind, text, values = [], rows, error }: SentQuery): RowUpdate | undefined {
  const isUpdate = kind === "query" && /^\s*update\b/i.test(text);
  if (!isUpdate || error || rows === 0 || CUT.test(text)) return undefined;
  const [write, other] = writesIn(text);
  const words = tokensWithValues(text, values);
  const [set, where] = [/^set$/i, /^where$/i].map((word) => words.findIndex((at) => word.test(at)));
  if (!write?.columns || other || set === undefined || where === undefined || where < set) {
    return undefined;
  }
  const assigned = splitAtCommas(words.slice(set + 1, where));
  const picksRows = words.slice(where).some((word) => PICKS_ROWS.test(word));
  if (assigned.length !== write.columns.length || picksRows) return undefined;
  return {
    rows: [...write.tables, ...words.slice(where)].join(" "),
    settings: new Map(write.columns.map((column, at) => {
      const parts = assigned[at] ?? [];
      return [column, parts.slice(parts.indexOf("=") + 1).join(" ")];
    })),
  };
}

function splitAtCommas(words: readonly string[]): string[][] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const word of words) {
    depth += word === "(" ? 1 : word === ")" ? -1 : 0;
    if (word === "," && depth === 0) parts.push([]);
    else parts.at(-1)?.push(word);
  }
  return parts;
}
