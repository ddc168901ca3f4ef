import type { Engine } from "../../dbgp/engine.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { OtherService } from "../../project/services.ts";
import type { Settings } from "../../project/settings.ts";
import type { Dismissal, Launch, Miss, RunSummary, RunView } from "../api.ts";
import { type BreakpointStore, RunBreakpoints } from "../breakpoints/store.ts";
import type { Collectors } from "../collectors/all.ts";
import type { RunFacts } from "../collectors/collector.ts";
import type { EventQueue } from "../events.ts";
import type { RunContext } from "../session/driver.ts";
import { Session } from "../session/session.ts";
import { viewOfSession } from "../session/view.ts";
import { firstOrder, RUN } from "./first-order.ts";
import { Freshness } from "./freshness/freshness.ts";
import { PauseClock } from "./pause-clock.ts";
import { activityOf, factsOf, missesIn } from "./run-evidence.ts";
import { RunSessions } from "./run-sessions.ts";
import { RunReports } from "./run-reports.ts";
import type { DialTarget, Trigger } from "./trigger.ts";
import { createTrigger } from "./triggers.ts";
import { WorkerWatch } from "./worker-watch.ts";

export const MAX_SESSIONS = 64;

export interface RunOptions {
  /** The service that the launch names, unless it is the main one. */
  readonly service?: OtherService;
  readonly launch: Launch;
  readonly codebase: Codebase;
  readonly settings: Settings;
  readonly store: BreakpointStore;
  readonly watches: ReadonlySet<string>;
  readonly events: EventQueue;
}

/** One trigger with its token, its sessions and its collectors. It outlives its connections. */
export class Run {
  readonly launch: Launch;
  readonly codebase: Codebase;
  readonly trigger: Trigger;
  readonly breakpoints: RunBreakpoints;
  readonly sessions = new RunSessions();
  readonly worker: WorkerWatch;
  readonly freshness: Freshness;
  /** The token is not shaped like a UUID, which would send Xdebug to its cloud service. */
  readonly token = `xdbg${crypto.randomUUID().replaceAll("-", "")}`;
  readonly #options: RunOptions;
  readonly #shared: RunContext;
  readonly #reports: RunReports;
  readonly #finishing = new AbortController();
  #servedBy: Run | undefined;
  #isKept = false;
  #startedAt = 0;
  #number = 0;
  #target: DialTarget | undefined;
  /** `ended`: PHP is done, and the collectors are completing their reports. */
  #phase: "triggering" | "triggered" | "ended" | "finished" = "triggering";
  #triggerDone: Promise<void> = Promise.resolve();
  #dismissal: Dismissal | undefined;
  #outlivesResult = false;
  #pauses = new PauseClock();
  #misses: readonly Miss[] = [];

