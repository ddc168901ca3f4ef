/** Reads the failures out of what PHPUnit, Pest or `artisan test` printed. */

import { squeeze } from "./text.ts";

export interface TestFailure {
  readonly name: string;
  /** With the runner's diff, if it printed one. */
  readonly message: string;
  /** The trace as `path:line`, innermost first, spelled as the runner did. */
  readonly trace: readonly string[];
}

export interface TestReport {
  /** The runner's own count, such as `Tests: 10, Assertions: 7, Failures: 2.` */
  readonly summary: string;
  readonly failures: readonly TestFailure[];
  /** What the tests themselves printed, without the runner's progress. */
  readonly printed: string;
}

/** A failure's heading, and the lines that follow it. */
interface Section {
  readonly name: string;
  readonly rows: string[];
}

const PROGRESS_ROW =
  /^(PHPUnit \d|(Runtime|Configuration|Random Seed|Time): |Testing |[.EFSIRWDN]*( +\d+ \/ \d+ \( *\d+%\))?$| {1,3}([✓✔⨯✘↩☢∅⚠┊│┐├╵┴─!…↓-]|[.⨯sitw!]+$|(PASS|FAIL|WARN) ))/;
const FIRST_FAILURE =
  /^There (was|were) \d+ |^ {2}( FAILED {2}|• \S+ > )|^Summary of (non-|tests with)/;
/** PHPUnit 9 heads a broken data provider with `Error`, and a class that fails as a whole with its name. */
const TEST_HEADING = /^\d+\) (\S+::|.*\.phpt$|(Error|Warning|\S*Test)$)/;
const TRACE_ROW = /^\S.*:\d+$/;

/** `undefined` unless `output` is a test run that names failures. It must be free of colours. */
export function readTestReport(output: string): TestReport | undefined {
  if (!output.includes("Tests: ")) return undefined;
  const rows = output.split("\n").map((row) => row.trimEnd());
  const end = rows.findLastIndex((row) => /^ {0,2}Tests: +\d+[, ]/.test(row));
  if (end < 0) return undefined;
  const report = rows.slice(0, end).filter((row) => !/^(FAILURES|ERRORS)!$/.test(row));
  const failures = [
    // Beside --testdox, PHPUnit still lists its own errors, such as a broken data provider.
    [...numberedSections(report), ...testdoxSections(report)].map(phpunitFailure),
    collisionSections(report).map(collisionFailure),
  ].find((found) => found.length > 0);
  const summary = (rows[end] ?? "").trim().replace(/ +/g, " ");
  return failures && { summary, failures, printed: printedIn(report) };
}

function isSuiteName(rows: readonly string[], index: number): boolean {
  return /^\S/.test(rows[index] ?? "") && !rows[index - 1] &&
    /^ [✔✘↩☢∅⚠] /.test(rows[index + 1] ?? "");
}

function printedIn(rows: readonly string[]): string {
  const end = rows.findIndex((row) => FIRST_FAILURE.test(row));
  return rows.slice(0, end < 0 ? undefined : end)
    .filter((row, index) => !PROGRESS_ROW.test(row) && !isSuiteName(rows, index)).join("\n");
}

/** PHPUnit's lists of errors and failures. Its other lists, such as risky tests, are left out. */
function numberedSections(rows: readonly string[]): Section[] {
  const sections: Section[] = [];
  let [isListed, next] = [false, 1];
  for (const [index, row] of rows.entries()) {
    const list = /^There (?:was|were) \d+ (.+?)s?:$|^\d+ tests? triggered \d+ .+:$/.exec(row);
    if (list) [isListed, next] = [/^(PHPUnit )?(error|failure)$/.test(list[1] ?? ""), 1];
    else if (!isListed || row === "--") continue;
    // A message may hold a numbered list of its own, but hardly the next number before a test's name.
    else if (row.startsWith(`${next}) `) && !rows[index - 1] && TEST_HEADING.test(row)) {
      sections.push({ name: row.slice(`${next++}) `.length), rows: [] });
    } else sections.at(-1)?.rows.push(row);
  }
  return sections;
}

/** What `--testdox` prints: a class, its tests, and each failure's details behind a bar. */
function testdoxSections(rows: readonly string[]): Section[] {
  const sections: Section[] = [];
  let suite = "";
  let open: Section | undefined;
  for (const [index, row] of rows.entries()) {
    // A long run repeats its failures at the end.
    if (/^Summary of (non-successful tests|tests with errors)/.test(row)) break;
    const detail = /^ +([│┐├╵┴┊]) ?(.*)$/.exec(row);
    const [, bar, text = ""] = detail ?? [];
    // A coloured diff shows its spaces as dots.
    if (detail) open?.rows.push(bar === "┊" ? text.replaceAll("·", " ") : text);
    else if (row.startsWith(" ✘ ")) {
      sections.push(open = { name: `${suite} > ${row.slice(3)}`, rows: [] });
    } else {
      open = undefined;
      if (isSuiteName(rows, index)) suite = row.replace(/ \(.*\)$/, "");
    }
  }
  return sections;
}

