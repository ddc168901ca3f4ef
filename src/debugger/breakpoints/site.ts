import { hint } from "../../audience.ts";
import { Failure } from "../../failure.ts";
import { isEmptyCatch } from "../../php/source/catch-blocks.ts";
import type { Flow } from "../../php/source/flow.ts";
import {
  codeLines,
  isLoopBegunOnce,
  mayBeLeftOut,
  statementAroundClosure,
} from "../../php/source/line-parts.ts";
import type { SourceText } from "../../php/source/source-text.ts";
import { startLine } from "../../php/source/syntax.ts";
import { languageOf } from "../../php/templates/line-map.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { ResolvedFunction } from "../../project/functions/functions.ts";
import type { Place } from "../../project/place.ts";
import type { BreakpointTarget, HitDoubt } from "../api.ts";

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
  /** Where its statement begins. */
  readonly statementLine: number;
  /** Where we expect the engine to put it. */
  readonly haltLine: number;
  /** Where the engine would move it into a closure: a line of the file that halts before it. */
  readonly earlierLine: number | undefined;
  readonly askedLine: number;
  /** Where the statement begins, if the asked line is a part of it that PHP may leave out. */
  readonly partOf: number | undefined;
  /** Where a longer statement begins, if the breakpoint stands on a closure that opens within it. */
  readonly closureIn: number | undefined;
  /** It stands on the head of a loop, where PHP halts only as the loop begins. */
  readonly isLoopHead: boolean;
  /** Why PHP halts there more often than the line seems to run. */
  readonly doubt: HitDoubt | undefined;
  readonly source: SourceText;
  readonly flow: Flow;
}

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
  const syntax = await source.syntax();
  const isTemplate = languageOf(file.path) !== undefined;
  const askedLine = target.kind === "line" ? target.line : matchingLine(
    source,
    isTemplate ? new Set() : codeLines(syntax),
    target.text,
    file.shown,
    earlier?.kind === "line" ? earlier.askedLine : undefined,
  );
  if (askedLine > source.lines.length) {
    throw new Failure(
      `Cannot break at ${file.shown}:${askedLine}: the file has ${source.lines.length} lines.`,
    );
  }
  if (isEmptyCatch(syntax, askedLine)) {
    throw new Failure(
      `Cannot break at ${file.shown}:${askedLine}: that catch block has no statement. Use ${
        hint("stopOnException", "--stop-on-exception")
      } with its class.`,
    );
  }
  // What runs on a template's line is known only once PHP has compiled the template.
  const anchor = isTemplate
    ? { engineLine: askedLine, line: askedLine, haltLine: askedLine, statement: undefined }
    : (await source.outline()).anchorAt(askedLine);
  if (!anchor) {
    throw new Failure(
      `Cannot break at ${file.shown}:${askedLine}: nothing runs there ` +
        `(${
          source.line(askedLine).trim().slice(0, 80) || "a blank line"
        }). Choose a line inside a function.`,
    );
  }
  const { engineLine, line, haltLine, statement, earlierLine } = anchor;
  const flow = await source.flow();
  const hasClosure = !isTemplate && !flow.shapeOf(haltLine).isOneRoutine;
  return {
    kind: "line",
    place: { ...file, line: engineLine },
    statementLine: line,
    haltLine,
    earlierLine,
    askedLine,
    partOf: statement && mayBeLeftOut(statement, askedLine) ? startLine(statement) : undefined,
    closureIn: line >= askedLine ? statementAroundClosure(syntax, askedLine) : undefined,
    isLoopHead: statement !== undefined && isLoopBegunOnce(statement),
    doubt: statement?.kind === "for" ? "forHead" : hasClosure ? "closure" : undefined,
    source,
    flow,
  };
}

function matchingLine(
  source: SourceText,
  withCode: ReadonlySet<number>,
  text: string,
  shown: string,
  near: number | undefined,
): number {
  const squeeze = (line: string): string => line.trim().replace(/\s+/g, " ");
  const all = source.range(1, Infinity).filter((line) =>
    squeeze(line.text).includes(squeeze(text))
  );
  const code = all.filter((line) => withCode.has(line.number));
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
