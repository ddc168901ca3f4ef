import { toBytes, toText } from "../../bytes.ts";
import { type Change, changesBetween } from "../changes.ts";
import { type Entry, entryNamed, UNSET } from "../value.ts";
import type { SourceText } from "./source-text.ts";

interface Sighting {
  readonly line: number;
  readonly variables: readonly Entry[];
}

/** A loop's head, which ran unseen between two halts. */
export interface LoopTurn {
  readonly line: number;
  readonly text: string;
  /** The variables after the body's last statement, and before the head. */
  readonly midway: readonly Entry[];
}

const VARIABLE = /\$[\w\u0080-\uffff]+/g;
const STATEMENT_END = /[;{}:]\s*(\/\/.*)?$|^\s*(foreach|while|for)\b/;
const BETWEEN_HEAD_AND_BODY = /^\s*(try\b)?\s*(\{?\s*$|\/\/|\/?\*|#)/;

/**
 * The engine does not halt before a loop takes its next item or runs `$i++`. Those changes would be
 * put down to the body's last statement, so they are split off here.
 */
export function loopTurn(
  source: SourceText | undefined,
  from: Sighting,
  to: Sighting,
): LoopTurn | undefined {
  if (!source || to.line > from.line) return undefined;
  // A `for` halts on its own line once its expressions have run; the others go straight into the body.
  for (const line of [lineAbove(source, to.line), ...to.line < from.line ? [to.line] : []]) {
    const names = namesSetBy(source.line(line).slice(0, 1000), source.line(from.line));
    if (names.length === 0) continue;
    const midway = to.variables.map((entry) =>
      names.includes(entry.name)
        ? entryNamed(from.variables, entry.name) ?? { ...entry, value: UNSET }
        : entry
    );
    if (changesBetween(midway, to.variables).length > 0) {
      return { line, text: source.line(line).trim(), midway };
    }
  }
  return undefined;
}

/** A `foreach` puts another value into its variable: it does not change the one that was there. */
export function changesOfStep(
  text: string,
  before: readonly Entry[],
  after: readonly Entry[],
): Change[] {
  if (!/^(foreach\b|\]|\)).*\bas\s[^;]*$/.test(text)) return changesBetween(before, after);
  return after.flatMap((entry) => {
    const old = entryNamed(before, entry.name) ?? { ...entry, value: UNSET };
    const isSame = changesBetween([old], [entry]).length === 0;
    return isSame ? [] : [{ path: toText(entry.name), before: old.value, after: entry.value }];
  });
}

function namesIn(code: string): string[] {
  return [...code.matchAll(VARIABLE)].map(([name]) => toBytes(name));
}

/** The line before the statement that `bodyLine` is part of. */
function lineAbove(source: SourceText, bodyLine: number): number {
  let line = bodyLine - 1;
  const isBetween = (text: string): boolean =>
    BETWEEN_HEAD_AND_BODY.test(text) || !STATEMENT_END.test(text.slice(0, 1000));
  while (line > Math.max(1, bodyLine - 40) && isBetween(source.line(line))) line--;
  return line;
}

/** The variables that `head` sets at each turn, if it is a loop's head. */
function namesSetBy(head: string, lastStatement: string): string[] {
  const targets = /\bas\s+([^;{]*)\)\s*[{:]?\s*(\/\/.*)?$/.exec(head)?.[1];
  if (targets) return namesIn(targets);
  const repeated = /^\s*(?:for\s*\([^;]*;|while\s*\()(.*)/.exec(head)?.[1] ?? "";
  const assigned = [
    ...repeated.matchAll(/(\$\w+)\s*(?:\+\+|--|[-+*/.]?=(?!=))|(?:\+\+|--)(\$\w+)/g),
  ];
  // What the head only passes on, as to array_shift, it changed unless the statement did.
  const inStatement = namesIn(lastStatement);
  const passed = namesIn(repeated).filter((name) =>
    name !== "$this" && !inStatement.includes(name)
  );
  return [...assigned.flatMap(([, before, after]) => before ?? after ?? []), ...passed];
}
