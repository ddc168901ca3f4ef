/** A list that has lost items or been sorted keeps its keys, and JSON then makes an object of it. */

import { entriesIn, textOf } from "../../php/value.ts";
import type { SilentFailure } from "../answers/failures.ts";
import type { Trace } from "../reader/trace.ts";
import { listIn } from "../reader/values.ts";
import { codeAt } from "../track/literals.ts";
import { graveFailuresByLine } from "./repeats.ts";

const MAX_EXAMINED = 500;
/** Larger keys are ids, under which an object is meant. */
const MAX_POSITION = 200;
const KEEPS_KEYS = /^(array_(filter|unique|diff|intersect)|ua?sort|ar?sort)$/;

export function listsSentAsObjects(trace: Trace): SilentFailure[] {
  const encodings = trace.callsNamed("json_encode").take(MAX_EXAMINED)
    .filter((call) => /\{"\d{1,3}":/.test(trace.tracedResult(call) ?? "")).toArray();
  const last = encodings.at(-1);
  if (last === undefined) return [];
  const json = textOf(trace.result(last)) ?? "";
  const makers = trace.callsOf(
    ({ name }) => KEEPS_KEYS.test(name) || trace.frameworks.copiers.some((one) => one.test(name)),
    { to: last },
  ).filter((call) => trace.isFromProject(call)).toArray().slice(-MAX_EXAMINED);
  const found = makers.flatMap((asked) => {
    const keys = entriesIn(listIn(trace.result(asked))).map(({ name }) => name);
    const arePositions = keys.every((key) => /^\d+$/.test(key) && Number(key) < MAX_POSITION) &&
      keys.some((key, at) => Number(key) !== at);
    const wasList = trace.callee(asked).kind !== "builtin" ||
      entriesIn(trace.argument(asked, 0))[0]?.name === "0";
    const isSent = arePositions && json.includes(`{"${keys[0]}":`) &&
      keys.slice(1, 3).every((key) => json.includes(`,"${key}":`));
    const isCast = isSent && codeAt(trace, trace.site(asked)).includes("(object)");
    return wasList && isSent && !isCast
      ? [{ asked, fault: { kind: "listAsObject", keys } as const }]
      : [];
  });
  return graveFailuresByLine(trace, found.slice(-1));
}
