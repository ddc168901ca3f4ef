import { Failure } from "../../failure.ts";
import type { DebuggerState } from "../api.ts";
import type { EventQueue } from "../events.ts";
import type { Session } from "../session/session.ts";
import type { Run } from "./run.ts";

export const RUNS_KEPT = 10;

/** The recent runs, and which run and session the client's calls are about. */
export class RunRegistry {
  readonly #events: EventQueue;
  #runs: Run[] = [];

  constructor(events: EventQueue) {
    this.#events = events;
  }

  get runs(): readonly Run[] {
    return this.#runs;
  }

  get open(): Run[] {
    return this.#runs.filter(({ isOpen }) => isOpen);
  }

  get workers(): Run[] {
    return this.#runs.filter(({ hasWorker }) => hasWorker);
  }

  /** The run that the last result was about. */
  get lastSeen(): Run | undefined {
    return this.find(this.#events.cursor.run);
  }

  /** The run that control tools act on. */
  get active(): Run | undefined {
    const unfinished = this.#runs.filter(({ isFinished }) => !isFinished);
    const { chosen, run: lastSeen } = this.#events.cursor;
    return unfinished.find(({ number }) => number === chosen?.run) ??
      unfinished.findLast(({ isOpen }) => isOpen) ??
      unfinished.find(({ number }) => number === lastSeen);
  }

  /** Commands that an earlier launch or `detach` let go of, and that still run. */
  get unattended(): Run[] {
    return this.#runs.filter(({ hasEnded, dismissal, trigger }) =>
      !hasEnded && dismissal === "detached" && trigger.ownsProcesses
    );
  }

  get live(): Session[] {
    return this.#runs.flatMap(({ live }) => live);
  }

  /** The session that last stopped or was chosen; failing that, any that is paused, or any at all. */
  get session(): Session | undefined {
    const chosen = this.#events.cursor.chosen?.session;
    return this.live.find(({ id }) => id === chosen) ??
      this.#runs.flatMap(({ paused }) => paused).at(-1) ?? this.active?.live.at(-1);
  }

  get state(): DebuggerState {
    const state = this.session?.state;
    if (state?.kind === "paused") return state.stop.reason.kind === "started" ? "started" : "break";
    const run = this.active;
    if (run) return state || !run.trigger.isPassive ? "running" : "listening";
    return this.#events.unseen.some(({ kind }) => kind === "outcome") ? "stopping" : "no session";
  }

  /** Gives the runs that are forgotten to make room. */
  add(run: Run): Run[] {
    for (const old of this.#runs.slice(0, -1)) if (old.isFinished) old.collectors.shrink();
    this.#runs.push(run);
    const surplus = this.#runs.slice(0, -RUNS_KEPT).filter(({ isFinished }) => isFinished);
    this.#runs = this.#runs.filter((kept) => !surplus.includes(kept));
    for (const { number } of surplus) this.#events.forget(number);
    return surplus;
  }

  find(number: number | undefined): Run | undefined {
    return this.#runs.find((run) => run.number === number);
  }

  runOf(session: Session | undefined): Run | undefined {
    return session && this.#runs.find(({ sessions }) => sessions.kept.includes(session));
  }

  choose(id: number): void {
    const run = this.runOf(this.live.find((session) => session.id === id));
    if (run) return this.#events.moveTo(run.number, id);
    const ids = this.live.map((session) => session.id).join(", ");
    throw new Failure(
      `There is no session ${id}. ${
        ids ? `The sessions are ${ids}.` : "Start one with request, run_command or listen."
      }`,
    );
  }
}
