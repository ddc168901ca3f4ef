/** What single queries say about a status, a tracked text or a lost write. */

import type { Effect, EffectsReport, ShiftedPage } from "../debugger/api.ts";
import { overwriteOf } from "../php/sql-overwrites.ts";
import { nameOfWrite, type SqlWrite, writesIn } from "../php/sql-writes.ts";
import { isSamePlace, type Place } from "../project/place.ts";
import { effectRow, formatOrigin, grouped, isCut } from "./effect-rows.ts";
import { shortenedSql } from "./sql-text.ts";
import { clip, plural } from "./text.ts";

const SAVEPOINTS_SHOWN = 2;
/** An UPDATE of more columns most likely saves a whole row. */
const COLUMNS_SHOWN = 4;
/** A value that is cut, masked, unread or escaped. */
const MAY_HIDE_TEXT = /…|\[masked\]|\(not seen\)|[\\&%]/;

export function formatEmptyQuery(query: Effect): string {
  return `the query before it found no row: ${effectRow({ first: query, all: [query] }, 240)}`;
}

/** A tracked value that went into a write reads as saved, so one that changed nothing is news. */
export function formatIdleUpdates({ effects }: EffectsReport, tracked: string): string[] {
  const idle = effects.filter(({ kind, text, values = [], rows, error }) =>
    kind === "query" && rows === 0 && !error && /^\s*(update|insert)\b/i.test(text) &&
    [text, ...values].some((part) => part.includes(tracked))
  );
  return grouped(idle).slice(0, 2).map((group) => `changed no row: ${effectRow(group, 160)}`);
}

/** A tracked value that went into an UPDATE reads as saved, also when a later one took it out again. */
export function formatOverwrite({ effects }: EffectsReport, tracked: string): string | undefined {
  const update = overwriteOf(effects, tracked);
  return update &&
    `A later UPDATE of the same rows overwrote it: ${
      effectRow({ first: update, all: [update] }, 240)
    }`;
}

/** A trace lacks the value of a variable that is bound by reference, which the run's effects have. */
export function formatBoundUses({ effects }: EffectsReport, tracked: string): string[] {
  const uses = effects.filter(({ values = [] }) =>
    values.some((value) => value === `'${tracked}'` || value.endsWith(` = '${tracked}'`))
  );
  return grouped(uses).slice(0, 2).map((group) => `database: ${effectRow(group, 160)}`);
}

/** The run's effects have every bound value as it was sent, and none is the text. */
export function wasNeverSent(
  { effects, limits, isWatched }: EffectsReport,
  tracked: string,
): boolean {
  const queries = effects.filter(({ kind }) => kind === "query");
  return isWatched && limits.length === 0 && queries.length > 0 &&
    queries.every(({ text, values = [], areValuesEarly }) =>
      !areValuesEarly && !text.includes(tracked) &&
      values.every((value) => !value.includes(tracked) && !MAY_HIDE_TEXT.test(value))
    );
}

/** Every run of this SELECT found nothing. */
export function foundNoRow({ effects, limits }: EffectsReport, sql: string): boolean {
  const runs = effects.filter(({ kind, text }) => kind === "query" && text === sql);
  return /^\s*select\b/i.test(sql) && !isCut("query", limits) && runs.length > 0 &&
    runs.every(({ rows, error }) => rows === 0 && !error);
}

/** The first run of a statement, with the values that it was sent. */
export function formatFirstRun({ effects }: EffectsReport, sql: string): string[] {
  return effects.filter(({ kind, text }) => kind === "query" && text === sql).slice(0, 1)
    .map((query) => `database: ${effectRow({ first: query, all: [query] }, 160)}`);
}

/** What was written before a transaction begins is committed too. */
const ENDS_WRITES = /^\s*(commit|begin|start\s+transaction)\b/i;

