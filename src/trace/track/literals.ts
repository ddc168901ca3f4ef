/** Finds a value in the source of what ran, since a trace holds no literal that was not passed on. */

import { type Bytes, toBytes } from "../../bytes.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import type { Place } from "../../project/place.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { Trace } from "../reader/trace.ts";
import type { FoundStep } from "./leads.ts";
import type { Needle } from "./needle.ts";

const COMMENT_START = /^\s*(\*|\/\*|\/\/|#(?!\[))/;
const SHORT_STATEMENT = 70;
const SHOWN_BEFORE = 50;

/** A template stands in for its compiled file. */
export function projectFilesRun(trace: Trace): string[] {
  return trace.filesRunOfProject.map((path) => trace.templateOf(path) ?? path);
}

export function templatesRun(trace: Trace): string[] {
  return trace.filesRun.flatMap((path) => trace.templateOf(path) ?? []);
}

/** Of a statement that takes several lines, the one that matters is shown alone. */
export function lineToShow({ line, code }: RoutineStatement, focus: number | undefined): number {
  return focus !== undefined && focus > line && code.length > SHORT_STATEMENT ? focus : line;
}

export function codeAt(trace: Trace, { path, line }: Place): string {
  return trace.source(path)?.line(line).trim() ?? "";
}

export function quotedLine(trace: Trace, place: Place): QuotedLine {
  return { place, code: codeAt(trace, place) };
}

/** A line without the names of its variables, members and functions, which may read like the text. */
export function literalPartOf(code: string): Bytes {
  return toBytes(code.replace(/\$\w+|->\w+|\bfunction \w+\(/g, ""));
}

export function linesMatching(
  trace: Trace,
  paths: readonly string[],
  pattern: RegExp,
): QuotedLine[] {
  return paths.flatMap((path) =>
    trace.source(path)?.lines.flatMap((line, at) =>
      pattern.test(line) && !isComment(line) ? quotedLine(trace, trace.place(path, at + 1)) : []
    ) ?? []
  );
}

export function isComment(line: string): boolean {
  return COMMENT_START.test(line);
}

/** The lines of these files that hold the text, but for those that start like a comment. */
export async function literalsIn(
  trace: Trace,
  paths: readonly string[],
  needle: Needle,
  lines: { readonly line: number; readonly endLine: number } = { line: 1, endLine: Infinity },
): Promise<FoundStep[]> {
  const found: FoundStep[] = [];
  for (const path of paths) {
    await trace.giveWay();
    const inRange = trace.source(path)?.lines.slice(lines.line - 1, lines.endLine) ?? [];
    const bytes = toBytes(inRange.join("\n"));
    for (const position of needle.positionsIn(bytes).slice(0, 20)) {
      const above = bytes.slice(0, position).split("\n");
      const text = inRange[above.length - 1] ?? "";
      const from = (above.at(-1)?.trimStart().length ?? 0) - SHOWN_BEFORE;
      const code = from > SHOWN_BEFORE ? `…${text.trim().slice(from)}` : text.trim();
      const place = trace.place(path, lines.line + above.length - 1);
      if (!isComment(text)) {
        found.push({
          place,
          call: 0,
          event: { kind: "literal", code },
        });
      }
    }
  }
  return found;
}
