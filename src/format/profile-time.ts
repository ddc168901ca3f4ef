import type { FunctionCost, TimeProfile } from "../trace/profile.ts";
import { clipStart, fitting, type ProfileRows, showSite } from "./profile-text.ts";
import { plural } from "./text.ts";

/** Below this share of the time, a function is not worth its line. */
const MIN_SHARE = 0.005;
const MAX_LEADS = 2;

export function timeLines(
  { totalMs, functions }: TimeProfile,
  budget: number,
  isFiltered: boolean,
): ProfileRows {
  const calls = functions.reduce((sum, cost) => sum + cost.calls, 0);
  const ownMs = functions.reduce((sum, cost) => sum + cost.ownMs, 0);
  const top = (costs: readonly FunctionCost[], time: "ownMs" | "totalMs"): FunctionCost[] =>
    costs.filter((cost) => isFiltered || cost[time] >= ownMs * MIN_SHARE)
      .sort((a, b) => b[time] - a[time]).slice(0, 60);
  const rows = (costs: readonly FunctionCost[]): string[] =>
    fitting(costs.map((cost) => row(cost)), budget / 2);

  // A framework's wrappers all last as long as the request, and would fill the list.
  const byTotal = top(
    functions.filter((cost) => cost.name !== "{main}" && (isFiltered || cost.touchesProject)),
    "totalMs",
  );
  const byOwn = top(functions, "ownMs");
  const ownRows = rows(byOwn);
  const listed = new Set(byOwn.slice(0, ownRows.length));
  const totalRows = rows(byTotal.filter((cost) => !listed.has(cost)));
  const hidden = functions.length - ownRows.length - totalRows.length;
  const share = isFiltered ? `${milliseconds(ownMs)} of ` : "";
  const all = [
    `${share}${milliseconds(totalMs)} ms (slowed by profiling) in ${plural(calls, "call")}`,
    "own ms, total ms, calls, function ← the project line that leads to it",
    "by own time:",
    ...ownRows,
    ...totalRows.length > 0 ? ["others, by total time:", ...totalRows] : [],
    ...hidden > 0 ? [`… ${plural(hidden, "more function")}`] : [],
  ];
  return { rows: all, isCut: hidden > 0 };
}

function row({ name, calls, ownMs, totalMs, leads }: FunctionCost): string {
  const shown = leads.slice(0, MAX_LEADS).map((lead) =>
    showSite(lead) + (lead.calls === calls ? "" : ` ×${lead.calls}`)
  );
  if (leads.length > MAX_LEADS) shown.push(`${leads.length - MAX_LEADS} more`);
  const from = shown.length > 0 ? ` ← ${shown.join(", ")}` : "";
  const times = `${milliseconds(ownMs)} ${milliseconds(totalMs)}`;
  return `${times} ×${calls} ${clipStart(name)}${from}`;
}

function milliseconds(ms: number): string {
  return ms.toFixed(ms >= 10 ? 0 : ms >= 1 ? 1 : 2);
}
