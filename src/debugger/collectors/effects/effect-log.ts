import type {
  Effect,
  EffectsReport,
  Origin,
  ScriptEnding,
  StatusCause,
  WatchLimit,
} from "../../api.ts";
import type { WatchGroup } from "./builtins.ts";

/** Every halt costs time and every effect memory, so a run gets only so many of each. */
const LIMITS: Readonly<Record<WatchGroup, { what: string; effects: number; halts: number }>> = {
  queries: { what: "queries", effects: 2000, halts: 15_000 },
  files: { what: "files and stream URLs", effects: 1000, halts: 3000 },
  network: { what: "connections and curl transfers", effects: 1000, halts: 5000 },
  others: { what: "headers, mail, commands and error_log lines", effects: 1000, halts: 2000 },
};

interface GroupUse {
  effects: number;
  halts: number;
  last?: Origin;
}

/** What all sessions of one run have done. */
export class EffectLog {
  ending: ScriptEnding | undefined;
  readonly lateClasses = new Set<string>();
  /** By session. */
  readonly statuses = new Map<number, StatusCause>();
  readonly #effects: Effect[] = [];
  readonly #uses = new Map<WatchGroup, GroupUse>();
  readonly #limits = new Map<WatchGroup, WatchLimit>();

  /** Grows whenever a group is no longer watched. */
  get limitCount(): number {
    return this.#limits.size;
  }

  isWatching(group: WatchGroup): boolean {
    return !this.#limits.has(group);
  }

  noteHalt(group: WatchGroup): void {
    if (++this.#useOf(group).halts >= LIMITS[group].halts) this.#stopWatching(group);
  }

  /** Gives the effect's number, for `complete`. */
  add(effect: Effect, group: WatchGroup): number {
    const use = this.#useOf(group);
    use.last = effect.origin;
    if (++use.effects >= LIMITS[group].effects || !this.isWatching(group)) {
      this.#stopWatching(group);
    }
    return this.#effects.push(effect) - 1;
  }

  get(number: number): Effect | undefined {
    return this.#effects[number];
  }

  complete(number: number, outcome: Partial<Effect>): void {
    const effect = this.#effects[number];
    if (effect) this.#effects[number] = { ...effect, ...outcome, isUnfinished: false };
  }

  report(): Omit<EffectsReport, "isWatched"> {
    return {
      effects: [...this.#effects],
      limits: [...this.#limits.values()],
      lateClasses: [...this.lateClasses],
      statuses: [...this.statuses.values()],
      ending: this.ending,
    };
  }

  #useOf(group: WatchGroup): GroupUse {
    const use = this.#uses.get(group) ?? { effects: 0, halts: 0 };
    this.#uses.set(group, use);
    return use;
  }

  #stopWatching(group: WatchGroup): void {
    const { effects, last } = this.#useOf(group);
    this.#limits.set(group, { what: LIMITS[group].what, count: effects, after: last });
  }
}