  constructor(options: RunOptions) {
    const { launch, codebase, service, settings } = this.#options = options;
    this.launch = launch;
    this.codebase = codebase;
    this.trigger = createTrigger(launch.trigger, codebase, service);
    this.breakpoints = new RunBreakpoints(options.store, launch, () => this.hasWorker);
    this.#shared = { breakpoints: this.breakpoints, hasStepped: false };
    this.freshness = new Freshness({
      codebase,
      sendAgain: () => this.trigger.sendAgain?.() ?? false,
      mayHalt: !launch.profile,
      hasWorker: () => this.hasWorker || this.worker.isServer,
      onStale: (cause, files) =>
        options.events.notify({ kind: "staleFiles", cause, files, run: this.number }),
    });
    const { container } = service ?? codebase;
    const canSetEngine = this.trigger.tokenCarrier === "environment";
    const setup = { launch, codebase, container, settings, canSetEngine };
    this.#reports = new RunReports(setup, (isPrepared) => this.#observeAnew(isPrepared));
    this.worker = new WorkerWatch({
      isDeclared: this.trigger.persists,
      onIdle: () => options.events.publish({ kind: "progress", run: this.number }),
      onCatch: () => this.#noteCatch(),
      onWait: (wait) => this.collectors.onWorkerWait(wait),
      throws: () => this.collectors.report(this.#facts()).throws.records,
      activity: () => activityOf(this),
    });
  }

  get collectors(): Collectors {
    return this.#reports.collectors;
  }

  get persists(): boolean {
    return this.isOpen && (this.trigger.persists || this.#isKept);
  }

  /** A long-lived process is connected, and takes the breakpoints of later launches. */
  get hasWorker(): boolean {
    return this.persists && this.live.some(({ process }) => process?.sapi === "cli");
  }

  /** The number is given at the start, so that a launch that is refused uses none up. */
  get number(): number {
    return this.#number;
  }

  get target(): DialTarget | undefined {
    return this.#target;
  }

  /** The run still takes connections. */
  get isOpen(): boolean {
    return !this.hasEnded && !this.#dismissal;
  }

  get hasEnded(): boolean {
    return this.#phase === "ended" || this.isFinished;
  }

  /** The outcome is ready. */
  get isFinished(): boolean {
    return this.#phase === "finished";
  }

  get triggerDone(): Promise<void> {
    return this.#triggerDone;
  }

  get live(): Session[] {
    return this.sessions.live;
  }

  get paused(): Session[] {
    return this.sessions.paused;
  }

  get dismissal(): Dismissal | undefined {
    return this.#dismissal;
  }

  get connections(): number {
    return this.sessions.count;
  }

  get misses(): readonly Miss[] {
    return this.#misses;
  }

  start(number: number, target: DialTarget): void {
    this.#number = number;
    this.#target = target;
    const { settings, events } = this.#options;
    const { engineSettings } = this.collectors;
    this.#pauses = new PauseClock();
    this.#startedAt = performance.now();
    const started = this.trigger.start({ ...target, token: this.token, settings, engineSettings });
    this.#triggerDone = started.then(() => {
      const status = this.#pauses.noteTriggerEnd(this.trigger, this.#dismissal ? [] : this.paused);
      if (status) events.notify({ kind: "proxyGaveUp", status });
      this.#phase = "triggered";
      events.publish({ kind: "progress", run: this.number });
    });
  }

  adopt(engine: Engine, id: number): void {
    const { launch, codebase, service, events, watches, settings } = this.#options;
    const mayLast = this.trigger.persists || this.trigger.ownsProcesses;
    const watch = mayLast && !launch.isUndisturbed ? [this.worker.observe()] : [];
    const session = new Session({
      ...{ id, engine, codebase, service, events, watches },
      runNumber: this.number,
      run: this.#shared,
      isOurCommand: engine.info.cookie === this.token,
      mayEvaluate: !settings.noEval,
      isRecording: Boolean(launch.record),
      observersFor: (context) => [
        ...this.freshness.observe(context),
        ...this.collectors.observe(context),
        ...watch,
      ],
    });
    const order = this.connections === 0 ? firstOrder(this.trigger, launch) : RUN;
    this.sessions.add(session);
    // A listen may have been armed long ago, before the latest edit.
    session.attach(order, async () => {
      if (this.trigger.isPassive) await this.breakpoints.relocate(codebase);
    });
  }

  /** No connection is taken after this. A run that has already ended stops completing its reports. */
  dismiss(how: Dismissal): void {
    if (this.hasEnded) return this.abandon();
    this.#dismissal = how;
    this.#outlivesResult = this.#phase === "triggered" && this.live.length > 0;
    this.#options.events.publish({ kind: "progress", run: this.number });
  }

  /** A command that turned out to be a server stays, as if it had been launched in the background. */
  keepIfServer(): void {
    this.#isKept ||= this.worker.isServer && this.trigger.ownsProcesses;
  }

  /** Shows what led up to a failed job, or (`false`) what has been gathered since. */
  showFailedJob(isShown: boolean): void {
    if (isShown) this.#reports.showFailedJob(factsOf(this.trigger, true));
    else this.#reports.hideFailedJob();
  }

