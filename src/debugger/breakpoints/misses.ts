import type { Codebase } from "../../project/codebase.ts";
import type { Breakpoint, HitStats } from "./breakpoint.ts";

/** Why a breakpoint never paused or logged. */
export type MissCause =
  | { readonly kind: "lost" | "unknownFunction" | "conditionError"; readonly detail: string }
  | { readonly kind: "neverTrue"; readonly warning: string | undefined }
  | { readonly kind: "tooFewHits"; readonly hits: number }
  | { readonly kind: "wrongMapping"; readonly script: string; readonly dockerRoot: string }
  | {
    readonly kind:
      | "inlineCode"
      | "loopHead"
      | "notReached"
      | "notLoaded"
      | "notCalled"
      | "notThrown"
      | "oldEngine";
  };

export interface Miss {
  readonly breakpoint: Breakpoint;
  readonly cause: MissCause;
}

export interface MissEvidence {
  readonly stats: (breakpoint: Breakpoint) => HitStats;
  /** An entry script that PHP ran and that does not map to a file on the host. */
  readonly unmappedScript: string | undefined;
  /** Before 3.2 the engine stops at a function's entry or at its return, not at both. */
  readonly separatesReturns: boolean;
}

export function missesOf(
  breakpoints: readonly Breakpoint[],
  evidence: MissEvidence,
  codebase: Codebase,
): Miss[] {
  return breakpoints.filter((breakpoint) => evidence.stats(breakpoint).acted === 0).map((
    breakpoint,
  ) => ({
    breakpoint,
    cause: causeOf(breakpoint, breakpoints, evidence, codebase),
  }));
}

function causeOf(
  breakpoint: Breakpoint,
  all: readonly Breakpoint[],
  { stats, unmappedScript: script, separatesReturns }: MissEvidence,
  codebase: Codebase,
): MissCause {
  const { site } = breakpoint;
  const { hits, wasReached, resolved, conditionError, conditionWarning } = stats(breakpoint);
  if (site.kind === "lost") return { kind: "lost", detail: site.reason };
  if (conditionError !== undefined) return { kind: "conditionError", detail: conditionError };
  if (hits > 0) return { kind: "tooFewHits", hits };
  if (
    wasReached && site.kind === "line" &&
    /^\s*(foreach|while)\b[^;]*$/.test(site.source.line(site.statementLine))
  ) {
    return { kind: "loopHead" };
  }
  if (wasReached) return { kind: "neverTrue", warning: conditionWarning };
  if (site.kind === "exception") return { kind: "notThrown" };
  if (script === "dbgp://stdin" && (resolved || site.kind === "function")) {
    return { kind: "inlineCode" };
  }
  if (resolved) return { kind: "notReached" };
  const dockerRoot = script && codebase.containerRootFor(script);
  if (script && dockerRoot) return { kind: "wrongMapping", script, dockerRoot };
  if (site.kind === "line") return { kind: "notLoaded" };
  if (site.resolved.problem) return { kind: "unknownFunction", detail: site.resolved.problem };
  const hasTwin = all.some(({ site: other }) =>
    other.kind === "function" && other.resolved.display === site.resolved.display &&
    other.onReturn !== site.onReturn
  );
  return { kind: hasTwin && !separatesReturns ? "oldEngine" : "notCalled" };
}
