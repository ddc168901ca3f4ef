import type { Engine } from "../../dbgp/engine.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { Settings } from "../../project/settings.ts";
import type { Dismissal, Launch, LostConnection, Miss, RunView } from "../api.ts";
import { missesOf } from "../breakpoints/misses.ts";
import { type BreakpointStore, RunBreakpoints } from "../breakpoints/store.ts";
import { Collectors } from "../collectors/all.ts";
import type { RunFacts } from "../collectors/collector.ts";
import type { EventQueue } from "../events.ts";
import type { RunContext } from "../session/driver.ts";
import type { GoalOrder } from "../session/goal.ts";
import { Session } from "../session/session.ts";
import { viewOfSession } from "../session/view.ts";
import { PauseClock } from "./pause-clock.ts";
import type { Trigger } from "./trigger.ts";
import { createTrigger } from "./triggers.ts";

export const MAX_SESSIONS = 64;
const MAX_STRANGERS = 20;
/** Of each stream, this many bytes at either end are searched for the exception that it quotes. */
const OUTPUT_SEARCHED = 200_000;

export interface RunOptions {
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
  readonly collectors: Collectors;
  /** The token is not shaped like a UUID, which would send Xdebug to its cloud service. */
  readonly token = `xdbg${crypto.randomUUID().replaceAll("-", "")}`;
  readonly #options: RunOptions;
  readonly #shared: RunContext;
  readonly #strangers = new Map<string, number>();
  readonly #finishing = new AbortController();
  #number = 0;
  /** `ended`: PHP is done, and the collectors are completing their reports. */
  #phase: "triggering" | "triggered" | "ended" | "finished" = "triggering";
  #triggerDone: Promise<void> = Promise.resolve();
  #sessions: Session[] = [];
  #firstSession: Session | undefined;
  #connections = 0;
  #dismissal: Dismissal | undefined;
  #pauses = new PauseClock();
  #proxyGaveUp = false;
  #misses: readonly Miss[] = [];

  constructor(options: RunOptions) {
    const { launch, codebase } = this.#options = options;
    this.launch = launch;
    this.codebase = codebase;
    this.trigger = createTrigger(launch.trigger, codebase);
    this.breakpoints = new RunBreakpoints(options.store, launch);
    this.#shared = { breakpoints: this.breakpoints, hasStepped: false };
    const canSetEngine = this.trigger.tokenCarrier === "environment";
    this.collectors = new Collectors({ launch, codebase, canSetEngine });
  }

  /** The number is given at the start, so that a launch that is refused uses none up. */
  get number(): number {
    return this.#number;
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

  /** The live sessions, and the ended ones that paused or were lost. */
  get sessions(): readonly Session[] {
    return this.#sessions;
  }

  get live(): Session[] {
    return this.#sessions.filter(({ state }) => state.kind !== "ended");
  }

  get paused(): Session[] {
    return this.#sessions.filter(({ state }) => state.kind === "paused");
  }

  get lost(): LostConnection[] {
    return this.#sessions.flatMap(({ state }) =>
      state.kind === "ended" && state.ending.kind === "lost" ? [state.ending] : []
    );
  }

  get firstSession(): Session | undefined {
    return this.#firstSession;
  }

  get dismissal(): Dismissal | undefined {
    return this.#dismissal;
  }

  get connections(): number {
    return this.#connections;
  }

  get misses(): readonly Miss[] {
    return this.#misses;
  }

