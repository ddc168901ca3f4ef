/** Chooses the rows or lines from which a text is followed back, and follows it. */

import type { OriginStep } from "../answers/track.ts";
import type { Trace } from "../reader/trace.ts";
import { literalLeads } from "./echoed.ts";
import { leadsOfEchoedNumber } from "./echoed-numbers.ts";
import { withGivenOption } from "./given-options.ts";
import { rootOfJsonMember } from "./json-keys.ts";
import { originsOfLastUse } from "./last-use.ts";
import type { Lead } from "./leads.ts";
import type { Searches } from "./searches.ts";
import { withLookup } from "./lookups.ts";
import { findOrigins } from "./origins.ts";
import { partLeads } from "./parts.ts";
import { firstInProject, rootsByContext, sightedRoots } from "./roots.ts";
import type { Sightings } from "./sightings.ts";
import { leadsOfSum } from "./sums.ts";

interface Roots {
  readonly leads: readonly Lead[];
  /** What was found: the text, the text by the words beside it, or only its parts. */
  readonly basis: "whole" | "context" | "parts";
}

export interface WayBack extends Pick<Roots, "basis"> {
  readonly origins: readonly OriginStep[];
}

export async function wayBack(searches: Searches, sightings: Sightings): Promise<WayBack> {
  const { trace } = searches;
  const { needle, rows, texts } = sightings;
  const { leads, basis } = await rootsOf(trace, sightings);
  let origins = basis !== "context" && mayBeOfOtherSource(sightings)
    ? await originsOfLastUse(searches, needle, rows, texts.outputs)
    : [];
  if (origins.length === 0) origins = await findOrigins(searches, leads);
  if (origins.length === 0) {
    origins = await findOrigins(searches, firstInProject(trace, needle, rows));
  }
  origins = await withGivenOption(searches, origins);
  return { origins: await withLookup(searches, sightings, origins), basis };
}

/** A text that came out once need not be the one that the trace shows first. */
function mayBeOfOtherSource({ outputs, inputs, wasEchoed, isPrintedNumber }: Sightings): boolean {
  const isPrintedOnce = outputs.reduce((sum, { count }) => sum + count, 0) === 1;
  return isPrintedOnce && inputs.length === 0 && !wasEchoed && !isPrintedNumber;
}

async function rootsOf(trace: Trace, sightings: Sightings): Promise<Roots> {
  const { text, rows: [first], isOutput } = sightings;
  const whole = await rootsOfWhole(trace, sightings);
  if (whole.leads.length > 0 || !isOutput && !first) return whole;
  const parts = await partLeads(trace, text, first?.offset ?? Infinity);
  if (parts.length > 0) return { leads: parts, basis: "parts" };
  return { ...whole, leads: isOutput ? await rootsOfUntracedNumber(trace, sightings) : [] };
}

async function rootsOfWhole(trace: Trace, sightings: Sightings): Promise<Roots> {
  const { text, needle, rows, texts, inputs, isOutput, wasEchoed, isPrintedNumber } = sightings;
  const members = isOutput && inputs.length === 0 ? await rootOfJsonMember(trace, text) : [];
  if (members.length > 0) return { leads: members, basis: "context" };
  if (wasEchoed) return { leads: await literalLeads(trace, needle, { isOutput }), basis: "whole" };
  const printed = isPrintedNumber ? await rootsByContext(trace, needle, rows, texts.outputs) : [];
  if (printed.length > 0) return { leads: printed, basis: "context" };
  const outputs = inputs.length > 0 ? [] : texts.outputs;
  return { leads: await sightedRoots(trace, needle, rows, outputs), basis: "whole" };
}

/** A number that `+=` or an `echo` made is in no row. The words beside it find its line, or else the arithmetic. */
async function rootsOfUntracedNumber(trace: Trace, sightings: Sightings): Promise<Lead[]> {
  const { needle, rows, texts, wasEchoed, isPrintedNumber } = sightings;
  const wasTried = isPrintedNumber && !wasEchoed;
  let roots = wasTried ? [] : await rootsByContext(trace, needle, rows, texts.outputs);
  if (roots.length === 0) roots = await leadsOfSum(trace, needle);
  return roots.length > 0 ? roots : await leadsOfEchoedNumber(trace, needle);
}
