/** The origins of a text that no value holds, since it was echoed in parts. */

import { type Bytes, toBytes, toText } from "../../bytes.ts";
import type { Expression } from "../../php/source/expressions.ts";
import { isInLoop, partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { spans as spansLine, text as textOf, walk } from "../../php/source/syntax.ts";
import { leafText } from "../../php/value.ts";
import { isSamePlace } from "../../project/place.ts";
import {
  type Body,
  isAssignment,
  lineOfEvent,
  offsetOfEvent,
  rewound,
  rewoundTo,
  statementOf,
} from "../flow/body.ts";
import { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import { joinedPiecesOf, operandsOfJoin } from "./joined-text.ts";
import { type FoundStep, type Lead, leadAt } from "./leads.ts";
import { literalsIn, projectFilesRun } from "./literals.ts";
import { nearRows } from "./nearest.ts";
import { Needle } from "./needle.ts";
import { statementsRunAt } from "./statements-at.ts";

const MAX_WORDS = 10;
const MAX_TURNS_EXAMINED = 20;
const TEXT_NODES = new Set(["string", "inline", "nowdoc"]);

/** Words of the text that stand in the source. */
interface Label {
  readonly step: FoundStep;
  readonly words: string;
}

/** The project line that has some of the text's words, and the values that are the rest. */
export async function partLeads(trace: Trace, text: string, before: number): Promise<Lead[]> {
  // A label is often also a value by chance, such as a column's name, so the source comes first.
  const labelled = await labelledEchoes(trace, text);
  if (labelled.length > 0) return labelled;
  const { leads, rest } = await valueLeads(trace, text, before);
  const literal = await longestLiteral(trace, rest);
  if (!literal) return leads;
  const echoes = await echoesAt(trace, literal.step, { text });
  return [
    ...echoes.length > 0 ? echoes : [{ kind: "found", step: literal.step } as const],
    ...leads,
  ];
}

/** The statements that print some words of the text, and beside them one value that is the rest. */
export async function labelledEchoes(trace: Trace, text: string): Promise<Lead[]> {
  const label = await longestLiteral(trace, text);
  const value = label && await valueBeside(trace, text, label);
  return label && value ? await echoesAt(trace, label.step, { needle: value, text }) : [];
}

/** The rest of the text, if that is one value once the words of the label's line are taken off. */
async function valueBeside(trace: Trace, text: string, label: Label): Promise<Needle | undefined> {
  const [value, other] = text.split(label.words).map((piece) =>
    piece.replace(/^[\s#:(]+|[\s:)]+$/g, "")
  ).filter(Boolean);
  if (!value || other) return undefined;
  const more = await longestLiteral(trace, value);
  return more && isSamePlace(more.step.place, label.step.place)
    ? await valueBeside(trace, value, more)
    // A unit's letter, as in `45p`, stands in the source beside the number.
    : await Needle.spelled(/^([\d.,]*\d)[\p{L}%°²³]{1,2}$/u.exec(value)?.[1] ?? value);
}

/** The traced values that are parts of the text. In `rest`, a NUL stands for each. */
async function valueLeads(
  trace: Trace,
  text: string,
  before: number,
): Promise<{ leads: Lead[]; rest: string }> {
  const parts = (await nearRows(trace, text, before)).flatMap(({ row, leaf, isPart }) => {
    const needle = isPart ? Needle.ofValue(leaf) : undefined;
    return needle?.isDistinctive ? { row, needle, text: toText(leafText(leaf) ?? "") } : [];
  }).sort((a, b) => b.text.length - a.text.length);
  const leads: Lead[] = [];
  let rest = text;
  for (const { row, needle, text: part } of parts) {
    if (!rest.includes(part) || leads.length === 2) continue;
    rest = rest.replace(part, "\0");
    leads.push(leadAt(trace, row, { needle, isFirst: true }));
  }
  return { leads, rest };
}

async function longestLiteral(
  trace: Trace,
  text: string,
): Promise<Label | undefined> {
  const runs = text.split("\0").flatMap((piece) => {
    const words = piece.trim().split(/\s+/).slice(0, MAX_WORDS);
    return words.flatMap((_, from) =>
      words.slice(from).map((_, length) => words.slice(from, from + length + 1).join(" "))
    );
  }).filter((run) => /\p{L}{3}/u.test(run)).sort((a, b) => b.length - a.length);
  // Templates run last.
  const files = projectFilesRun(trace).reverse();
  for (const run of runs) {
    const needle = await Needle.spelled(run);
    const spaced = [` ${run}`, `${run} `].filter((form) => text.includes(form)).map(toBytes);
    let bare: Label | undefined;
    for (const step of await literalsIn(trace, files, needle)) {
      const texts = await textsAt(trace, step, needle);
      // Of `'%d sessions'` and a view named `'sessions'`, the first has room for the rest.
      const around = texts.filter((bytes) => spaced.every((form) => bytes.includes(form)));
      // In `'price int'` another word stands where the text has its value.
      const hasRoom = (bytes: Bytes): boolean =>
        !text.includes(`${run} `) ||
        bytes.split(toBytes(`${run} `)).slice(1).some((rest) => !/^[a-z]/i.test(rest));
      if (around.some(hasRoom)) return { step, words: run };
      if (texts.length > around.length) bare ??= { step, words: run };
    }
    if (bare) return bare;
  }
  return undefined;
}

/** A word of a page is often also the name of a variable or a function. */
async function textsAt(trace: Trace, { place }: FoundStep, needle: Needle): Promise<Bytes[]> {
  const syntax = await trace.source(place.path)?.syntax();
  return [...walk(syntax?.statements ?? [], (node) => spansLine(node, place.line))]
    .filter((node) => TEXT_NODES.has(node.kind) && spansLine(node, place.line))
    .map((node) => toBytes(textOf(node, "value"))).filter((bytes) => needle.isIn(bytes));
}

/** The statements on the literal's line, in the turn that had `needle`, or else as they last ran. */
async function echoesAt(
  trace: Trace,
  { place }: FoundStep,
  { needle, text }: { readonly needle?: Needle; readonly text: string },
): Promise<Lead[]> {
  const partsOf = ({ kind, reads }: RoutineStatement): Expression[] | undefined => {
    if (kind !== "echo") return undefined;
    const pieces = joinedPiecesOf(reads, toBytes(text));
    const isNarrowed = pieces.length < reads.flatMap(operandsOfJoin).length;
    return isNarrowed ? pieces.filter((piece) => piece.kind !== "literal") : undefined;
  };
  const mayEcho = ({ kind, reads }: RoutineStatement): boolean =>
    /^(echo|exit|other)$/.test(kind) && reads.some(({ kind }) => kind !== "literal");
  // A statement that only hands a closure on, as a route's does, has not run the closure's lines.
  const isInClosure = (part: Expression): boolean =>
    part.kind === "literal" && part.closureOffset !== undefined && !place.compiled &&
    part.line < place.line && place.line < part.line + part.code.split("\n").length;
  const found = (await statementsRunAt(trace, place, mayEcho, needle))
    .filter(({ statement }) => !partsRead(statement).some(isInClosure));
  // A template's line may print several values, of which only one is the text's.
  const holders = found.flatMap(({ body, statement }): Lead[] => {
    const turn = needle && turnWith(trace, body, statement, needle);
    return turn
      ? [{ kind: "statement", body: turn, statement, needle, parts: partsOf(statement) }]
      : [];
  });
  if (holders.length > 0) return holders;
  return found.map(({ body, statement }): Lead => {
    // The last turn's values need not be those of the turn that printed the text.
    const last = rewoundTo(trace, body, statement);
    const operands = new Operands(trace, last, statement);
    const isGuess = needle !== undefined && isInLoop(statement) &&
      partsRead(statement).some((part) => part.kind !== "literal" && operands.valueOf(part));
    return {
      kind: "statement",
      body: last,
      statement,
      needle,
      isGuess,
      parts: partsOf(statement),
    };
  });
}

/** The call at the end of the latest turn in which the statement was given the value. */
function turnWith(
  trace: Trace,
  body: Body,
  statement: RoutineStatement,
  needle: Needle,
): Body | undefined {
  const { events } = body;
  const upTo = (index: number): Body => {
    const next = events[index + 1];
    return next === undefined ? body : rewound(trace, body, offsetOfEvent(trace, next));
  };
  const ownCall = events.findLastIndex((event) =>
    !isAssignment(event) && statementOf(trace, body.routine, event) === statement &&
    [trace.tracedResult(event), ...trace.tracedArguments(event)]
      .some((traced) => needle.findTraced(traced)?.keys.length === 0)
  );
  if (ownCall >= 0) return upTo(ownCall);
  const lines = events.map((event) => lineOfEvent(trace, event));
  const writes = events.flatMap((event, index) =>
    isAssignment(event) && needle.findTraced(event.traced) ? index : []
  );
  for (let index of writes.slice(-MAX_TURNS_EXAMINED).toReversed()) {
    const goesOn = (from = 0, to = Infinity): boolean => from < to && to <= statement.endLine;
    while (goesOn(lines[index], lines[index + 1])) index++;
    const turn = upTo(index);
    const operands = new Operands(trace, turn, statement);
    const isGiven = partsRead(statement).some((part) =>
      needle.find(operands.valueOf(part)?.value)?.keys.length === 0
    );
    if (isGiven) return turn;
  }
  return undefined;
}
