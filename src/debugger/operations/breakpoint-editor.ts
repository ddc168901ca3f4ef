import { type WaitOptions, within } from "../../deadline.ts";
import { Failure, messageOf } from "../../failure.ts";
import { oversizeError } from "../../php/code-size.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { Workspace } from "../../project/workspace.ts";
import type { BreakpointRequest, BreakpointUpdate, BreakpointView, WatchReading } from "../api.ts";
import type { Breakpoint } from "../breakpoints/breakpoint.ts";
import { permit, permitExpression } from "../breakpoints/permission.ts";
import { locate } from "../breakpoints/site.ts";
import {
  type BreakpointSpec,
  exceptionTarget,
  parseBreakpoint,
  parseHitCount,
  parseTemplate,
} from "../breakpoints/spec.ts";
import type { BreakpointStore } from "../breakpoints/store.ts";
import type { EventQueue } from "../events.ts";
import type { RunRegistry } from "../launch/run-registry.ts";
import { withPaused } from "./paused.ts";

const MAX_WATCHES = 20;
const REBIND_WAIT_MS = 3000;

export interface EditorOptions {
  readonly workspace: Workspace;
  readonly store: BreakpointStore;
  readonly watches: Set<string>;
  readonly registry: RunRegistry;
  readonly events: EventQueue;
  readonly codebase: (wait: WaitOptions) => Promise<Codebase>;
}

/** Changes the breakpoints and watches that last across runs. */
export class BreakpointEditor {
  readonly #options: EditorOptions;
  readonly #store: BreakpointStore;
  #seeding: Promise<void> | undefined;

  constructor(options: EditorOptions) {
    this.#options = options;
    this.#store = options.store;
  }

  /** Takes up the breakpoints and watches of the settings, once. Their mistakes become notices. */
  seed(codebase: Codebase): Promise<void> {
    return this.#seeding ??= this.#seed(codebase);
  }

  async add(
    { target, condition, hitCount, temporary, log }: BreakpointRequest,
    wait: WaitOptions,
  ): Promise<BreakpointView> {
    const spec = {
      target: target.kind === "exception" ? exceptionTarget(target.className) : target,
      condition: condition?.trim() || undefined,
      hitCount: hitCount ? parseHitCount(hitCount) : undefined,
      temporary,
      log: log ? parseTemplate(log) : undefined,
    };
    const breakpoint = await this.#add(spec, await this.#options.codebase(wait));
    await this.#rebind(wait);
    return this.#view(breakpoint);
  }

  async list(wait: WaitOptions): Promise<BreakpointView[]> {
    await this.#awaitSeeds(wait);
    return this.#store.all().map((breakpoint) => this.#view(breakpoint));
  }

  async update(
    id: string,
    { enabled, condition, hitCount }: BreakpointUpdate,
    wait: WaitOptions,
  ): Promise<BreakpointView> {
    await this.#awaitSeeds(wait);
    const breakpoint = this.#store.find(id);
    if (hitCount !== undefined) {
      breakpoint.hitCount = hitCount.trim() ? parseHitCount(hitCount) : undefined;
    }
    if (enabled !== undefined) breakpoint.enabled = enabled;
    if (condition !== undefined) {
      breakpoint.condition = condition.trim() || undefined;
      for (const run of this.#options.registry.open) {
        run.breakpoints.stats(breakpoint).forgetCondition();
      }
    }
    await this.#rebind(wait);
    return this.#view(breakpoint);
  }

  /** Removes one breakpoint, or without an id all of them. Gives the ids. */
  async remove(id: string | undefined, wait: WaitOptions): Promise<number[]> {
    await this.#awaitSeeds(wait);
    const removed = id === undefined ? this.#store.all() : [this.#store.find(id)];
    for (const breakpoint of removed) this.#store.remove(breakpoint);
    return removed.map((breakpoint) => breakpoint.id);
  }

  /** Gives the expressions that are watched now, with their values if a script is paused. */
  async watch(
    change: { add?: readonly string[]; remove?: readonly string[] },
    wait: WaitOptions,
  ): Promise<{ expressions: string[]; readings: readonly WatchReading[] }> {
    await this.#awaitSeeds(wait);
    const { watches, workspace, registry } = this.#options;
    const added = new Set(change.add?.map((expression) => expression.trim()));
    const removed = new Set(change.remove?.map((expression) => expression.trim()));
    const [unknown] = removed.difference(watches);
    if (unknown) {
      const listed = [...watches].map((expression) => expression.slice(0, 80)).join(", ");
      throw new Failure(
        `Cannot remove the watch ${unknown}: we are watching ${listed || "nothing"}.`,
      );
    }
    if (watches.union(added).size - removed.size > MAX_WATCHES) {
      throw new Failure(`Cannot keep more than ${MAX_WATCHES} watches. Remove some.`);
    }
    const tooLong = oversizeError([...watches.difference(removed).union(added)].join(""));
    if (tooLong) throw new Failure(`Cannot keep those watches together. ${tooLong}.`);
    const settings = await workspace.settings();
    for (const expression of added) permitExpression(expression, settings);
    for (const expression of removed) watches.delete(expression);
    for (const expression of added) watches.add(expression);
    const readings = await withPaused(registry, wait, (_, session) => session.readWatches());
    return { expressions: [...watches], readings: readings ?? [] };
  }

  async #add(spec: BreakpointSpec, codebase: Codebase): Promise<Breakpoint> {
    permit(spec, await this.#options.workspace.settings());
    const site = await locate(spec.target, codebase);
    this.#store.checkRoomFor(1);
    return this.#store.add(spec, site);
  }

  #view(breakpoint: Breakpoint): BreakpointView {
    const { lastSeen, active } = this.#options.registry;
    return breakpoint.view((lastSeen ?? active)?.breakpoints.stats(breakpoint));
  }

  /** Brings paused sessions up to date. One that is busy or lost catches up when it resumes. */
  async #rebind({ signal }: WaitOptions): Promise<void> {
    const rebinding = this.#options.registry.live.map((session) => session.rebind());
    await within(Promise.allSettled(rebinding), { timeoutMs: REBIND_WAIT_MS, signal });
  }

  /** Detection is needed only if the settings have breakpoints or watches to take up. */
  async #awaitSeeds(wait: WaitOptions): Promise<void> {
    const { breakpoints, watches } = await this.#options.workspace.settings();
    if (breakpoints.length + watches.length > 0) await this.#options.codebase(wait);
  }

  async #seed(codebase: Codebase): Promise<void> {
    const { workspace, watches, events } = this.#options;
    const settings = await workspace.settings();
    const steps = [
      ...settings.breakpoints.map((text) => () => this.#add(parseBreakpoint(text), codebase)),
      ...settings.watches.map((expression) => () => {
        permitExpression(expression, settings);
        watches.add(expression);
      }),
    ];
    for (const step of steps) {
      try {
        await step();
      } catch (error) {
        events.notify({ kind: "badSetting", problem: messageOf(error) });
      }
    }
  }
}