/** Each kind of write to each table, in order. One that nobody expected is often the fault. */
export function formatWrittenTables({ effects, limits }: EffectsReport): string | undefined {
  let isAllCommitted = true;
  const writes = effects.flatMap(({ kind, text, rows, error, origin }) => {
    isAllCommitted ||= kind === "query" && !error && ENDS_WRITES.test(text);
    const isOwn = !error && origin.leads.length > 0 && !origin.isForSetting && !origin.isPublished;
    const sent = kind === "query" ? writesIn(text) : [];
    // The count of rows is that of one statement.
    const mayHaveWritten = isOwn && (rows !== 0 || sent.length > 1);
    return sent.filter(({ verb }) => {
      // A rollback that undid none of these writes would read as if it had.
      if (verb === "ROLLBACK") return !isAllCommitted;
      isAllCommitted &&= !mayHaveWritten;
      return mayHaveWritten;
    });
  });
  // The last rollback parts the writes that it may have undone from those that came after it.
  const after = writes.findLastIndex(({ verb }) => verb === "ROLLBACK") + 1;
  const before = writes.slice(0, after);
  const counted = [
    before.filter(({ verb }) => verb !== "ROLLBACK"),
    before.filter(({ verb }) => verb === "ROLLBACK"),
    writes.slice(after),
  ].flatMap(countedWrites);
  const label = isCut("query", limits) ? "sent at least" : "sent";
  return counted.length > 0 ? `${label}: ${clip(counted.join(", "), 240)}` : undefined;
}

function countedWrites(writes: readonly SqlWrite[]): string[] {
  return [...Map.groupBy(writes, nameOfWrite)].map(([name, same]) => {
    const columns = [...new Set(same.flatMap(({ columns = [] }) => columns))];
    const isTelling = columns.length > 0 && columns.length <= COLUMNS_SHOWN;
    return `${name}${isTelling ? ` (${columns.join(", ")})` : ""}${
      same.length > 1 ? ` ×${same.length}` : ""
    }`;
  });
}

/** For a text that some query should have fetched. One from a line that is known to be `faulty` stands alone. */
export function formatLikelyMisses(
  { queryFindings }: EffectsReport,
  faulty: readonly Place[],
): string[] {
  const all = queryFindings?.likelyMisses ?? [];
  const known = all.filter(({ origin: { leads: [lead] } }) =>
    lead && faulty.some((place) => isSamePlace(place, lead))
  );
  const rows = (known.length > 0 ? known : all).map((query, index) =>
    selectRow(query, index === 0 ? 400 : 200)
  );
  return rows.length > 0 ? ["The queries that most likely missed it (a guess):", ...rows] : [];
}

function selectRow({ text, values = [], rows, origin }: Effect, length: number): string {
  const bound = values.length > 0 ? ` [${clip(values.join(", "), length)}]` : "";
  const count = rows === undefined ? "" : ` (${plural(rows, "row")})`;
  return `${shortenedSql(text, length)}${bound}${count} ← ${formatOrigin(origin)}`;
}

/** What loses writes or rows without a word. */
export function formatQueryFindings({ queryFindings }: EffectsReport): string[] {
  const { openTransaction: [begin, ...savepoints] = [], shiftedPage, undone } = queryFindings ?? {};
  const { missortedPage, textComparison } = queryFindings ?? {};
  const lost = new Set(undone?.writes.flatMap(({ text }) => writesIn(text).map(nameOfWrite)));
  return [
    ...undone
      ? [
        `a ROLLBACK undid ${clip([...lost].join(", "), 160)} ← ${
          formatOrigin(undone.rollback.origin)
        }`,
      ]
      : [],
    ...begin
      ? [
        `a transaction wrote, and no COMMIT followed: ${
          /^\s*set/i.test(begin.text) ? begin.text.trim() : "BEGIN"
        } ← ${formatOrigin(begin.origin)}`,
      ]
      : [],
    ...savepoints.slice(-SAVEPOINTS_SHOWN).map(({ text, origin }) =>
      `within it began ${clip(text.trim(), 60)} ← ${formatOrigin(origin)}`
    ),
    ...shiftedPage ? shiftRows(shiftedPage) : [],
    ...missortedPage
      ? [
        `paging by id may skip rows, as it sorts by ${missortedPage.column} first: ${
          selectRow(missortedPage.page, 240)
        }`,
      ]
      : [],
    ...textComparison
      ? [
        `${textComparison.test} compares texts, not numbers ← ${
          formatOrigin(textComparison.query.origin)
        }`,
      ]
      : [],
  ];
}

function shiftRows({ page, offset, write, writes, column }: ShiftedPage): string[] {
  const change = column === undefined
    ? "deleted from its table"
    : `set ${column}, which it chooses by`;
  return [
    `paging by offset ${offset} may skip rows: ${selectRow(page, 240)}`,
    `since the page before, ${writes === 1 ? "a query" : `${writes} queries`} ${change} ← ${
      formatOrigin(write.origin)
    }`,
  ];
}
