import type { Engine } from "../../dbgp/engine.ts";
import { isFatal, type Thrown } from "../../php/thrown.ts";
import { textOf } from "../../php/value.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { Place } from "../../project/place.ts";
import { type Breakpoint, type Breakpoints, HitStats } from "../breakpoints/breakpoint.ts";
import { LogBook } from "../collectors/log.ts";
import { Recorder, type Subject } from "../collectors/steps/recorder.ts";
import { Recording } from "../collectors/steps/step-log.ts";
import { ThrowLog } from "../collectors/throws/throw-log.ts";
import { ThrowObserver } from "../collectors/throws/throw-observer.ts";
import { type Outcome, outcomeOf } from "../run/outcome.ts";
import type { SessionContext } from "../session/context.ts";
import type { Observer } from "../session/driver.ts";
import type { Order } from "../session/goal.ts";
import { Session, type SessionOwner } from "../session/session.ts";
import type { Action, Instrument, Trigger } from "./trigger.ts";

export const MAX_SESSIONS = 64;
const MAX_WARNINGS = 200;
const WARNINGS_PER_PLACE = 4;

/** A launch, with its options worked out. A background `listen` is a series of runs of one plan. */
export interface Plan {
  readonly trigger: Trigger;
  readonly codebase: Codebase;
  readonly stopOnEntry: boolean;
  readonly others: boolean;
  readonly subject: Subject | undefined;
  readonly instrument: Instrument | undefined;
  readonly mayEvaluate: boolean;
}

/** What a run needs of the debugger. */
export interface RunHost {
  readonly breakpoints: Breakpoints;
  readonly watches: ReadonlySet<string>;
  nextSessionId(): number;
  runChanged(run: Run): void;
}

export interface Warning {
  readonly thrown: Thrown;
  readonly place: Place;
  count: number;
}

/** One trigger with its sessions and its evidence. It outlives its connections. */
export class Run implements SessionOwner {
  readonly number: number;
  readonly plan: Plan;
  /** Not shaped like a UUID, which would send Xdebug to its cloud service. */
  readonly token = `xdbg${crypto.randomUUID().replaceAll("-", "")}`;
  readonly log = new LogBook();
  throws = new ThrowLog();
  readonly recording: Recording | undefined;
  readonly warnings = new Map<string, Warning>();
  /** The live ones, and the ended ones that there is something to say about. */
  readonly sessions: Session[] = [];
  /** The scripts of connections that were let go, with how often. */
  readonly strangers = new Map<string, number>();
  connections = 0;
  firstSession: Session | undefined;
  hasStepped = false;
  action: Action | undefined;
  /** A proxy answered with a timeout, after PHP had spent most of the time paused. */
  proxyGaveUp = false;
  /** Set by `detach` and `stop`, and when a `listen` expires. No connection is taken after that. */
  dismissal: "detached" | "stopped" | "expired" | undefined;
  outcome: Outcome | undefined;
  isReported = false;
  readonly #host: RunHost;
  readonly #tallies = new Map<Breakpoint, HitStats>();
  #isActing = false;
  #pausedMs = 0;
  #pausedSince: number | undefined;

  constructor(number: number, plan: Plan, host: RunHost) {
    this.number = number;
    this.plan = plan;
    this.#host = host;
    this.recording = plan.subject && new Recording(plan.subject.display);
  }

  get codebase(): Codebase {
    return this.plan.codebase;
  }

  get mayEvaluate(): boolean {
    return this.plan.mayEvaluate;
  }

  get isBackground(): boolean {
    return this.plan.trigger.kind === "listen" && this.plan.trigger.background;
  }

  get isOpen(): boolean {
    return !this.outcome && !this.dismissal;
  }

  /** It has no token to go by, so it takes any allowed peer. */
  get adoptsAny(): boolean {
    const { trigger, others } = this.plan;
    return others || trigger.kind === "listen" ||
      (trigger.kind === "command" && trigger.onHost === true);
  }

  get live(): Session[] {
    return this.sessions.filter(({ state }) => state.kind !== "ended");
  }

  get paused(): Session[] {
    return this.sessions.filter(({ state }) => state.kind === "paused");
  }

  begin(action: Action | undefined): void {
    this.action = action;
    this.#isActing = action !== undefined;
    const begunAt = performance.now();
    action?.finished.then(() => {
      this.#isActing = false;
      const status = action.kind === "request" ? action.exchange.head?.status ?? 0 : 0;
      this.#clockPauses();
      this.proxyGaveUp = status > 502 && this.#pausedMs > (performance.now() - begunAt) / 2;
      this.#settle();
    });
    this.#settle();
  }

