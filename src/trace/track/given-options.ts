/** A library makes a text by an option, such as a format, that the project gave it long before. */

import { textOf } from "../../php/value.ts";
import { type OriginStep, stepsIn } from "../answers/track.ts";
import { escapeAsTraced } from "../reader/values.ts";
import type { Searches } from "./searches.ts";
import { codeAt, literalPartOf } from "./literals.ts";
import { regexEscape } from "./patterns.ts";

const MAX_CALLERS = 8;
const OPTION = /^.{3,40}$/;

/** For a way that never reaches project code: the one project line that spells out an argument of its calls. */
export async function withGivenOption(
  searches: Searches,
  origins: readonly OriginStep[],
): Promise<OriginStep[]> {
  const { trace } = searches;
  const [first, ...others] = origins;
  const staysInLibrary = stepsIn(origins).every(({ place, lead, event }) =>
    !place.isProject && !lead && (event.kind === "call" || event.kind === "read")
  );
  if (first?.event.kind !== "call" || !staysInLibrary) return [...origins];
  const options = new Set(
    trace.stack(first.call).take(MAX_CALLERS).flatMap((call) => trace.arguments(call))
      .map((value) => textOf(value) ?? "").filter((text) => OPTION.test(text)),
  );
  const quoted = [...options].map((text) => regexEscape(`\t'${escapeAsTraced(text)}'`));
  const givers: number[] = [];
  const pattern = new RegExp(quoted.join("|") || "$^", "g");
  for await (const matches of searches.rowsMatching(pattern, trace.start(first.call))) {
    givers.push(
      ...matches.flatMap(({ kind, call }) =>
        kind === "entry" && trace.isFromProject(call) ? call : []
      ),
    );
  }
  for (const option of options) {
    const lines = givers.filter((call) =>
      trace.arguments(call).some((value) => textOf(value) === option) &&
      literalPartOf(codeAt(trace, trace.site(call))).includes(option)
    );
    const [call] = lines;
    if (!call || new Set(lines.map((each) => trace.line(each))).size > 1) continue;
    const place = trace.site(call);
    const event = { kind: "literal", code: codeAt(trace, place) } as const;
    const step = { place, call: trace.parent(call), event, isGuess: true, from: [] };
    return [{ ...first, from: [...first.from, step] }, ...others];
  }
  return [...origins];
}