function phpunitFailure({ name, rows }: Section): TestFailure {
  const cause = rows.findIndex((row, index) => row.startsWith("Caused by") && !rows[index - 1]);
  const own = cause < 0 ? rows : rows.slice(0, cause);
  // The trace is the last paragraph, if there is one after the message.
  const end = own.findLastIndex(Boolean) + 1;
  const start = own.slice(0, end).lastIndexOf("") + 1;
  const last = own.slice(start, end);
  const hasTrace = start > 0 && last.every((row) => TRACE_ROW.test(row));
  // An exception of the wrong class has its trace within the message, between "at" and a full stop.
  const quoted = own.findLastIndex((row) => row.endsWith('" at')) + 1;
  if (!hasTrace && quoted > 0 && own[end - 1] === ".") {
    const message = messageOf(own.slice(0, quoted)).slice(0, -" at".length);
    return { name, message, trace: own.slice(quoted, end - 1) };
  }
  return {
    name,
    message: messageOf(own.slice(0, hasTrace ? start : end)),
    trace: hasTrace ? last : [],
  };
}

/** What Collision prints for Pest and `artisan test`: `FAILED` since its version 7, a bullet before. */
function collisionSections(rows: readonly string[]): Section[] {
  const sections: Section[] = [];
  const listed = rows.flatMap((row) =>
    /^ {2}⨯ (.*?)(?: +[\d.]+s)?$/.exec(row.slice(0, 500))?.[1] ?? []
  );
  let open: Section | undefined;
  for (const row of rows) {
    const heading = /^ {2}(?: FAILED {2}|• (?=\S+ > ))(.+)$/.exec(row)?.[1];
    if (heading) {
      // The exception's class stands at the right edge.
      const [, name = heading, className] = /^(.*\S) {2,}(\w+)$/.exec(heading.slice(0, 500)) ?? [];
      sections.push(
        open = {
          name: uncut(name, listed[sections.length]),
          rows: className ? [`${className}:`] : [],
        },
      );
    } else if (/^ {2}─+$/.test(row)) open = undefined;
    else open?.rows.push(row);
  }
  return sections;
}

/** A heading is cut at the terminal's edge, and the line in the list of tests above it is not. */
function uncut(name: string, listed = ""): string {
  const [, suite, start = ""] = /^(\S+) > (.*)…$/.exec(name) ?? [];
  return suite && listed.startsWith(start.replaceAll("`", "")) ? `${suite} > ${listed}` : name;
}

function collisionFailure({ name, rows }: Section): TestFailure {
  const placeIn = (row: string): string[] =>
    /^ {2}(?:at|\d+) +([^:]+:\d+)$/.exec(row)?.slice(1) ?? [];
  const first = rows.findIndex((row) => placeIn(row).length > 0);
  // Before version 7, the diff follows the excerpt of source and the trace.
  const diff = rows.findLastIndex((row) => row.trim() === "--- Expected");
  const told = first < 0
    ? rows
    : [...rows.slice(0, first), ...diff > first ? rows.slice(diff) : []];
  return {
    name,
    message: messageOf(told.map((row) => row.replace(/^ {2}/, ""))),
    trace: rows.flatMap(placeIn),
  };
}

/** Of a diff only the lines that differ are kept, and nothing of a stack trace that the message quotes. */
function messageOf(rows: readonly string[]): string {
  const diff = rows.findIndex((row) => row.trim() === "--- Expected");
  const words = (diff < 0 ? rows : rows.slice(0, diff)).filter((row) =>
    !/^(#\d+ |Stack trace:$|-{20,}$)/.test(row)
  );
  const differences = diff < 0 ? [] : rows.slice(diff + 2).filter((row) => /^[-+]/.test(row));
  return [...words.map(squeeze), ...withTellingBlanks(differences)].filter(Boolean).join("\n");
}

/** Two lines of a diff that differ only in their blanks have them spelled out. */
function withTellingBlanks(rows: readonly string[]): string[] {
  const alike = Map.groupBy(rows, (row) => squeeze(row.slice(1)));
  return rows.map((row) =>
    new Set(alike.get(squeeze(row.slice(1)))?.map((other) => other.slice(1))).size > 1
      ? row.replaceAll(" ", "·").replaceAll("\t", "\\t").replaceAll("\u00a0", "\\u00a0")
      : squeeze(row)
  );
}
