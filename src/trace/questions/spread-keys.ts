/** `[...$a, ...$b]` numbers integer keys anew, which loses them in a table that the function was given. */

import { partsRead } from "../../php/source/routine-statements.ts";
import { entriesIn, leafText, type Value } from "../../php/value.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { bodyOf, isAssignment, spans } from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { firstFailureOfEach, ownFunctionsWith } from "./function-faults.ts";

const MAX_CALLS_EACH = 20;

export function spreadKeys(trace: Trace): Promise<SilentFailure[]> {
  return firstFailureOfEach(trace, ownFunctionsWith(trace, "..."), MAX_CALLS_EACH, renumberingIn);
}

async function renumberingIn(trace: Trace, call: number): Promise<SilentFailure | undefined> {
  const tables = trace.arguments(call).flatMap(settingsTablesIn);
  const body = tables.length > 0 ? await bodyOf(trace, call) : undefined;
  if (!body) return undefined;
  for (const statement of body.routine.statements) {
    const merges = partsRead(statement).some((part) =>
      part.kind === "array" && part.items.filter(({ isSpread }) => isSpread).length > 1
    );
    const written = merges
      ? body.events.filter(isAssignment).filter(({ line }) => spans(statement, line))
        .map(({ traced }) => parseTracedValue(traced))
      : [];
    const table = tables.find((each) => written.some((list) => isRenumbered(each, list)));
    if (!table) continue;
    const place = trace.place(body.file.path, statement.line);
    return {
      call: describeCall(trace, call),
      count: 1,
      isGrave: false,
      fault: { kind: "spreadKeys", keys: entriesIn(table).map(({ name }) => name), place },
      lines: [{ place, code: statement.code }],
    };
  }
  return undefined;
}

/** Arrays under a name whose keys are integers and no positions. A filtered list is seldom kept there. */
function settingsTablesIn(settings: Value): Value[] {
  return entriesIn(settings).flatMap(({ name, value }) => {
    const keys = entriesIn(value).map((entry) => entry.name);
    const isTable = /\D/.test(name) && keys.length > 1 &&
      keys.every((key) => /^[1-9]\d*$/.test(key));
    return isTable ? value : [];
  });
}

function isRenumbered(table: Value, list: Value): boolean {
  const [rows, items] = [entriesIn(table), entriesIn(list)];
  const start = items.findIndex((_, from) =>
    rows.every(({ value }, at) =>
      leafText(value) !== undefined && leafText(value) === leafText(items[from + at]?.value)
    )
  );
  return start >= 0 && rows.some(({ name }, at) => items[start + at]?.name !== name);
}
