import { Failure, messageOf } from "../../failure.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { Place } from "../../project/place.ts";
import type {
  BreakpointTarget,
  BreakpointView,
  HitCount,
  HitDoubt,
  Launch,
  LogTemplate,
  SiteView,
} from "../api.ts";
import { type BreakpointSite, locate } from "./site.ts";
import type { BreakpointSpec } from "./spec.ts";

/** What became of a breakpoint in one run. */
export class HitStats {
  /** Passes on which the condition, if any, was true. */
  hits = 0;
  /** How often the breakpoint paused or logged. */
  acted = 0;
  wasReached = false;
  doubt: HitDoubt | undefined;
  /** The sessions whose PHP may hold rows of this logpoint that it has not sent. */
  readonly holdingSessions = new Set<number>();
  /** Where the engine put it, which proves that the file was loaded. */
  resolved: Place | undefined;
  /** Its template was loaded, but no compiled line is known to stand for its line. */
  obstacle: "outdatedTemplate" | "unmappedLine" | undefined;
  conditionError: string | undefined;
  /** A warning that the condition raised on its first pass, as for an undefined variable. */
  conditionWarning: string | undefined;

  /** A new condition gets its own careful first pass. */
  forgetCondition(): void {
    this.wasReached = false;
    this.conditionError = this.conditionWarning = undefined;
  }
}

/** One of our breakpoints, with our id. It outlives the engine's breakpoints that stand for it. */
export class Breakpoint {
  readonly id: number;
  readonly target: BreakpointTarget;
  readonly temporary: boolean;
  readonly log: LogTemplate | undefined;
  condition: string | undefined;
  hitCount: HitCount | undefined;
  enabled = true;
  site: BreakpointSite;
  /** The launch that brought it for its own run; a lasting breakpoint has none. */
  readonly owner: Launch | undefined;

  constructor(id: number, spec: BreakpointSpec, site: BreakpointSite, owner?: Launch) {
    this.id = id;
    this.owner = owner;
    this.target = spec.target;
    this.temporary = spec.temporary ?? false;
    this.log = spec.log;
    this.condition = spec.condition;
    this.hitCount = spec.hitCount;
    this.site = site;
  }

  /** Finds the target again, since files change between runs. */
  async relocate(codebase: Codebase): Promise<void> {
    try {
      this.site = await locate(this.target, codebase, this.site);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.site = { kind: "lost", reason: messageOf(error) };
    }
  }

  view(stats: HitStats | undefined): BreakpointView {
    const { id, enabled, temporary, condition, hitCount, log } = this;
    const site = this.#siteView(stats?.resolved);
    const hits = stats?.hits ?? 0;
    const isLasting = this.owner === undefined;
    return {
      id,
      site,
      enabled,
      temporary,
      isLasting,
      condition,
      hitCount,
      log,
      hits,
      doubt: stats?.doubt ?? (hits > 1 && this.site.kind === "line" ? this.site.doubt : undefined),
      mayLackRows: (stats?.holdingSessions.size ?? 0) > 0,
    };
  }

  #siteView(resolved: Place | undefined): SiteView {
    const { site, target } = this;
    switch (site.kind) {
      case "line": {
        const line = resolved?.line ?? site.statementLine;
        const place = { ...site.place, line: site.askedLine };
        return {
          kind: "line",
          place,
          line,
          text: site.source.line(line).trim(),
          partOf: site.partOf,
          isOnStatement: site.statementLine <= site.askedLine,
        };
      }
      case "function": {
        const { display: name, declarations, problem } = site.resolved;
        const { onReturn } = site;
        return { kind: "function", name, onReturn, problem: declarations[0] ? undefined : problem };
      }
      case "exception":
        return site;
      case "lost":
        return {
          ...site,
          name: "file" in target ? target.file : "name" in target ? target.name : "",
        };
    }
  }
}
