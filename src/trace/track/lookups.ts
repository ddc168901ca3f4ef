/** A text in a file of translations or settings is seldom wrong itself. The line that asked for it often is. */

import type { OriginStep } from "../answers/track.ts";
import { holdingIn } from "./leads.ts";
import { findOrigins } from "./origins.ts";
import type { Searches } from "./searches.ts";
import type { Sightings } from "./sightings.ts";

const CATALOGUE = /\btranslations\/[^/]*\.(ya?ml|xli?f+)$/;

/** Puts the project's call that looked the text up in front of a way that only names such a file. */
export async function withLookup(
  searches: Searches,
  { needle, rows }: Sightings,
  origins: readonly OriginStep[],
): Promise<readonly OriginStep[]> {
  const { trace } = searches;
  const [only, other] = origins;
  const isTable = only?.place.isProject && !other && only.from.length === 0 &&
    (CATALOGUE.test(only.place.path) ||
      trace.callee(only.call).kind === "include" && !trace.isFromProject(only.call) &&
        rows.some(({ kind, call }) => kind === "result" && call === only.call));
  const asks = rows.filter((row) =>
    isTable && row.kind === "result" && trace.isFromProject(row.call) &&
    !trace.isProject(row.call) && holdingIn(trace, needle, row)?.keys.length === 0 &&
    !trace.tracedArguments(row.call).some((traced) => needle.findTraced(traced))
  );
  const [ask] = asks;
  const [asked] = ask ? await findOrigins(searches, [{ kind: "operator", call: ask.call }]) : [];
  const isGuess = asks.some(({ call }) =>
    trace.tracedResult(call) === trace.tracedResult(ask?.call ?? 0) &&
    trace.line(call) !== trace.line(ask?.call ?? 0)
  );
  return asked ? [{ ...asked, isGuess, from: [...origins, ...asked.from] }] : origins;
}
