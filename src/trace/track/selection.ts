/** A record that no call visibly lost was most often left out by a test on one of its other fields. */

import { inOrderOfEvaluation, rootVariable } from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import {
  entriesIn,
  type Entry,
  entryNamed,
  isCompound,
  leafText,
  type Value,
} from "../../php/value.ts";
import type { Alteration, Selection } from "../answers/track.ts";
import { routineOf } from "../flow/body.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { type HeldRow, holdingIn } from "./leads.ts";
import { codeAt } from "./literals.ts";
import { leavesOf } from "./leaves.ts";
import type { Needle } from "./needle.ts";

const MAX_TESTS_READ = 500;
const MAX_TAKERS_READ = 20;
const MAX_SHOWN = 2;

/** The array or object of which the text is one entry. */
export function recordAt(trace: Trace, needle: Needle, row: HeldRow): Value | undefined {
  const { kind, call, offset, position } = row;
  const keys = holdingIn(trace, needle, row)?.keys ?? [];
  const whole = kind === "entry"
    ? trace.argument(call, position)
    : kind === "result"
    ? trace.result(call)
    : parseTracedValue(trace.assignment(offset, call).traced);
  const record = keys.slice(0, -1).reduce(
    (above, key) => entryNamed(entriesIn(above), key)?.value,
    whole,
  );
  return record && isCompound(record) ? record : undefined;
}

/** How many of the record's fields a call was given: on their own, under their names, or as `…_id`. */
function fieldsGiven(trace: Trace, call: number, record: Value): number {
  const given = trace.arguments(call).flatMap((value) => [...leavesOf(value)]);
  return entriesIn(record).filter(({ name, value }) =>
    leafText(value) !== undefined && given.some(({ keys, leaf }) => {
      const key = keys.at(-1);
      const isSameField = key === undefined || key === name || name === "id" && key.endsWith("_id");
      return isSameField && leafText(leaf) === leafText(value);
    })
  ).length;
}

/** The record's fields that a loop's `if` reads from the loop's own variable. */
function fieldsTested({ reads, parent }: RoutineStatement, record: Value): Entry[] {
  const keys = reads.flatMap(inOrderOfEvaluation).flatMap((part) =>
    part.kind === "member" && part.key?.kind === "literal" &&
      parent?.alters.includes(rootVariable(part) ?? "")
      ? [part.key.value && leafText(part.key.value)]
      : []
  );
  return entriesIn(record).filter(({ name }) => keys.includes(name));
}

function haveOneResult(trace: Trace, calls: readonly number[]): boolean {
  return new Set(calls.map((call) => trace.tracedResult(call))).size === 1;
}

/** The tests in the project function that last held the text, which passed some records and not others. */
export async function selectionsAfter(
  trace: Trace,
  needle: Needle,
  row: HeldRow,
): Promise<Selection[]> {
  const isOwn = row.kind !== "result" && trace.isProject(row.call);
  const frame = isOwn ? row.call : trace.parent(leadingCall(trace, row.call));
  const record = recordAt(trace, needle, row);
  if (frame === 0 || !record) return [];
  const tests: number[] = [];
  const last = Math.max(trace.after(frame), trace.after(trace.parent(frame) || frame));
  for (let call = frame + 1; call < last && tests.length < MAX_TESTS_READ; call++) {
    const isTest = trace.start(call) > row.offset && trace.isProject(call) &&
      /^(TRUE|FALSE)$/.test(trace.tracedResult(call) ?? "");
    if (isTest) tests.push(call);
  }
  const chosen = [...Map.groupBy(tests, (call) => trace.callee(call)).values()].flatMap((calls) => {
    if (haveOneResult(trace, calls)) return [];
    const scores = calls.map((call) => fieldsGiven(trace, call, record));
    const best = Math.max(...scores);
    const fitting = calls.filter((_, index) => scores[index] === best);
    // Calls that fit alike and disagree do not show which was about the record.
    return best > 0 && haveOneResult(trace, fitting) ? fitting.slice(0, 1) : [];
  });
  const innermost = chosen.filter((outer) =>
    !chosen.some((inner) => inner !== outer && trace.contains(outer, inner))
  );
  return [
    ...(await skipsIn(trace, frame, record)).slice(0, MAX_SHOWN),
    ...innermost.slice(0, MAX_SHOWN).map((
      call,
    ) => ({ kind: "test", call: describeCall(trace, call) } as const)),
  ];
}

/** A call that dropped a record made only a copy. A loop elsewhere may have left the record out of another. */
export async function skipsBeside(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
  losses: readonly Alteration[],
): Promise<Selection[]> {
  if (losses.length === 0 || losses.some(({ after }) => after)) return [];
  const takers = rows.filter(({ kind, call }) =>
    kind === "entry" && trace.isProject(call) && trace.hasSurelyReturned(call) &&
    !needle.findTraced(trace.tracedResult(call)) &&
    !losses.some((loss) => loss.call === call || trace.contains(call, loss.call))
  );
  const latest = Map.groupBy(takers, ({ call }) => trace.callee(call)).values()
    .flatMap((same) => same.slice(-1)).take(MAX_TAKERS_READ);
  const skips = await Promise.all(latest.map(async (row) => {
    const record = recordAt(trace, needle, row);
    return record ? await skipsIn(trace, row.call, record) : [];
  }));
  return skips.flat().filter(({ fields }) => fields.length > 0).slice(0, MAX_SHOWN);
}

/** The `if`s in a call's loops that skip a record, or that take one by its fields. */
async function skipsIn(
  trace: Trace,
  frame: number,
  record: Value,
): Promise<(Selection & { kind: "skip" })[]> {
  const file = trace.callee(frame).definition?.file ?? "";
  const statements = (await routineOf(trace, frame))?.statements ?? [];
  return statements.filter(({ construct }) => construct === "if").flatMap((test) => {
    const branches = statements.filter(({ parent }) => parent === test);
    const skip = branches.find(({ construct }) =>
      construct === "continue" || construct === "break"
    );
    const fields = test.parent?.kind === "foreach" ? fieldsTested(test, record) : [];
    // A loop that returns at a record is a search, which leaves nothing out.
    const isNoFilter = branches.some(({ isInElse, kind }) => isInElse || kind === "return");
    if (!skip && (fields.length === 0 || isNoFilter)) return [];
    const place = trace.place(file, test.line);
    const code = place.compiled ? codeAt(trace, place) : `${test.code} ${skip?.code ?? ""}`;
    return { kind: "skip", place, code, fields, call: frame } as const;
  });
}
