import { EXPIRED, type WaitOptions, within } from "../../deadline.ts";
import { Failure } from "../../failure.ts";
import { ThrowLog } from "../collectors/throws/throw-log.ts";
import type { Session } from "../session/session.ts";
import type { Stop } from "../session/stop.ts";
import type { Outcome } from "../run/outcome.ts";
import type { Run } from "./run.ts";

export const RUNS_KEPT = 10;

/** What a wait ends with. */
export type News =
  | { readonly kind: "stop"; readonly run: Run; readonly session: Session; readonly stop: Stop }
  | { readonly kind: "outcome"; readonly run: Run; readonly outcome: Outcome }
  /** The session that was resumed has ended, but its run goes on. */
  | { readonly kind: "sessionEnded"; readonly run: Run; readonly session: Session }
  /** The wait is over, and the run is not. */
  | { readonly kind: "pending"; readonly run: Run };

export type State = "no session" | "listening" | "running" | "started" | "break" | "stopping";

/** The recent runs, which session is current, and what the agent has not been told yet. */
export class Roster {
  readonly runs: Run[] = [];
  #current: { run: Run; session: Session } | undefined;
  /** The last run that a result was about. */
  #told: Run | undefined;
  readonly #waiters = new Set<() => void>();

  add(run: Run): void {
    // Only the latest post-mortem can be explored, so the older runs' snapshots can go.
    for (const old of this.runs.slice(0, -1)) if (old.outcome) old.throws = new ThrowLog();
    this.runs.push(run);
    const surplus = this.runs.slice(0, -RUNS_KEPT).filter((old) => !old.isOpen);
    for (const old of surplus) this.runs.splice(this.runs.indexOf(old), 1);
  }

  get open(): Run[] {
    return this.runs.filter(({ isOpen }) => isOpen);
  }

  /** The run that control tools act on. */
  get active(): Run | undefined {
    if (this.#current && !this.#current.run.outcome) return this.#current.run;
    const unfinished = this.runs.filter(({ outcome }) => !outcome);
    return unfinished.findLast(({ isOpen }) => isOpen) ??
      unfinished.findLast((run) => run === this.#told);
  }

  /** Commands that an earlier launch or `detach` let go of, and that still run. */
  get unattended(): Run[] {
    return this.runs.filter(({ outcome, dismissal, action }) =>
      !outcome && dismissal === "detached" && action?.kind === "command"
    );
  }

  /** The run that `output` and a post-mortem belong to. */
  get told(): Run | undefined {
    return this.#told;
  }

  /** The one that last stopped or was chosen; failing that, any that is paused, or any at all. */
  get session(): Session | undefined {
    const chosen = this.#current?.session;
    if (chosen && chosen.state.kind !== "ended") return chosen;
    return this.runs.flatMap(({ paused }) => paused).at(-1) ?? this.active?.live.at(-1);
  }

  get state(): State {
    const state = this.session?.state;
    if (state?.kind === "paused") return state.stop.reason.kind === "started" ? "started" : "break";
    const run = this.active;
    if (run) return state || run.plan.trigger.kind !== "listen" ? "running" : "listening";
    return this.runs.some(({ outcome, isReported }) => outcome && !isReported)
      ? "stopping"
      : "no session";
  }

  runOf(session: Session): Run | undefined {
    return this.runs.find(({ sessions }) => sessions.includes(session));
  }

  focusOn(run: Run): void {
    this.#told = run;
    this.#current = undefined;
  }

  choose(id: number): void {
    const live = this.runs.flatMap((run) => run.live.map((session) => ({ run, session })));
    const chosen = live.find(({ session }) => session.id === id);
    if (!chosen) {
      const ids = live.map(({ session }) => session.id).join(", ");
      throw new Failure(
        `There is no session ${id}. ${
          ids ? `The sessions are ${ids}.` : "Start one with request, run_command or listen."
        }`,
      );
    }
    this.#current = chosen;
    this.#told = chosen.run;
  }

  changed(): void {
    for (const waiter of this.#waiters) waiter();
  }

  /** The next news of `run`, or with `anyRun` of all. A cancelled wait leaves it for the next one. */
  async next(
    run: Run,
    wait: WaitOptions,
    { anyRun = false, first }: { anyRun?: boolean; first?: Session } = {},
  ): Promise<News> {
    const news = await this.until(() => this.#untold(run, anyRun, first), wait) ??
      { kind: "pending", run };
    if (!wait.signal?.aborted) this.tell(news);
    return news;
  }

  /** Every waiter sees a change before any of them acts on it, so two calls may get the same stop. */
  async until<T>(look: () => T | undefined, wait: WaitOptions): Promise<T | undefined> {
    const atOnce = look();
    if (atOnce !== undefined) return atOnce;
    const found = Promise.withResolvers<T>();
    const waiter = (): void => {
      const result = look();
      if (result !== undefined) found.resolve(result);
    };
    this.#waiters.add(waiter);
    const result = await within(found.promise, wait);
    this.#waiters.delete(waiter);
    return result === EXPIRED ? undefined : result;
  }

  tell(news: News): void {
    this.#told = news.run;
    if (news.kind === "outcome") news.run.isReported = true;
    if (news.kind === "stop" || news.kind === "sessionEnded") news.session.isReported = true;
    if (news.kind === "stop") this.#current = news;
  }

  untold(): News | undefined {
    return this.#untold(undefined, true);
  }

  #untold(own: Run | undefined, anyRun: boolean, first?: Session): News | undefined {
    const runs = anyRun ? this.runs : own ? [own] : [];
    for (const run of runs) {
      const untold = run.paused.filter(({ isReported }) => !isReported);
      const session = untold.find((candidate) => candidate === first) ?? untold[0];
      if (session?.state.kind === "paused") {
        return { kind: "stop", run, session, stop: session.state.stop };
      }
    }
    for (const run of runs) {
      if (run.outcome && (!run.isReported || run === own)) {
        return { kind: "outcome", run, outcome: run.outcome };
      }
      const session = run.sessions.find(({ state, hasPaused, isReported }) =>
        state.kind === "ended" && hasPaused && !isReported
      );
      // Otherwise the outcome or another stop is on its way, and says more.
      const isStuck = run.paused.length > 0 ||
        (run.plan.trigger.kind === "listen" && run.live.length > 0);
      if (session && isStuck) return { kind: "sessionEnded", run, session };
    }
    return undefined;
  }
}
