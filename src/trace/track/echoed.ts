/** The origins of a text that went out by `echo` or as inline HTML, of which a trace has no row. */

import { toBytes, toText } from "../../bytes.ts";
import { conditionAround } from "../../php/source/condition.ts";
import { inOrderOfEvaluation } from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routines.ts";
import { type Body, bodyOf, statementOf } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";
import type { FoundStep, Lead } from "./leads.ts";
import { literalsIn, projectFilesRun } from "./literals.ts";
import type { Needle } from "./needle.ts";
import { leadAtStatement, statementsRunAt } from "./statements-at.ts";

const MAX_LITERALS = 3;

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
  const test = holder && await testAround(trace, holder.body, holder.statement);
  const source = trace.source(place.path);
  if (!source || event.kind !== "literal") return { kind: "found", step };
  if (test) {
    const { lead, isInElse } = test;
    return { kind: "found", step: { ...step, event: { ...event, isInElse } }, leads: [lead] };
  }
  const condition = await conditionAround(source, place.line);
  return { kind: "found", step: { ...step, event: { ...event, condition } } };
}

/** The `if` around a statement, or around the `include` of its file. */
async function testAround(
  trace: Trace,
  body: Body,
  { parent, isInElse }: RoutineStatement,
): Promise<{ lead: Lead; isInElse: boolean } | undefined> {
  if (parent?.construct === "if") return { lead: leadAtStatement(trace, body, parent), isInElse };
  if (parent) return undefined;
  const { frame } = body;
  const includer = trace.callee(frame).kind === "include" && trace.isFromProject(frame) &&
    await bodyOf(trace, trace.parent(frame), trace.start(frame));
  const statement = includer && statementOf(trace, includer.routine, frame);
  return includer && statement ? await testAround(trace, includer, statement) : undefined;
}
