import { Failure } from "../../failure.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { Launch } from "../api.ts";
import { Breakpoint, HitStats } from "./breakpoint.ts";
import type { BreakpointSite } from "./site.ts";
import type { BreakpointSpec } from "./spec.ts";

const MAX_BREAKPOINTS = 1000;

/** The breakpoints that last across runs, and those that launches brought for their own. */
export class BreakpointStore {
  readonly #all = new Set<Breakpoint>();
  #lastLastingId = 0;

  checkRoomFor(count: number): void {
    if (this.#all.size + count <= MAX_BREAKPOINTS) return;
    throw new Failure(
      `Cannot keep more than ${MAX_BREAKPOINTS} breakpoints. Call breakpoint_clear.`,
    );
  }

  /** One with an `owner` lasts until `release`. Its id is used again, so that a rerun reads the same. */
  add(spec: BreakpointSpec, site: BreakpointSite, owner?: Launch): Breakpoint {
    const id = Math.max(this.#lastLastingId, ...this.all().map((other) => other.id)) + 1;
    if (!owner) this.#lastLastingId = id;
    const breakpoint = new Breakpoint(id, spec, site, owner);
    this.#all.add(breakpoint);
    return breakpoint;
  }

  all(): Breakpoint[] {
    return [...this.#all];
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

  release(owner: Launch): void {
    for (const breakpoint of this.#all) if (breakpoint.owner === owner) this.remove(breakpoint);
  }
}

/** The breakpoints that apply to one run, and what became of each there. */
export class RunBreakpoints {
  readonly #store: BreakpointStore;
  readonly #launch: Launch;
  readonly #takesAll: () => boolean;
  readonly #stats = new Map<Breakpoint, HitStats>();

  /** While `takesAll`, the breakpoints of other launches apply too, as they do to a worker. */
  constructor(store: BreakpointStore, launch: Launch, takesAll: () => boolean = () => false) {
    this.#takesAll = takesAll;
    this.#store = store;
    this.#launch = launch;
  }

  get servesWorker(): boolean {
    return this.#takesAll();
  }

  active(): Breakpoint[] {
    return this.#store.all().filter(({ enabled, owner }) =>
      enabled && (owner ? owner === this.#launch || this.#takesAll() : !this.#launch.isUndisturbed)
    );
  }

  stats(breakpoint: Breakpoint): HitStats {
    let stats = this.#stats.get(breakpoint);
    if (!stats) this.#stats.set(breakpoint, stats = new HitStats());
    return stats;
  }

  /** Removes a temporary breakpoint after its hit. */
  spend(breakpoint: Breakpoint): void {
    this.#store.remove(breakpoint);
  }

  async relocate(codebase: Codebase): Promise<void> {
    await Promise.all(this.active().map((breakpoint) => breakpoint.relocate(codebase)));
  }
}
