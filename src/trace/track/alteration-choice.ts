/** Chooses the few alterations of a text that are worth telling. */

import { partsRead } from "../../php/source/routine-statements.ts";
import { isSamePlace } from "../../project/place.ts";
import type { Alteration } from "../answers/track.ts";
import { routineOf, statementOf } from "../flow/body.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { type Altered, describeAlteration } from "./alterations.ts";
import { listGuardedBy } from "./field-guards.ts";
import { type HeldRow, holdingIn } from "./leads.ts";
import { Needle } from "./needle.ts";

const MAX_LISTED = 3;
const COMPARES_LISTS = /^array_(intersect|diff)/;
const TESTS = /^(!|empty|bool|&&|\|\|)$/;

/** A caller that hands on an altered value did not alter it. A project function outranks vendor code in it. */
export function innermost(trace: Trace, all: readonly Altered[]): Altered[] {
  const isOwn = ({ call, write }: Altered): boolean =>
    !!write || trace.isProject(call) || trace.isFromProject(call);
  const same = (a: Altered, b: Altered): boolean =>
    JSON.stringify(a.after) === JSON.stringify(b.after);
  const some = all.slice(0, 400);
  return some.filter((outer) =>
    !some.some((other) =>
      other !== outer &&
      (outer.write
        ? !other.write && trace.parent(other.call) === outer.call && same(other, outer)
        : trace.contains(outer.call, other.call) &&
            (isOwn(other) ||
              !isOwn(outer) && !trace.callee(other.call).kind.startsWith("builtin")) ||
          !isOwn(outer) && trace.contains(other.call, outer.call) && !other.write &&
            (isOwn(other) ||
              trace.callee(outer.call).kind === "builtin" &&
                trace.parent(outer.call) === other.call))
    )
  );
}

/** `if (array_intersect($tags, $banned))` only asks, and its result goes nowhere. */
export async function withoutTests(trace: Trace, all: readonly Altered[]): Promise<Altered[]> {
  const kept: Altered[] = [];
  for (const altered of all) {
    const { call } = altered;
    const { name } = trace.callee(call);
    const routine = COMPARES_LISTS.test(name) && trace.isFromProject(call) &&
      await routineOf(trace, trace.parent(call));
    const statement = routine ? statementOf(trace, routine, call) : undefined;
    const tested = statement
      ? [
        ...statement.construct === "if" && statement.targets.length === 0 ? statement.reads : [],
        ...partsRead(statement).flatMap((part) =>
          part.kind === "operation" && TESTS.test(part.operator) ? part.operands : []
        ),
      ]
      : [];
    const isTest = tested.some((part) => part.kind === "call" && part.name === name);
    if (!isTest) kept.push(altered);
  }
  return kept;
}

/** Most calls that take a text and give another only made a copy, such as a slug. */
export async function rank(
  trace: Trace,
  needle: Needle,
  all: readonly Altered[],
  rows: readonly HeldRow[],
  isOutput: boolean,
): Promise<Alteration[]> {
  const lastUse = rows.findLast((row) => !holdingIn(trace, needle, row)?.isInObject)?.offset ?? 0;
  const scoreOf = ({ call, write, key, offset, isRefused }: Altered): number =>
    (write || isRefused || trace.isProject(call) || trace.isFromProject(call) ||
        listGuardedBy(trace, call)
      ? 4
      : leadingCall(trace, call)
      ? 1
      : 0) +
    (offset >= lastUse ? 2 : 0) + (key === undefined ? 0 : 1) - (write?.isGuess ? 1 : 0);
  const scored = innermost(trace, all).map((loss) => ({ loss, score: scoreOf(loss) }));
  const best = Math.max(...scored.map(({ score }) => score));
  const kept = scored.filter(({ score }) => score >= Math.max(isOutput ? 4 : 1, best - 2));
  return await describeAll(trace, kept.sort((a, b) => b.score - a.score).map(({ loss }) => loss));
}

/** The first few lines among them, in the order of the run. */
export async function describeAll(trace: Trace, all: readonly Altered[]): Promise<Alteration[]> {
  const sites = Map.groupBy(
    all,
    ({ call, write }) =>
      write ? `${write.file}:${write.line}` : `${trace.callee(call).name} ${trace.line(call)}`,
  );
  const chosen = [...sites.values()].slice(0, MAX_LISTED)
    .flatMap(([altered, ...others]) => altered ? { altered, count: others.length + 1 } : [])
    .sort((a, b) => a.altered.offset - b.altered.offset);
  const described = await Promise.all(
    chosen.map(({ altered, count }) => describeAlteration(trace, altered, count)),
  );
  // `$a = f($a)` alters it twice on one line.
  return described.filter(({ place }, index) =>
    described.findIndex((other) => isSamePlace(other.place, place)) === index
  );
}
