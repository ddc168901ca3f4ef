import { oddByNumber } from "../flow/odd-one.ts";
import type { Assignment } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { turnWithField } from "./fields.ts";
import type { Lead, Sought } from "./leads.ts";

const MAX_SITES = 3;
const MAX_RIGHT_SIDES = 200;

/** One lead for each line among the writes, which are given latest first. */
export function leadsOfWrites(writes: readonly Assignment[], sought: Sought): Lead[] {
  // Of the records that a loop appends, only the one that has the value matters.
  const records = writes.filter(({ target, traced }) =>
    target.endsWith("[]") && sought.needle?.findTraced(traced)?.keys.length
  );
  // The empty array that a loop starts from gave nothing to the list.
  const filling = writes.filter(({ traced }, index) => traced !== "[]" || index === 0);
  const sites = Map.groupBy(
    records.length === 1 ? records : filling,
    ({ file, line, operator }) => `${line} ${operator} ${file}`,
  ).values().toArray();
  const { field } = sought;
  const turns = field
    ? sites.flatMap((runs) => turnWithField(runs.slice(0, MAX_RIGHT_SIDES), field) ?? [])
    : [];
  if (turns.length > 0 && !sought.needle?.isDistinctive) {
    return turns.slice(0, MAX_SITES).map(({ write: assignment, key }) => ({
      kind: "assignment",
      assignment,
      key,
      isGuess: sought.isGuess,
    }));
  }
  return sites.slice(0, MAX_SITES).flatMap((runs) => {
    const holder = runs.find(({ traced }) => sought.needle?.findTraced(traced));
    // Of many turns, one that gave nothing is the likeliest fault, unless most of them did.
    const gaveNothing = ({ traced }: Assignment): boolean => /^(0|NULL|-.*)$/.test(traced);
    const isUsual = 2 * runs.filter(gaveNothing).length > runs.length;
    const assignment = holder ?? runs.find((run) => gaveNothing(run) !== isUsual) ??
      (runs[0]?.operator === "=" ? undefined : oddByNumber(runs, ({ traced }) => traced)) ??
      runs[0];
    if (!assignment) return [];
    // `$n++` has no right side.
    const rightSides = runs.length > 1 && runs.every(({ traced }) => traced !== "") &&
        !runs.every(({ traced, target }) => traced.startsWith("[") && target.endsWith("[]")) &&
        !(holder && sought.needle?.isDistinctive)
      ? runs.toReversed().slice(0, MAX_RIGHT_SIDES).map(({ traced }) => parseTracedValue(traced))
      : undefined;
    const isWhole = assignment.operator === "=" || holder !== undefined;
    const kept = isWhole ? sought : { isGuess: sought.isGuess };
    // Without the right sides, nothing shows that this is only one of several records.
    const isAnyRecord = !holder && !rightSides && assignment.operator === "=" &&
      runs.some(({ traced }) => traced !== assignment.traced) &&
      assignment.traced.includes(`'${field?.key ?? sought.key}' => `);
    return {
      ...kept,
      kind: "assignment",
      assignment,
      rightSides,
      turns: rightSides && runs,
      isTurnOpen: !holder,
      isGuess: sought.isGuess || isAnyRecord,
    };
  });
}
