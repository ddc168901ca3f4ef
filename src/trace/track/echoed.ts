/** The origins of a text that went out by `echo` or as inline HTML, of which a trace has no row. */

import { toBytes, toText } from "../../bytes.ts";
import { conditionAround } from "../../php/source/condition.ts";
import { inOrderOfEvaluation } from "../../php/source/expressions.ts";
import { routinesIn, type RoutineStatement } from "../../php/source/routines.ts";
import { spans, text as textOf, walk } from "../../php/source/syntax.ts";
import type { Place } from "../../project/place.ts";
import {
  type Body,
  bodyOf,
  isAssignment,
  offsetOfEvent,
  rewound,
  rewoundTo,
  spans as spansLine,
  statementOf,
} from "../flow/body.ts";
import type { BodyEvent, Trace } from "../reader/trace.ts";
import { type FoundStep, type Lead, leadAt } from "./leads.ts";
import { literalsIn, projectFilesRun } from "./literals.ts";
import { nearRows } from "./nearest.ts";
import { leafText, Needle } from "./needle.ts";

const MAX_LITERALS = 3;
const MAX_WORDS = 10;
const TEXT_NODES = new Set(["string", "inline", "nowdoc"]);

/** Where the source of what ran holds all of the text. Vendor code counts only if no project file does. */
export async function literalLeads(
  trace: Trace,
  needle: Needle,
  { isOutput }: { isOutput: boolean },
): Promise<Lead[]> {
  const own = await literalsIn(trace, projectFilesRun(trace), needle);
  // Any number stands somewhere in a framework's source.
  const searchesVendor = own.length === 0 && /\p{L}/u.test(toText(needle.text));
  const found = searchesVendor ? await literalsIn(trace, trace.filesRun, needle) : own;
  const steps = found.slice(0, MAX_LITERALS);
  const leads = await Promise.all(steps.map(async (step) => [
    ...isOutput ? await choicesOf(trace, step, needle) : [],
    await withCondition(trace, step, needle),
  ]));
  return leads.flatMap((each) => each.slice(0, 1));
}

/** The statements in which the text is one option of a `??`, a `?:` or a `match`. */
async function choicesOf(trace: Trace, { place }: FoundStep, needle: Needle): Promise<Lead[]> {
  const chooses = ({ reads }: RoutineStatement): boolean =>
    reads.flatMap(inOrderOfEvaluation).some((part) =>
      part.kind === "choice" && needle.isIn(toBytes(part.code))
    );
  const found = place.isProject ? await statementsRunAt(trace, place, chooses) : [];
  return found.map(({ body, statement }) => ({
    ...leadAtStatement(trace, body, statement),
    needle,
  }));
}

/** The `if` around a text most often says why it came out, or why it did not. */
async function withCondition(trace: Trace, step: FoundStep, needle: Needle): Promise<Lead> {
  const { place, event } = step;
  const holdsText = ({ kind, code }: RoutineStatement): boolean =>
    kind !== "condition" && needle.isIn(toBytes(code));
  const [holder] = place.isProject ? await statementsRunAt(trace, place, holdsText) : [];
  const test = holder && await leadAtIf(trace, holder.body, holder.statement);
  if (test) return { kind: "found", step, leads: [test] };
  const source = trace.source(place.path);
  if (!source || event.kind !== "literal") return { kind: "found", step };
  const condition = await conditionAround(source, place.line);
  return { kind: "found", step: { ...step, event: { ...event, condition } } };
}

/** The `if` around a statement, or around the `include` of its file. */
async function leadAtIf(
  trace: Trace,
  body: Body,
  { parent }: RoutineStatement,
): Promise<Lead | undefined> {
  if (parent) return parent.construct === "if" ? leadAtStatement(trace, body, parent) : undefined;
  const { frame } = body;
  const includer = trace.callee(frame).kind === "include" && trace.isFromProject(frame) &&
    await bodyOf(trace, trace.parent(frame), trace.start(frame));
  const statement = includer && statementOf(trace, includer.routine, frame);
  return includer && statement ? await leadAtIf(trace, includer, statement) : undefined;
}

