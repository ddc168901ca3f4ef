import type {
  Effect,
  EffectsReport,
  Origin,
  ScriptEnding,
  StatusCause,
  WatchLimit,
} from "../../api.ts";
import type { WorkerWait } from "../collector.ts";
import type { WatchGroup } from "./builtins.ts";

interface GroupLimit extends Pick<WatchLimit, "what" | "kinds"> {
  readonly effects: number;
  readonly halts: number;
}

/** Every halt costs time and every effect memory, so a run gets only so many of each. */
const LIMITS: Readonly<Record<WatchGroup, GroupLimit>> = {
  queries: { what: "queries", kinds: ["query"], effects: 2000, halts: 15_000 },
  files: { what: "files and stream URLs", kinds: ["file", "http"], effects: 1000, halts: 3000 },
  network: {
    what: "connections and curl transfers",
    kinds: ["connection", "http", "mail"],
    effects: 1000,
    halts: 5000,
  },
  others: {
    what: "headers, mail, commands and error_log lines",
    kinds: ["header", "mail", "command", "log"],
    effects: 1000,
    halts: 2000,
  },
};

interface GroupUse {
  effects: number;
  halts: number;
  last?: Origin;
}

/** What a worker did between two waits. Any other run is one round. */
type Round = Pick<EffectsReport, "effects" | "limits">;

function didWork({ effects }: Round): boolean {
  return effects.some(({ origin, isRoutine, error }) =>
    !isRoutine && (origin.leads.length > 0 || error !== undefined)
  );
}

/** What all sessions of one run have done. */
export class EffectLog {
  ending: ScriptEnding | undefined;
  /** Takes a secret of a failed query or HTTP call, which the error is likely to quote. */
  onQuotedSecret: ((secret: string) => void) | undefined;
  readonly lateClasses = new Set<string>();
  /** By session. */
  readonly statuses = new Map<number, StatusCause>();
  /** By their numbers. */
  readonly #effects = new Map<number, Effect>();
  #total = 0;
  readonly #uses = new Map<WatchGroup, GroupUse>();
  readonly #limits = new Map<WatchGroup, WatchLimit>();
  /** A worker's latest round that did more than poll. A failed job's is held until that is told. */
  #earlier: { round: Round; isHeld: boolean } | undefined;

  get total(): number {
    return this.#total;
  }

  /** How many groups are no longer watched. */
  get limitCount(): number {
    return this.#limits.size;
  }

  isWatching(group: WatchGroup): boolean {
    return !this.#limits.has(group);
  }

  noteHalt(group: WatchGroup): void {
    if (++this.#useOf(group).halts >= LIMITS[group].halts) this.#stopWatching(group);
  }

  /** Gives the effect's number, for `amend`. */
  add(effect: Effect, group: WatchGroup): number {
    const use = this.#useOf(group);
    use.last = effect.origin;
    if (++use.effects >= LIMITS[group].effects || !this.isWatching(group)) {
      this.#stopWatching(group);
    }
    this.#effects.set(this.#total, effect);
    return this.#total++;
  }

  get(number: number): Effect | undefined {
    return this.#effects.get(number);
  }

  get latestQuery(): Effect | undefined {
    return [...this.#effects.values()].findLast(({ kind }) => kind === "query");
  }

  amend(number: number, news: Partial<Effect>): void {
    const effect = this.#effects.get(number);
    if (effect) this.#effects.set(number, { ...effect, ...news });
    if (news.error || (news.status ?? 0) >= 400) {
      effect?.secrets?.forEach((secret) => this.onQuotedSecret?.(secret));
    }
  }

  /** A worker has gone back to waiting for work, and gets its limits anew. */
  endRound({ hasFailed, mayHaveFailed }: WorkerWait): void {
    const round = this.#round();
    const isHeld = mayHaveFailed && this.#earlier?.isHeld === true;
    if (hasFailed || (!isHeld && didWork(round))) this.#earlier = { round, isHeld: hasFailed };
    else if (this.#earlier) this.#earlier.isHeld = isHeld;
    this.#startRound();
  }

  /** Forgets all that has been done so far. */
  clear(): void {
    this.#earlier = this.ending = undefined;
    this.statuses.clear();
    this.#startRound();
  }

  report(): Omit<EffectsReport, "isWatched"> {
    const [round, earlier] = [this.#round(), this.#earlier];
    return {
      ...earlier && (earlier.isHeld || !didWork(round)) ? earlier.round : round,
      lateClasses: [...this.lateClasses],
      statuses: [...this.statuses.values()],
      ending: this.ending,
    };
  }

  #round(): Round {
    return { effects: [...this.#effects.values()], limits: [...this.#limits.values()] };
  }

  #startRound(): void {
    this.#effects.clear();
    this.#uses.clear();
    this.#limits.clear();
  }

  #useOf(group: WatchGroup): GroupUse {
    const use = this.#uses.get(group) ?? { effects: 0, halts: 0 };
    this.#uses.set(group, use);
    return use;
  }

  #stopWatching(group: WatchGroup): void {
    const { effects, last } = this.#useOf(group);
    const { what, kinds } = LIMITS[group];
    this.#limits.set(group, { what, kinds, count: effects, after: last });
  }
}
