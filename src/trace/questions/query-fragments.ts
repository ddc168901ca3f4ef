/** A query is often put together in several files. These are the project's lines that gave it a part. */

import { type Bytes, toBytes } from "../../bytes.ts";
import { partsRead } from "../../php/source/routine-statements.ts";
import { textOf } from "../../php/value.ts";
import type { QuotedLine } from "../answers/calls.ts";
import { bodyOf, isAssignment, offsetOfEvent, statementOf } from "../flow/body.ts";
import { possibleReturns } from "../flow/returns.ts";
import { calledName } from "../reader/magic-calls.ts";
import type { BodyEvent, Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { leadsOfDeclaration } from "../track/declarations.ts";
import { leavesOf } from "../track/leaves.ts";
import { codeAt } from "../track/literals.ts";
import { sentSql } from "../track/queries.ts";
import { quotedCall } from "./quoted-statements.ts";

/** A caller may build a part and hand it down, through so many project functions. */
const MAX_CALLERS = 3;
const MAX_CALLS_READ = 200;
const MAX_EVENTS_READ = 300;
const MAX_LINES = 3;
/** An ORM's own language has class names and aliases that its SQL lacks. */
const LEAST_SHARE = 0.5;

/** The texts that one assignment, library call or result had, which the query has too. */
export interface QueryFragment {
  readonly frame: number;
  /** Undefined for the result of `frame`. */
  readonly event: BodyEvent | undefined;
  readonly offset: number;
  readonly texts: readonly Bytes[];
  /** The words of the texts, and those of the method that got them. */
  readonly words: readonly string[];
}

/** A column's name reads alike as a property, an association and a column: `dueOn`, `berth`, `berth_id`. */
export function comparableWords(text: Bytes): string[] {
  return text.toLowerCase().match(/[a-z]\w*/g)?.map((word) => word.replace(/_id$|_/g, "")) ?? [];
}

/** In the order of the run. `sent` is the call that sent or prepared `sql`. */
export function fragmentsOfQuery(trace: Trace, sent: number, sql: Bytes): QueryFragment[] {
  const known = new Set(comparableWords(sql));
  const isPart = (text: Bytes): boolean => {
    const all = comparableWords(text);
    // An ORM gives the tables other aliases than its user did.
    const names = all.filter(({ length }) => length > 1);
    const words = names.length > 0 ? names : all;
    return words.length > 0 &&
      words.filter((word) => known.has(word)).length >= LEAST_SHARE * words.length;
  };
  const partsIn = (values: readonly (Bytes | undefined)[]): Bytes[] =>
    values.flatMap((traced) =>
      traced?.includes("'") && !traced.startsWith("class ")
        ? [...leavesOf(parseTracedValue(traced))]
        : []
    ).flatMap(({ leaf, isInObject }) => !isInObject && textOf(leaf) || []).filter(isPart);
  const fragments = framesBefore(trace, sent).flatMap((frame) => {
    const events = trace.body(frame, trace.start(sent) + 1).take(MAX_EVENTS_READ).toArray();
    const own = events.flatMap((event): QueryFragment | [] => {
      // A project function that sends the query may be handed its text.
      const isAside = !isAssignment(event) && !trace.contains(event, sent) &&
        (trace.isProject(event) || isOtherRead(trace, event));
      if (isAside) return [];
      const texts = partsIn(isAssignment(event) ? [event.traced] : trace.tracedArguments(event));
      const name = isAssignment(event) ? "" : calledName(trace, event);
      const words = comparableWords([name, ...texts].join(" "));
      const offset = offsetOfEvent(trace, event);
      return texts.length > 0 ? { frame, event, offset, texts, words } : [];
    });
    const texts = trace.contains(frame, sent) ? [] : partsIn([trace.tracedResult(frame)]);
    const words = comparableWords(texts.join(" "));
    const offset = trace.end(frame);
    return texts.length > 0 ? [...own, { frame, event: undefined, offset, texts, words }] : own;
  });
  return fragments.sort((a, b) => a.offset - b.offset);
}

/** It read a record's field, or sent a query of its own. */
function isOtherRead(trace: Trace, call: number): boolean {
  return trace.callee(call).shortName === "__get" ||
    sentSql(trace, call).some(({ sql }) => /^\s*select\b/i.test(sql));
}

/** The callers of `sent`, and the latest call of each project function that ran below them before it. */
function framesBefore(trace: Trace, sent: number): number[] {
  const callers = trace.stack(sent).filter((frame) => trace.isProject(frame)).take(MAX_CALLERS)
    .filter((frame, index) => index === 0 || trace.callee(frame).kind === "function").toArray();
  const range = { from: callers.at(-1) ?? sent, to: sent };
  const calls = trace.callsOf((callee) => trace.isProjectCallee(callee), range).toArray();
  const latest = new Map(calls.slice(-MAX_CALLS_READ).map((call) => [trace.callee(call), call]));
  return [...new Set([...callers, ...latest.values()])];
}

/** The lines that wrote the wanted fragments. A later one that only passed such a text on is left out. */
export async function authorsOf(
  trace: Trace,
  fragments: readonly QueryFragment[],
  isWanted: (words: readonly string[]) => boolean,
): Promise<QuotedLine[]> {
  const written: Bytes[] = [];
  const lines: QuotedLine[] = [];
  for (const fragment of fragments.filter(({ words }) => isWanted(words))) {
    const isPassedOn = fragment.texts.some((text) => written.some((part) => text.includes(part)));
    if (isPassedOn || lines.length >= MAX_LINES) continue;
    written.push(...fragment.texts.filter((text) => comparableWords(text).length > 1));
    lines.push(...await quote(trace, fragment, isWanted));
  }
  return [...new Map(lines.map((line) => [line.code, line])).values()];
}

/** Its line, and the declaration of a constant that holds its words. */
async function quote(
  trace: Trace,
  { frame, event, words, texts }: QueryFragment,
  isWanted: (words: readonly string[]) => boolean,
): Promise<QuotedLine[]> {
  const body = await bodyOf(trace, frame);
  const statement = body &&
    (event === undefined
      ? possibleReturns(trace, body)[0]
      : statementOf(trace, body.routine, event));
  if (!body || !statement) return [];
  const own = typeof event === "number"
    ? await quotedCall(trace, event)
    : { place: trace.place(body.file.path, statement.line), code: statement.code };
  const constants = partsRead(statement).filter((part) => part.kind === "constant");
  const declarations = await Promise.all(
    constants.map((part) => leadsOfDeclaration(trace, body, part, undefined)),
  );
  const holders = declarations.flat().flatMap(({ step: { place, event } }) =>
    event.kind === "literal" &&
      comparableWords(toBytes(event.code)).filter((word) => words.includes(word)).length > 1
      ? { place, code: event.code }
      : []
  );
  // Of a statement of several lines, those that have the wanted words are enough.
  const rows = trace.source(body.file.path)?.range(own.place.line, statement.endLine) ?? [];
  const isOneLine = codeAt(trace, own.place) === own.code &&
    !texts.some((text) => text.includes("\n"));
  const wanted = isOneLine || own.place.compiled
    ? []
    : rows.filter(({ text }) => isWanted(comparableWords(toBytes(text))))
      .map(({ number, text }) => ({
        place: trace.place(body.file.path, number),
        code: text.trim(),
      }));
  return [...wanted.length > 0 ? wanted : [own], ...holders];
}
