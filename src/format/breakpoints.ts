import { hint } from "../audience.ts";
import type { BreakpointView, HitDoubt, Miss, MissCause } from "../debugger/api.ts";
import { at, clip, firstRows, lines, plural } from "./text.ts";

function siteOf({ site }: BreakpointView): string {
  switch (site.kind) {
    case "line":
      return at(site.place);
    case "function":
      return `${site.onReturn ? "return from " : ""}${site.name}`;
    case "exception":
      return site.className ? `exception ${site.className}` : "exceptions in project code";
    case "lost":
      return site.name;
  }
}

function nameOf(breakpoint: BreakpointView): string {
  return `${breakpoint.log ? "logpoint" : "breakpoint"} ${breakpoint.id} at ${siteOf(breakpoint)}`;
}

/** The breakpoint as it was asked for, and the statement that it really stands on. */
export function formatBreakpoint(breakpoint: BreakpointView, { withState = false } = {}): string {
  const { site, condition, hitCount, temporary, log, enabled, hits, isLasting } = breakpoint;
  const details = [
    !enabled && "disabled",
    site.kind === "line" && site.line !== site.place.line && `resolved to line ${site.line}`,
    condition && `if ${clip(condition, 100)}`,
    hitCount && `hitCount ${hitCount.operator}${hitCount.count}`,
    temporary && "temporary",
    log && `log ${clip(log.source, 100)}`,
    ...withState ? [enabled && "enabled", plural(hits, "hit"), !isLasting && "this run only"] : [],
  ].filter(Boolean);
  return lines(
    [nameOf(breakpoint), ...details].join(", "),
    site.kind === "line" && `  ${site.line} | ${clip(site.text, 120)}`,
    caveatsOf(breakpoint).map((caveat) => `  ${caveat}`),
    site.kind === "lost" && `  ${site.reason}`,
    site.kind === "function" && site.problem && `  Set as spelled: ${site.problem}`,
  );
}

export function explainPart(askedLine: number, partOf: number): string {
  return `line ${askedLine} is a part of the statement at line ${partOf}, which stands for it: ` +
    "PHP halts before the whole statement, whether or not that part then runs";
}

const DOUBTS: Readonly<Record<HitDoubt, string>> = {
  equalItems:
    "equal items in a row may count as one hit: PHP halts alike for the next turn and for the rest of this line",
  endlessLoop:
    "some hits may be turns of the for (;;) that skipped this line: PHP halts on its last line for those too",
  lastTurn: "the last hit may be the way out of the loop: PHP halts alike for that and for a turn",
  sharedVariable: "some hits may be the rest of a pass: this line also assigns its loop's variable",
  forHead:
    "PHP halts on a for's head as it begins, tests and counts. For one hit a turn, use its body",
  closure: "the hits include each call of the function that is declared on this line",
};

function caveatsOf({ site, doubt }: BreakpointView): string[] {
  return [
    ...site.kind === "line" && site.partOf ? [explainPart(site.place.line, site.partOf)] : [],
    ...doubt ? [DOUBTS[doubt]] : [],
  ];
}

/** What a reader of a log must know about the logpoints that wrote it. */
export function formatCaveats(logpoints: readonly BreakpointView[]): string[] {
  const moveOf = ({ site, hits }: BreakpointView): string[] =>
    site.kind === "line" && site.line > site.place.line && !site.partOf && hits > 0
      ? [
        `${
          site.isOnStatement
            ? "PHP reports that statement"
            : "nothing runs on that line, so it stands"
        } on line ${site.line}`,
      ]
      : [];
  const rows = logpoints.flatMap((logpoint) =>
    [...moveOf(logpoint), ...caveatsOf(logpoint)].map((caveat) =>
      `(${nameOf(logpoint)}: ${caveat})`
    )
  );
  return firstRows(rows, 3, (more) => `(${more} more such notes${hint(": breakpoint_list", "")})`);
}

function explain(cause: MissCause): string {
  switch (cause.kind) {
    case "lost":
    case "unknownFunction":
      return cause.detail;
    case "conditionError":
      return `its condition failed with ${clip(cause.detail, 200)}`;
    case "neverTrue":
      return `it was reached, but its condition was never true${
        cause.warning ? ` (${clip(cause.warning, 100)})` : ""
      }`;
    case "leftToWorker":
      return `the worker of run ${cause.run} has it too. Call wait`;
    case "tooFewHits":
      return `it was reached only ${plural(cause.hits, "time")}, short of its hitCount`;
    case "wrongMapping":
      return `the path mapping is wrong. PHP ran ${cause.script}: start xdbg with --docker-root ${cause.dockerRoot}`;
    case "loopHead":
      return "its condition was false as the loop began, and PHP does not stop at a loop's head again. Use the body's first line";
    case "closureNotCalled":
      return `it stands on the closure that opens there, which was not called. For the statement around it, use line ${cause.statementLine}`;
    case "inlineCode":
      return "Xdebug cannot stop under php -r. Put the code in a file";
    case "notReached":
      return "the file was loaded, but this line was not reached";
    case "otherTemplate":
      return "PHP did not load this file as code. Of templates, only Blade's and Twig's lines can be used: choose a line of the compiled file";
    case "notLoaded":
      return "no debugged process loaded this file";
    case "outdatedTemplate":
      return "PHP ran a compiled copy from before the template's last edit. Clear the template cache";
    case "unmappedLine":
      return "the template ran, but no compiled code is known to belong to this line. Try a line with an expression of its own";
    case "notCalled":
      return "it was not called";
    case "notThrown":
      return "none was thrown";
    case "oldEngine":
      return "before 3.2 Xdebug cannot stop at both the entry and the return of one function";
  }
}

export function formatMisses(misses: readonly Miss[]): string[] {
  const rows = misses.map(({ breakpoint, cause }) =>
    `${nameOf(breakpoint)} ${cause.kind === "leftToWorker" ? "is not hit yet" : "was never hit"}: ${
      explain(cause)
    }${cause.kind === "neverTrue" && breakpoint.doubt ? `; ${DOUBTS[breakpoint.doubt]}` : ""}`
  );
  return firstRows(
    rows,
    6,
    (more) => `(${more} more were never hit${hint(": breakpoint_list", "")})`,
  );
}
