import type { IdleLimits } from "../api.ts";
import type { EventQueue } from "../events.ts";
import { detach } from "./interrupt.ts";
import type { RunRegistry } from "./run-registry.ts";

export const IDLE_LIMITS: IdleLimits = { pausedMs: 30 * 60_000, listeningMs: 10 * 60_000 };

/** Frees PHP and the port when the agent has made no call for a long time. */
export class IdleTimer {
  readonly #registry: RunRegistry;
  readonly #limits: IdleLimits;
  readonly #events: EventQueue;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #calls = 0;
  #activeAt = Date.now();

  constructor(registry: RunRegistry, limits: IdleLimits, events: EventQueue) {
    this.#registry = registry;
    this.#limits = limits;
    this.#events = events;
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
  start(): void {
    const every = Math.min(this.#limits.pausedMs, this.#limits.listeningMs) / 60;
    this.#timer ??= setInterval(() => this.#look(), every);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #look(): void {
    const { pausedMs, listeningMs } = this.#limits;
    const runs = this.#registry.runs.filter(({ hasEnded }) => !hasEnded);
    if (runs.length === 0) this.close();
    if (this.#calls > 0) return;
    const idleSince = (time: number): number => Date.now() - Math.max(time, this.#activeAt);
    for (const run of runs) {
      // A plain listen whose call was cancelled is left armed too.
      const isArmed = run.isOpen && run.trigger.isPassive &&
        (run.trigger.repeats || run.connections === 0);
      if (run.paused.some(({ changedAt }) => idleSince(changedAt) >= pausedMs)) {
        this.#events.notify({ kind: "idleDetached", run: run.number, minutes: pausedMs / 60_000 });
        detach(run);
      } else if (isArmed && idleSince(0) >= listeningMs) {
        this.#events.notify({ kind: "listenExpired", minutes: listeningMs / 60_000 });
        run.dismiss("expired");
        // A worker would otherwise pause at its next job, with nobody there.
        for (const session of run.live) {
          if (session.state.kind !== "paused") session.end({ kind: "detached" });
        }
      }
    }
  }
}