  adopt(engine: Engine, { isOurCommand }: { isOurCommand: boolean }): void {
    const session = new Session({
      id: this.#host.nextSessionId(),
      engine,
      owner: this,
      isOurCommand,
    });
    const isFirst = this.connections++ === 0;
    this.firstSession ??= session;
    this.sessions.push(session);
    session.attach(this.#firstOrder(isFirst), async () => {
      await this.plan.instrument?.attach(async (php) => textOf(await engine.evaluate(php)));
      // A listen may have been armed long ago, before the latest edit.
      if (this.plan.trigger.kind !== "listen") return;
      await Promise.all(this.breakpoints().map((breakpoint) => breakpoint.relocate(this.codebase)));
    });
  }

  noteStranger(script: string): void {
    const key = this.strangers.size < 20 || this.strangers.has(script) ? script : "others";
    this.strangers.set(key, (this.strangers.get(key) ?? 0) + 1);
  }

  dismiss(how: NonNullable<Run["dismissal"]>): void {
    this.dismissal = how;
    this.#settle();
  }

  breakpoints(): Breakpoint[] {
    return this.plan.instrument ? [] : this.#host.breakpoints.activeFor(this.plan);
  }

  stats(breakpoint: Breakpoint): HitStats {
    let stats = this.#tallies.get(breakpoint);
    if (!stats) this.#tallies.set(breakpoint, stats = new HitStats());
    return stats;
  }

  spend(breakpoint: Breakpoint): void {
    this.#host.breakpoints.remove(breakpoint);
  }

  watches(): readonly string[] {
    return [...this.#host.watches];
  }

  observersFor(context: SessionContext): Observer[] {
    const { subject, instrument } = this.plan;
    // Snapshots of throws would show up in a profile as the application's own time.
    if (instrument) return [];
    const watcher = new ThrowObserver(this.throws, context);
    return subject && this.recording
      ? [watcher, new Recorder(subject, this.recording, context)]
      : [watcher];
  }

  noteError(thrown: Thrown, place: Place): void {
    if (isFatal(thrown)) return;
    const site = `${place.line} ${place.path} ${thrown.className}\0`;
    const isOneTooMany = !this.warnings.has(site + thrown.message) &&
      [...this.warnings.keys()].filter((key) => key.startsWith(site)).length >= WARNINGS_PER_PLACE;
    const message = isOneTooMany ? "(further messages)" : thrown.message;
    const key = site + message;
    const warning = this.warnings.get(key) ?? { thrown: { ...thrown, message }, place, count: 0 };
    warning.count++;
    if (this.warnings.size < MAX_WARNINGS) this.warnings.set(key, warning);
  }

  sessionChanged(session: Session): void {
    this.#clockPauses();
    const { state } = session;
    if (state.kind === "ended" && state.ending.kind !== "lost" && !session.hasPaused) {
      this.sessions.splice(this.sessions.indexOf(session), 1);
    }
    this.#settle();
  }

  #clockPauses(): void {
    const now = performance.now();
    this.#pausedMs += now - (this.#pausedSince ?? now);
    this.#pausedSince = this.paused.length > 0 ? now : undefined;
  }

  #firstOrder(isFirst: boolean): Order {
    if (isFirst && this.plan.trigger.kind === "listen" && !this.isBackground) {
      return { motion: "enter", as: "started" };
    }
    return isFirst && this.plan.stopOnEntry ? { motion: "enter", as: "entry" } : { motion: "run" };
  }

  #settle(): void {
    if (!this.outcome && !this.#isActing && this.live.length === 0 && this.#isDone()) {
      this.outcome = outcomeOf(this);
    }
    this.#host.runChanged(this);
  }

  #isDone(): boolean {
    if (this.plan.trigger.kind !== "listen") return this.action !== undefined;
    if (this.dismissal) return true;
    if (!this.isBackground) return this.connections > 0;
    // Connections that hit nothing run through, unremarked. Only those that paused or were lost stay.
    return this.sessions.length > 0 || this.log.total > 0 ||
      (this.recording?.steps.length ?? 0) > 0 ||
      this.throws.records().some(({ endedTheScript }) => endedTheScript);
  }
}