  /** Nobody will ask for the outcome, so the collectors need not complete their reports. */
  abandon(): void {
    this.#finishing.abort();
  }

  /** Takes in a change of a session or of the trigger. True if the run has ended by it. */
  update(workers: readonly Run[]): boolean {
    this.#pauses.note(this.paused.length > 0);
    this.sessions.forgetUneventful();
    if (this.#phase !== "triggered" || this.live.length > 0 || this.#awaitsPeers()) return false;
    this.#phase = "ended";
    this.worker.close();
    if (this.connections === 0 && this.trigger.tokenCarrier === "header") {
      // A request that made no connection was served by the worker that woke for one meanwhile.
      this.#servedBy = workers.find(({ worker }) => worker.acceptedAt > this.#startedAt);
      if (this.#servedBy) this.#reports.takeFrom(this.#servedBy.#reports);
    }
    const { breakpoints, codebase, sessions } = this.#servedBy ?? this;
    const session = sessions.live[0] ?? sessions.first;
    if (this.#ranItsCourse() && session) {
      this.#misses = missesIn(this.breakpoints, { breakpoints, session, codebase }, workers);
    }
    return true;
  }

  /** Completes the reports of a run that has ended, and publishes its outcome. */
  async finish(): Promise<void> {
    try {
      await this.collectors.finish(this.#facts(), this.#finishing.signal);
    } finally {
      this.#phase = "finished";
      this.#options.events.publish({ kind: "outcome", run: this.number });
    }
  }

  view(current: Session | undefined): RunView {
    return { ...this.summary(current), reports: this.#reports.current(this.#facts()) };
  }

  summary(current: Session | undefined): RunSummary {
    return {
      number: this.number,
      launch: this.launch,
      result: this.trigger.result,
      hasEnded: this.hasEnded,
      isBackground: this.trigger.repeats,
      isWorker: this.persists && !this.trigger.isPassive,
      servedBy: this.#servedBy?.number,
      dismissal: this.#dismissal,
      outlivesResult: this.#outlivesResult,
      connections: this.connections,
      sessions: this.live.map((session) => viewOfSession(session, current)),
      strangers: this.sessions.strangers,
      proxyGaveUp: this.#pauses.proxyGaveUp,
      harmedAt: this.sessions.kept.find(({ harmedAt }) => harmedAt)?.harmedAt,
      endedDuringPause: this.#pauses.endedDuringPause,
    };
  }

  #observeAnew(isPrepared: Promise<void>): void {
    isPrepared.then(() => this.live.forEach((session) => session.replaceObservers()));
    this.worker.hasUntoldFailure = false;
    this.worker.rounds.pass({ skipsRound: true });
    this.#options.events.withdrawFailure(this.number);
    this.#options.events.seeUpTo(this.number, "logLines", 0);
  }

  #noteCatch(): void {
    const hasFailed = this.hasWorker && this.worker.latestFailure() !== undefined;
    this.worker.hasUntoldFailure = hasFailed;
    this.#options.events.publish({ kind: hasFailed ? "jobFailed" : "progress", run: this.number });
  }

  /** A background listen lets connections that hit nothing run through, and goes on waiting. */
  #awaitsPeers(): boolean {
    if (!this.trigger.isPassive || this.#dismissal) return false;
    if (!this.trigger.repeats) return this.connections === 0;
    return this.sessions.kept.length === 0 && !this.collectors.hasFindings;
  }

  #ranItsCourse(): boolean {
    return this.hasEnded && !this.#dismissal && this.sessions.lost.length === 0 &&
      (this.connections > 0 || this.#servedBy !== undefined);
  }

  #facts(): RunFacts {
    const facts = factsOf(this.trigger, this.#ranItsCourse() && !this.#pauses.wasCutShort);
    return { ...facts, hasLostScript: this.sessions.lost.some(({ during }) => during === "run") };
  }
}
