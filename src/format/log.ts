import { seeStream } from "../audience.ts";
import type { LogLine, LogReport, LogTemplate } from "../debugger/api.ts";
import { formatCaveats } from "./breakpoints.ts";
import { unusualness } from "./outliers.ts";
import { at, clip, ledBy, plural } from "./text.ts";
import { inlineAttempt } from "./value.ts";

/** Up to this many lines are shown as sentences, in their order across logpoints. */
const FEW_LINES = 12;
const RECENT_LINES = 3;
const CELL_BUDGET = 80;
const UNSENT = "(the latest rows may be missing: PHP had not yet sent its last batch)";

/** Each line's cells as text. An error is spelled out once, where it first occurs. */
function cellsOf(log: readonly LogLine[], budget: number): string[][] {
  const told = new Set<string>();
  return log.map(({ breakpointId, cells, conditionError }) => {
    if (conditionError !== undefined) {
      return [`(its condition failed with ${clip(conditionError, 200)})`];
    }
    return cells.map((cell, column) => {
      const key = "error" in cell && `${breakpointId} ${column} ${cell.error}`;
      if (key && told.has(key)) return "(same error)";
      if (key) told.add(key);
      return inlineAttempt(cell, budget);
    });
  });
}

/** One line for each hit, or for each run of equal ones. */
function sentences(log: readonly LogLine[], budget: number): string[] {
  const cells = cellsOf(log, budget);
  const texts = log.map(({ template, place, lead, conditionError }, index) => {
    const own = cells[index] ?? [];
    const parts = template.texts.map((text, column) => text + (own[column] ?? ""));
    return `${at(place)} ${conditionError === undefined ? parts.join("") : own.join()}`.trimEnd() +
      ledBy(lead);
  });
  return fold(texts).map(({ first, last }) =>
    `${texts[first]}${last > first ? ` (×${last - first + 1})` : ""}`
  );
}

export function logSentences(report: LogReport, budget = 300): string[] {
  const log = report.lines;
  const rows = sentences(log, budget);
  const dropped = report.total - log.length;
  return dropped > 0
    ? [`(the ${dropped} lines in the middle were not kept: add a condition)`, ...rows]
    : rows;
}

/** The last of the `count` lines that are new at a stop. */
export function formatRecentLog(report: LogReport, count: number): string[] {
  if (count === 0) return [];
  const rows = sentences(report.lines.slice(-Math.min(count, RECENT_LINES)), CELL_BUDGET).map((
    row,
  ) => `log ${clip(row, 200)}`);
  return count > RECENT_LINES
    ? [`(${plural(count - RECENT_LINES, "earlier log line")}: ${seeStream("log")})`, ...rows]
    : rows;
}

function fold(texts: readonly string[]): { first: number; last: number }[] {
  const runs: { first: number; last: number }[] = [];
  for (const [index, text] of texts.entries()) {
    const open = runs.at(-1);
    if (open && texts[open.first] === text) open.last = index;
    else runs.push({ first: index, last: index });
  }
  return runs;
}

export function formatLog(report: LogReport, budget: number): string[] {
  return [
    ...formatLines(report, budget),
    ...formatCaveats(report.logpoints),
    ...report.logpoints.some(({ mayLackRows }) => mayLackRows) ? [UNSENT] : [],
  ];
}

function formatLines(report: LogReport, budget: number): string[] {
  if (report.total <= FEW_LINES) {
    return logSentences(report, Math.min(300, budget / (2 * report.total)));
  }
  const byLogpoint = Map.groupBy(
    report.lines,
    ({ template }) => template,
  );
  const tables: string[] = [];
  let left = budget;
  // The short ones first, so that what they do not need goes to the long ones.
  const groups = [...byLogpoint].sort(([, a], [, b]) => a.length - b.length);
  for (const [index, [template, log]] of groups.entries()) {
    const table = formatTable(template, log, left / (groups.length - index));
    left -= costOf(table.join());
    tables.push(...table);
  }
  const dropped = report.total - report.lines.length;
  return dropped > 0
    ? [...tables, `(${dropped} hits in the middle were not kept: add a condition)`]
    : tables;
}

function formatTable(
  template: LogTemplate,
  log: readonly LogLine[],
  budget: number,
): string[] {
  const cells = cellsOf(log, CELL_BUDGET);
  const texts = cells.map((row, index) => row.join(" ") + ledBy(log[index]?.lead));
  const runs = fold(texts);
  const rows = runs.map(({ first, last }) =>
    `${log[first]?.hit}${last > first ? `–${log[last]?.hit}` : ""} ${texts[first]}`.trimEnd()
  );
  const columns = template.expressions.map((expression, index) =>
    /(\S+?)\s*[=:]\s*$/.exec(template.texts[index] ?? "")?.[1] ?? clip(expression, 40)
  );
  const [first] = log;
  if (!first) return [];
  if (columns.length === 0 && runs.length === 1) return sentences(log, CELL_BUDGET);
  const saysMore = template.texts.some((text) => !/^[\s,;]*(\S+\s*[=:]\s*)?$/.test(text));
  const message = saysMore ? ` of "${clip(template.source, 100)}"` : "";
  const head = `log at ${at(first.place)}, ${plural(log.length, "line")}${message}: ${
    ["hit", ...columns].join(" | ")
  }`;
  const kept = choose(rows, runs.map(({ first }) => cells[first] ?? []), budget - head.length);
  if (kept.size === rows.length) return [head, ...rows];
  const shown = rows.flatMap((row, index) =>
    kept.has(index) ? [row] : kept.has(index - 1) ? ["…"] : []
  );
  return [
    head,
    ...shown,
    `(${rows.length - kept.size} rows left out, the ends and outliers kept: ${seeStream("log")})`,
  ];
}

/** The cost of a text, in characters of prose. Numbers and punctuation take far more tokens than their length suggests. */
function costOf(text: string): number {
  return Math.max(text.length, 3 * (text.match(/\d{1,3}|[A-Za-z]{1,6}|[^]/g)?.length ?? 0));
}

/** All rows if they fit. Otherwise the first, the last, and those that stand out, each with the one before. */
function choose(
  rows: readonly string[],
  cells: readonly (readonly string[])[],
  budget: number,
): Set<number> {
  const indexes = [...rows.keys()];
  if (costOf(rows.join()) <= budget) return new Set(indexes);
  const scores = unusualness(cells);
  const unusual = indexes.filter((index) => (scores[index] ?? 0) > 0).sort((a, b) =>
    (scores[b] ?? 0) - (scores[a] ?? 0)
  );
  const ends = (count: number): number[] =>
    indexes.slice(0, count).flatMap((index) => [index, rows.length - 1 - index]);
  const kept = new Set<number>();
  let left = budget;
  for (
    const index of [
      ...ends(2),
      ...unusual.flatMap((row) => [row, Math.max(0, row - 1)]),
      ...ends(unusual.length > 0 ? 5 : 50),
    ]
  ) {
    if (kept.has(index)) continue;
    left -= costOf(rows[index] ?? "") + 3;
    if (left < 0 && kept.size >= 2) break;
    kept.add(index);
  }
  return kept;
}
