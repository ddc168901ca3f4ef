import { Failure, messageOf } from "../../failure.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { Place } from "../../project/place.ts";
import { type BreakpointSite, locate } from "./site.ts";
import type { BreakpointSpec, BreakpointTarget, HitCount, LogTemplate } from "./spec.ts";

/** What became of a breakpoint in one run. */
export class HitStats {
  /** Passes on which the condition, if any, was true. */
  hits = 0;
  /** How often it paused or logged. */
  acted = 0;
  wasReached = false;
  /** Where the engine put it, which proves that the file was loaded. */
  resolved: Place | undefined;
  conditionError: string | undefined;
  /** From the first pass: an undefined variable, say. */
  conditionWarning: string | undefined;

  /** A new condition gets its own careful first pass. */
  forgetCondition(): void {
    this.wasReached = false;
    this.conditionError = this.conditionWarning = undefined;
  }
}

/** Ours, with our id. It outlives the engine's breakpoints that stand for it. */
export class Breakpoint {
  readonly id: number;
  readonly target: BreakpointTarget;
  readonly temporary: boolean;
  readonly log: LogTemplate | undefined;
  condition: string | undefined;
  hitCount: HitCount | undefined;
  enabled = true;
  site: BreakpointSite;

  constructor(id: number, spec: BreakpointSpec, site: BreakpointSite) {
    this.id = id;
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
}

const MAX_BREAKPOINTS = 1000;

/** The breakpoints that last across runs, and those that one run was launched with. */
export class Breakpoints {
  readonly #all = new Map<Breakpoint, { owner: object | undefined }>();
  #lastLastingId = 0;

  checkRoomFor(count: number): void {
    if (this.#all.size + count <= MAX_BREAKPOINTS) return;
    throw new Failure(
      `Cannot keep more than ${MAX_BREAKPOINTS} breakpoints. Call breakpoint_clear.`,
    );
  }

  /** With an `owner` it lasts only until `release`, and its id is used again, so a rerun reads the same. */
  add(spec: BreakpointSpec, site: BreakpointSite, owner?: object): Breakpoint {
    const id = Math.max(this.#lastLastingId, ...this.all().map((other) => other.id)) + 1;
    if (!owner) this.#lastLastingId = id;
    const breakpoint = new Breakpoint(id, spec, site);
    this.#all.set(breakpoint, { owner });
    return breakpoint;
  }

  all(): Breakpoint[] {
    return [...this.#all.keys()];
  }

  /** The enabled ones that apply to `owner`'s run. */
  activeFor(owner: object): Breakpoint[] {
    const active: Breakpoint[] = [];
    for (const [breakpoint, held] of this.#all) {
      if (breakpoint.enabled && (held.owner ?? owner) === owner) active.push(breakpoint);
    }
    return active;
  }

  isLasting(breakpoint: Breakpoint): boolean {
    return this.#all.get(breakpoint)?.owner === undefined;
  }

  find(id: string): Breakpoint {
    const found = this.all().find((breakpoint) => String(breakpoint.id) === id.trim());
    if (found) return found;
    const ids = this.all().map((breakpoint) => breakpoint.id).slice(0, 30).join(", ");
    throw new Failure(
      `There is no breakpoint ${id}. ${
        ids
          ? `The ids are ${ids}; breakpoint_list shows them.`
          : "None is set; set_breakpoint adds one."
      }`,
    );
  }

  remove(breakpoint: Breakpoint): void {
    this.#all.delete(breakpoint);
  }

  release(owner: object): void {
    for (const [breakpoint, held] of this.#all) if (held.owner === owner) this.remove(breakpoint);
  }
}
