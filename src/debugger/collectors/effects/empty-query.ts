/** The query that found no row, and so may be the reason for a status. */

import { partsRead, type RoutineStatement } from "../../../php/source/routine-statements.ts";
import { routinesIn } from "../../../php/source/routines.ts";
import type { Place } from "../../../project/place.ts";
import type { Effect, Origin } from "../../api.ts";
import type { EffectLog } from "./effect-log.ts";
import type { EffectSetup } from "./setup.ts";

export function emptyQueryBefore(status: number, log: EffectLog): Effect | undefined {
  return status === 404 ? latestIfEmpty(log) : undefined;
}

/** Before another 4xx, no row is often the good outcome of a check. It counts only if the throw went by it. */
export async function emptyQueryBehind(
  status: number,
  thrownAt: Origin | undefined,
  { log, session }: EffectSetup,
): Promise<Effect | undefined> {
  const query = status >= 400 && status < 500 ? latestIfEmpty(log) : undefined;
  const [asker, thrower] = [query?.origin.leads[0], thrownAt?.leads[0]];
  if (!asker || asker.path !== thrower?.path) return undefined;
  const source = await session.files.source(asker.path);
  const holds = (span: { line: number; endLine: number }, { line }: Place): boolean =>
    span.line <= line && line <= span.endLine;
  const { statements = [] } = (source ? await routinesIn(source) : [])
    .findLast((routine) => holds(routine, asker) && holds(routine, thrower)) ?? {};
  const [asking, throwing] = [asker, thrower].map((place) =>
    statements.findLast((each) => holds(each, place))
  );
  const isReason = asking && throwing &&
    decidersOf(throwing, statements).some((each) => uses(each, asking));
  return isReason ? query : undefined;
}

function latestIfEmpty({ latestQuery: query }: EffectLog): Effect | undefined {
  const isEmpty = query?.rows === 0 && /^\s*select\b/i.test(query.text);
  return isEmpty && !query.origin.isForSetting ? query : undefined;
}

/** The statement and the test around it. A bare `throw` was reached since the block before it did not return. */
function decidersOf(
  throwing: RoutineStatement,
  all: readonly RoutineStatement[],
): RoutineStatement[] {
  const { parent, kind, line } = throwing;
  const before = kind === "throw" && !parent &&
    all.findLast((each) => each.line < line && !each.parent);
  const decider = parent ?? (before && /^(condition|foreach)$/.test(before.kind) && before);
  return decider ? [throwing, decider] : [throwing];
}

function uses(statement: RoutineStatement, asking: RoutineStatement): boolean {
  return statement === asking ||
    partsRead(statement).some(({ code }) => code === asking.targets[0]?.code);
}
