import type { Codebase } from "../../project/codebase.ts";
import type { Miss, MissCause } from "../api.ts";
import type { Breakpoint, HitStats } from "./breakpoint.ts";
import type { RunBreakpoints } from "./store.ts";

/** Smarty's, Latte's and the like, whose compiled files xdbg cannot map. */
const OTHER_TEMPLATE = /\.(tpl|latte|volt|mustache|html?)$/;

export interface MissEvidence {
  /** An entry script that PHP ran and that does not map to a file on the host. */
  readonly unmappedScript: string | undefined;
  /** Before 3.2 the engine stops at a function's entry or at its return, not at both. */
  readonly separatesReturns: boolean;
}

export function missesOf(
  breakpoints: RunBreakpoints,
  evidence: MissEvidence,
  codebase: Codebase,
): Miss[] {
  const all = breakpoints.active();
  return all.flatMap((breakpoint) => {
    const stats = breakpoints.stats(breakpoint);
    if (stats.acted > 0) return [];
    const cause = causeOf(breakpoint, stats, all, evidence, codebase);
    return [{ breakpoint: breakpoint.view(stats), cause }];
  });
}

function causeOf(
  breakpoint: Breakpoint,
  { hits, wasReached, resolved, obstacle, conditionError, conditionWarning }: HitStats,
  all: readonly Breakpoint[],
  { unmappedScript: script, separatesReturns }: MissEvidence,
  codebase: Codebase,
): MissCause {
  const { site } = breakpoint;
  if (site.kind === "lost") return { kind: "lost", detail: site.reason };
  if (conditionError !== undefined) return { kind: "conditionError", detail: conditionError };
  if (obstacle) return { kind: obstacle };
  if (hits > 0) return { kind: "tooFewHits", hits };
  if (wasReached && site.kind === "line" && site.isLoopHead) return { kind: "loopHead" };
  if (wasReached) return { kind: "neverTrue", warning: conditionWarning };
  if (site.kind === "exception") return { kind: "notThrown" };
  if (script === "dbgp://stdin") return { kind: "inlineCode" };
  if (resolved && site.kind === "line" && site.closureIn) {
    return { kind: "closureNotCalled", statementLine: site.closureIn };
  }
  if (resolved) return { kind: "notReached" };
  const dockerRoot = script && codebase.containerRootFor(script);
  if (script && dockerRoot) return { kind: "wrongMapping", script, dockerRoot };
  if (site.kind === "line") {
    return { kind: OTHER_TEMPLATE.test(site.place.path) ? "otherTemplate" : "notLoaded" };
  }
  if (site.resolved.problem) return { kind: "unknownFunction", detail: site.resolved.problem };
  const hasTwin = all.some(({ site: other }) =>
    other.kind === "function" && other.resolved.display === site.resolved.display &&
    other.onReturn !== site.onReturn
  );
  return { kind: hasTwin && !separatesReturns ? "oldEngine" : "notCalled" };
}