  start(number: number, port: number): void {
    this.#number = number;
    const { settings, events } = this.#options;
    const { engineSettings } = this.collectors;
    this.#pauses = new PauseClock();
    const started = this.trigger.start({ token: this.token, port, settings, engineSettings });
    this.#triggerDone = started.then(() => {
      const status = this.trigger.proxyTimeout;
      this.#pauses.note(this.paused.length > 0);
      this.#proxyGaveUp = status !== undefined && this.#pauses.isMostlyPaused;
      if (status && this.#proxyGaveUp && this.paused.length > 0) {
        events.notify({ kind: "proxyGaveUp", status });
      }
      this.#phase = "triggered";
      events.publish({ kind: "progress", run: this.number });
    });
  }

  adopt(engine: Engine, id: number): void {
    const { launch, codebase, events, watches, settings } = this.#options;
    const session = new Session({
      ...{ id, engine, codebase, events, watches },
      runNumber: this.number,
      run: this.#shared,
      isOurCommand: engine.info.cookie === this.token,
      mayEvaluate: !settings.noEval,
      isRecording: Boolean(launch.record),
      observersFor: (context) => this.collectors.observe(context),
    });
    const order = this.#connections++ === 0 ? this.#firstOrder() : { motion: "run" } as const;
    this.#firstSession ??= session;
    this.#sessions.push(session);
    // A listen may have been armed long ago, before the latest edit.
    session.attach(order, async () => {
      if (this.trigger.isPassive) await this.breakpoints.relocate(codebase);
    });
  }

  noteStranger(script: string): void {
    const key = this.#strangers.size < MAX_STRANGERS || this.#strangers.has(script)
      ? script
      : "others";
    this.#strangers.set(key, (this.#strangers.get(key) ?? 0) + 1);
  }

  /** No connection is taken after this. A run that has already ended stops completing its reports. */
  dismiss(how: Dismissal): void {
    if (this.hasEnded) return this.abandon();
    this.#dismissal = how;
    this.#options.events.publish({ kind: "progress", run: this.number });
  }

  /** Nobody will ask for the outcome, so the collectors need not complete their reports. */
  abandon(): void {
    this.#finishing.abort();
  }

  /** Takes in a change of a session or of the trigger. True if the run has ended by it. */
  update(): boolean {
    this.#pauses.note(this.paused.length > 0);
    this.#sessions = this.#sessions.filter(({ state, hasPaused }) =>
      state.kind !== "ended" || state.ending.kind === "lost" || hasPaused
    );
    if (this.#phase !== "triggered" || this.live.length > 0 || this.#awaitsPeers()) return false;
    this.#phase = "ended";
    if (this.#ranItsCourse() && this.#firstSession) {
      this.#misses = this.#findMisses(this.#firstSession);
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
    return {
      number: this.number,
      launch: this.launch,
      result: this.trigger.result,
      hasEnded: this.hasEnded,
      isBackground: this.trigger.repeats,
      dismissal: this.#dismissal,
      connections: this.#connections,
      sessions: this.live.map((session) => viewOfSession(session, current)),
      strangers: new Map(this.#strangers),
      proxyGaveUp: this.#proxyGaveUp,
      reports: this.collectors.report(this.#facts()),
    };
  }

  #firstOrder(): GoalOrder {
    const { isPassive, repeats } = this.trigger;
    if (isPassive && !repeats) return { motion: "enter", as: "started" };
    return this.launch.stopOnEntry ? { motion: "enter", as: "entry" } : { motion: "run" };
  }

  /** A background listen lets connections that hit nothing run through, and goes on waiting. */
  #awaitsPeers(): boolean {
    if (!this.trigger.isPassive || this.#dismissal) return false;
    if (!this.trigger.repeats) return this.#connections === 0;
    return this.#sessions.length === 0 && !this.collectors.hasFindings;
  }

  #ranItsCourse(): boolean {
    return this.hasEnded && !this.#dismissal && this.lost.length === 0 && this.#connections > 0;
  }

  #facts(): RunFacts {
    const { result, streams } = this.trigger;
    return {
      hasFailed: this.#ranItsCourse() && !this.#proxyGaveUp && result?.hasFailed === true,
      output: () =>
        Object.values(streams).map((stream) => stream?.ends(OUTPUT_SEARCHED)).join("\n"),
    };
  }

  #findMisses({ script: { path }, files, engine }: Session): Miss[] {
    const unmappedScript = this.codebase.sources.onHost(path, files.paths) ? undefined : path;
    const { separatesReturns } = engine.can;
    return missesOf(this.breakpoints, { unmappedScript, separatesReturns }, this.codebase);
  }
}
