import type { Profile } from "../trace/profile.ts";
import { callLines } from "./profile-calls.ts";
import { coverageLines } from "./profile-coverage.ts";
import type { ProfileRows } from "./profile-text.ts";
import { timeLines } from "./profile-time.ts";
import { clip, lines } from "./text.ts";

const BUDGET_BYTES = 2200;
/** A filter is the way to ask for more. */
const FILTERED_BUDGET_BYTES = 3200;

export function formatProfile(profile: Profile): string {
  const { kind, isPartial } = profile;
  const filter = profile.filter?.trim() && JSON.stringify(clip(profile.filter, 80));
  const title = filter ? `${kind} for ${filter}` : kind;
  const body = bodyOf(profile, Boolean(filter));
  const which = filter ? "a narrower filter" : "filter";
  return lines(
    `${title}: ${body ? lines(body.rows) : whyEmpty(profile, Boolean(filter))}`,
    body && body.isCut &&
      `For more, call profile with ${which}: part of a function, class or path.`,
    isPartial && "The end is missing: PHP was killed or is still running.",
  );
}

function bodyOf(profile: Profile, isFiltered: boolean): ProfileRows | false {
  const budget = isFiltered ? FILTERED_BUDGET_BYTES : BUDGET_BYTES;
  switch (profile.kind) {
    case "time":
      return profile.functions.length > 0 && timeLines(profile, budget, isFiltered);
    case "calls":
      return profile.roots.length > 0 && callLines(profile, budget, isFiltered);
    case "coverage":
      return profile.files.length > 0 && coverageLines(profile, budget);
  }
}

function whyEmpty({ kind }: Profile, isFiltered: boolean): string {
  if (isFiltered) return "nothing that ran matches. Leave out filter to see what did.";
  return kind === "coverage"
    ? "no project file ran. If one should have, check the path mapping with doctor."
    : "no call was recorded.";
}