/** The project line that has some of the text's words, and the values that are the rest. */
export async function partLeads(trace: Trace, text: string, before: number): Promise<Lead[]> {
  // A label is often also a value by chance, such as a column's name, so the source comes first.
  const label = await longestLiteral(trace, text);
  const value = label && text.replace(label.words, "").replace(/^[\s#:(]+|[\s:)]+$/g, "");
  const labelled = label && value
    ? await echoesAt(trace, label.step, await Needle.spelled(value))
    : [];
  if (labelled.length > 0) return labelled;
  const { leads, rest } = await valueLeads(trace, text, before);
  const literal = await longestLiteral(trace, rest);
  if (!literal) return leads;
  const echoes = await echoesAt(trace, literal.step);
  return [
    ...echoes.length > 0 ? echoes : [{ kind: "found", step: literal.step } as const],
    ...leads,
  ];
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
): Promise<{ step: FoundStep; words: string } | undefined> {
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
    for (const found of await literalsIn(trace, files, needle)) {
      if (await isInText(trace, found, needle)) return { step: found, words: run };
    }
  }
  return undefined;
}

/** A word of a page is often also the name of a variable or a function. */
async function isInText(trace: Trace, { place }: FoundStep, needle: Needle): Promise<boolean> {
  const syntax = await trace.source(place.path)?.syntax();
  return walk(syntax?.statements ?? [], (node) => spans(node, place.line)).some((node) =>
    TEXT_NODES.has(node.kind) && spans(node, place.line) &&
    needle.isIn(toBytes(textOf(node, "value")))
  );
}

/** The statements on the literal's line, in the turn that had `needle`, or else as they last ran. */
async function echoesAt(trace: Trace, { place }: FoundStep, needle?: Needle): Promise<Lead[]> {
  const mayEcho = ({ kind, reads }: RoutineStatement): boolean =>
    /^(echo|exit|other)$/.test(kind) && reads.some(({ kind }) => kind !== "literal");
  const found = await statementsRunAt(trace, place, mayEcho);
  return found.map(({ body, statement }): Lead => {
    const holds = (event: BodyEvent): boolean =>
      !isAssignment(event) && spansLine(statement, trace.line(event)) &&
      [trace.tracedResult(event), ...trace.tracedArguments(event)]
        .some((traced) => needle?.findTraced(traced)?.keys.length === 0);
    const holder = body.events.findLastIndex(holds);
    const next = holder < 0 ? undefined : body.events[holder + 1];
    return next === undefined ? { ...leadAtStatement(trace, body, statement), needle } : {
      kind: "statement",
      body: rewound(trace, body, offsetOfEvent(trace, next)),
      statement,
      needle,
    };
  });
}

/** The wanted statements at a place, in the last call of their function. None if that never ran. */
async function statementsRunAt(
  trace: Trace,
  place: Place,
  isWanted: (statement: RoutineStatement) => boolean,
): Promise<{ body: Body; statement: RoutineStatement }[]> {
  const path = trace.filesRun.findLast((file) => trace.templateOf(file) === place.path) ??
    place.path;
  const source = trace.source(path);
  const isMeant = (statement: RoutineStatement): boolean =>
    trace.place(path, statement.line).line <= place.line &&
    place.line <= trace.place(path, statement.endLine).line && isWanted(statement);
  const routine = source &&
    (await routinesIn(source)).findLast(({ statements }) => statements.some(isMeant));
  const calls = trace.callsOf(({ definition }) =>
    definition?.file === path && definition.endLine === routine?.endLine
  );
  const frame = [...calls].at(-1);
  const body = frame && await bodyOf(trace, frame);
  return body
    ? body.routine.statements.filter(isMeant).map((statement) => ({ body, statement }))
    : [];
}

function leadAtStatement(trace: Trace, body: Body, statement: RoutineStatement): Lead {
  return { kind: "statement", body: rewoundTo(trace, body, statement), statement };
}
