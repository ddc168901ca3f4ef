/** What the variable of a `foreach` is to the statements in and after it. */

import type { RoutineStatement } from "./routine-statements.ts";
import type { RoutineSummary } from "./routines.ts";

/** As `$line['price'] = 1` does in `foreach ($lines as $line)`, unless the item is an object. */
export function writesIntoLoopCopy(statement: RoutineStatement): boolean {
  return statement.targets.some((target) =>
    target.kind === "member" && !target.isProperty && target.of.kind === "variable" &&
    loopItemAround(statement, target.of.name)?.isReference === false
  );
}

/** The item of the nearest `foreach` around a statement that has `variable` as its item. */
export function loopItemAround(
  { parent }: RoutineStatement,
  variable: string,
): RoutineStatement["item"] {
  return parent?.item?.name === variable ? parent.item : parent && loopItemAround(parent, variable);
}

/** For a `foreach`: the earlier one that left its variable a reference, through which this one writes. */
export function referenceLoopBefore(
  { statements }: RoutineSummary,
  loop: RoutineStatement,
): RoutineStatement | undefined {
  const { item } = loop;
  if (!item || item.isReference) return undefined;
  const last = statements.slice(0, statements.indexOf(loop)).findLast((other) =>
    other.item?.name === item.name && other.item.isReference ||
    other.kind === "unset" && other.targets.some(({ code }) => code === item.name)
  );
  return last?.item && last;
}
