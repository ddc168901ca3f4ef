import { Failure } from "../../failure.ts";
import { furtherHalts } from "../../php/source/line-halts.ts";
import type { SourceText } from "../../php/source/source-text.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { ResolvedFunction } from "../../project/functions/functions.ts";
import type { Place } from "../../project/place.ts";
import type { BreakpointTarget } from "../api.ts";

/** Where a target lies in the code as it is now. */
export type BreakpointSite =
  | LineSite
  | { readonly kind: "function"; readonly resolved: ResolvedFunction; readonly onReturn: boolean }
  | { readonly kind: "exception"; readonly className?: string }
  /** The code was edited, and the target is no longer there. */
  | { readonly kind: "lost"; readonly reason: string };

export interface LineSite {
  readonly kind: "line";
  /** What the engine is given. It moves that down to the next opcode. */
  readonly place: Place;
  /** Where we expect it to end up. */
  readonly statementLine: number;
  readonly askedLine: number;
  /** In one pass through a line of several statements. */
  readonly furtherHalts: number;
  readonly source: SourceText;
}

const NO_CODE = /^\s*(\{?\s*$|\/\/|\/?\*|#(?!\[))/;

/** `earlier` is the last site of the same target: of several matching lines, the nearest is meant. */
export async function locate(
  target: BreakpointTarget,
  codebase: Codebase,
  earlier?: BreakpointSite,
): Promise<BreakpointSite> {
  if (target.kind === "exception") return target;
  if (target.kind === "function") {
    const resolved = await codebase.functions.resolve(target.name);
    return { kind: "function", resolved, onReturn: target.onReturn };
  }
  const { file, source } = await codebase.open(target.file);
  const askedLine = target.kind === "line" ? target.line : matchingLine(
    source,
    target.text,
    file.shown,
    earlier?.kind === "line" ? earlier.askedLine : undefined,
  );
  if (askedLine > source.lines.length) {
    throw new Failure(
      `Cannot break at ${file.shown}:${askedLine}: the file has ${source.lines.length} lines.`,
    );
  }
  const below = source.range(askedLine, askedLine + 20).map(({ text }) =>
    text.replace(/(\/\/|#).*|^\s*\/?\*.*/, "")
  ).join(" ");
  if (/^[\s}]*catch\s*\([^)]*\)\s*\{\s*\}/.test(below)) {
    throw new Failure(
      `Cannot break at ${file.shown}:${askedLine}: that catch block has no statement. Use stopOnException with its class.`,
    );
  }
  const line = (await source.outline()).statementLine(askedLine);
  if (line === undefined) {
    throw new Failure(
      `Cannot break at ${file.shown}:${askedLine}: nothing runs there ` +
        `(${
          source.line(askedLine).trim().slice(0, 80) || "a blank line"
        }). Choose a line inside a function.`,
    );
  }
  const statementLine =
    source.range(line, line + 5).find(({ text }) => !NO_CODE.test(text))?.number ?? line;
  return {
    kind: "line",
    place: { ...file, line },
    statementLine,
    askedLine,
    source,
    furtherHalts: furtherHalts(source, statementLine),
  };
}

function matchingLine(
  source: SourceText,
  text: string,
  shown: string,
  near: number | undefined,
): number {
  const squeeze = (line: string): string => line.trim().replace(/\s+/g, " ");
  const all = source.range(1, Infinity).filter((line) =>
    squeeze(line.text).includes(squeeze(text))
  );
  const code = all.filter((line) => !NO_CODE.test(line.text));
  const numbers = (code.length > 0 ? code : all).map(({ number }) => number);
  if (near !== undefined) numbers.sort((a, b) => Math.abs(a - near) - Math.abs(b - near));
  const [first] = numbers;
  if (first === undefined) {
    throw new Failure(
      `Cannot break at "${text}": no line of ${shown} holds that text. Give text from one line, or line.`,
    );
  }
  if (numbers.length > 1 && near === undefined) {
    throw new Failure(
      `Cannot break at "${text}": ${numbers.length} lines of ${shown} hold it ` +
        `(${numbers.slice(0, 10).join(", ")}). Give more of the text, or line.`,
    );
  }
  return first;
}
