import { detach } from "./interrupt.ts";
import type { Notice } from "../run/notice.ts";
import type { Roster } from "./run-registry.ts";

export interface IdleLimits {
  readonly pausedMs: number;
  readonly listeningMs: number;
}

export const IDLE_LIMITS: IdleLimits = { pausedMs: 30 * 60_000, listeningMs: 10 * 60_000 };

/** An agent may walk away. PHP and the port must not wait for it for ever. */
export class IdleTimer {
  readonly #roster: Roster;
  readonly #limits: IdleLimits;
  readonly #notify: (notice: Notice) => void;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #calls = 0;
  #activeAt = Date.now();

  constructor(roster: Roster, limits: IdleLimits, notify: (notice: Notice) => void) {
    this.#roster = roster;
    this.#limits = limits;
    this.#notify = notify;
  }

  async during<T>(call: () => Promise<T>): Promise<T> {
    this.#calls++;
    try {
      return await call();
    } finally {
      this.#calls--;
      this.#activeAt = Date.now();
    }
  }

  /** Looks now and then for as long as there are open runs. */
  keep(): void {
    const every = Math.min(this.#limits.pausedMs, this.#limits.listeningMs) / 60;
    this.#timer ??= setInterval(() => this.#look(), every);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #look(): void {
    const { pausedMs, listeningMs } = this.#limits;
    const runs = this.#roster.runs.filter(({ outcome }) => !outcome);
    if (runs.length === 0) this.close();
    if (this.#calls > 0) return;
    const idleSince = (time: number): number => Date.now() - Math.max(time, this.#activeAt);
    for (const run of runs) {
      // A plain listen whose call was cancelled is left armed too.
      const isArmed = run.isOpen && run.plan.trigger.kind === "listen" &&
        (run.isBackground || run.connections === 0);
      if (run.paused.some(({ changedAt }) => idleSince(changedAt) >= pausedMs)) {
        this.#notify({ kind: "idleDetached", run: run.number, minutes: pausedMs / 60_000 });
        detach(run);
      } else if (isArmed && idleSince(0) >= listeningMs) {
        this.#notify({ kind: "listenExpired", minutes: listeningMs / 60_000 });
        run.dismiss("expired");
      }
    }
  }
}
