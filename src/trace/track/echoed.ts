/** The origins of a text that went out by `echo` or as inline HTML, of which a trace has no row. */

import { toBytes, toText } from "../../bytes.ts";
import { conditionAround } from "../../php/source/condition.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { choiceOf } from "./choices.ts";
import { decidingTests, testsAround } from "./enclosing-tests.ts";
import { uncalledFunctionAt } from "./uncalled.ts";
import type { Trace } from "../reader/trace.ts";
import type { FoundStep, Lead } from "./leads.ts";
import { literalsIn, projectFilesRun } from "./literals.ts";
import type { Needle } from "./needle.ts";
import { latestRunAt, leadAtStatement } from "./statements-at.ts";
import { turnThatPassed } from "./turns.ts";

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
  return await Promise.all(steps.map((step) => leadOfLiteral(trace, step, needle, { isOutput })));
}

/** A line that holds the text, with what decided whether it came out. */
export async function leadOfLiteral(
  trace: Trace,
  step: FoundStep,
  needle: Needle,
  { isOutput }: { isOutput: boolean },
): Promise<Lead> {
  return await choiceOf(trace, step, needle, { isOutput }) ??
    await withCondition(trace, step, needle, { isOutput });
}

/** The `if` around a text most often says why it came out, or why it did not. */
async function withCondition(
  trace: Trace,
  step: FoundStep,
  needle: Needle,
  { isOutput }: { isOutput: boolean },
): Promise<Lead> {
  const { place, event } = step;
  const uncalled = isOutput ? undefined : await uncalledFunctionAt(trace, place, needle);
  if (event.kind === "literal" && uncalled) {
    return { kind: "found", step: { ...step, event: { ...event, uncalled } } };
  }
  const holdsText = ({ kind, code }: RoutineStatement): boolean =>
    kind !== "condition" && needle.isIn(toBytes(code));
  const holder = isOutput && await latestRunAt(trace, place, holdsText, turnThatPassed) ||
    await latestRunAt(trace, place, holdsText);
  const around = holder ? await testsAround(trace, holder.body, holder.statement) : [];
  const tests = isOutput
    ? around.filter(({ isExit, head }) => !isExit && head.construct === "if").slice(0, 1)
    : holder
    ? decidingTests(trace, holder.body, around)
    : [];
  const source = trace.source(place.path);
  if (!source || event.kind !== "literal") return { kind: "found", step };
  if (tests[0]) {
    const leads = tests.map(({ body, head }) => leadAtStatement(trace, body, head));
    const isInElse = tests[0].isInElse && !tests[0].isExit;
    return { kind: "found", step: { ...step, event: { ...event, isInElse } }, leads };
  }
  // The tests around it were passed, or else the trace has nothing on them.
  const condition = around.length > 0 && !isOutput
    ? undefined
    : await conditionAround(source, place.line);
  return { kind: "found", step: { ...step, event: { ...event, condition } } };
}
