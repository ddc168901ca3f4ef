import type { Profile } from "../trace/profile.ts";
import type { PathMap } from "../project/paths.ts";
import { callLines } from "./profile-calls.ts";
import { coverageLines } from "./profile-coverage.ts";
import { clipEnd } from "./profile-text.ts";
import { timeLines } from "./profile-time.ts";

const BUDGET_BYTES = 2200;
/** A filter is the way to ask for more. */
const FILTERED_BUDGET_BYTES = 3200;
const CUT = /^… |\[… \d| … [\d,]+ more|in vendor code\]/m;

export function formatProfile(profile: Profile, paths: PathMap): string {
  const { kind, isPartial, leftBehind } = profile;
  const filter = profile.filter?.trim() && JSON.stringify(clipEnd(profile.filter, 80));
  const title = filter ? `${kind} for ${filter}` : kind;
  const body = bodyOf(profile, paths, Boolean(filter)).join("\n");
  const lines = [`${title}: ${body || whyEmpty(profile, Boolean(filter))}`];
  if (CUT.test(body)) {
    const which = filter ? "a narrower filter" : "filter";
    lines.push(`For more, call profile with ${which}: part of a function, class or path.`);
  }
  if (isPartial) lines.push("The end is missing: PHP was killed or is still running.");
  if (leftBehind.length > 0) {
    lines.push(`Could not remove, where PHP runs: ${clipEnd(leftBehind.join(" "), 200)}`);
  }
  return lines.join("\n");
}

function bodyOf(profile: Profile, paths: PathMap, isFiltered: boolean): string[] {
  const budget = isFiltered ? FILTERED_BUDGET_BYTES : BUDGET_BYTES;
  switch (profile.kind) {
    case "time":
      return profile.functions.length > 0 ? timeLines(profile, paths, budget, isFiltered) : [];
    case "calls":
      return profile.roots.length > 0 ? callLines(profile, paths, budget, isFiltered) : [];
    case "coverage":
      return profile.files.length > 0 ? coverageLines(profile, paths, budget) : [];
  }
}

function whyEmpty({ kind }: Profile, isFiltered: boolean): string {
  if (isFiltered) return "nothing that ran matches. Leave out filter to see what did.";
  return kind === "coverage"
    ? "no project file ran. If one should have, check the path mapping with doctor."
    : "no call was recorded.";
}
