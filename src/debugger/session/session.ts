import { Disconnected } from "../../dbgp/connection.ts";
import type { Engine } from "../../dbgp/engine.ts";
import { messageOf } from "../../failure.ts";
import type { Container } from "../../host/container.ts";
import type { Attempt } from "../../php/value.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { Place } from "../../project/place.ts";
import type { OtherService } from "../../project/services.ts";
import { SerialQueue } from "../../serial-queue.ts";
import type { SessionEnding, Stop, StopReason } from "../api.ts";
import type { EventQueue } from "../events.ts";
import { attemptAt } from "./attempt.ts";
import { createContext, type SessionContext } from "./context.ts";
import { Driver, type RunContext } from "./driver.ts";
import { snapshotHalt } from "./frame-snapshot.ts";
import { Goal, type GoalOrder } from "./goal.ts";
import type { Halt } from "./halt.ts";
import { Inspector } from "./inspector.ts";
import type { SessionObserver } from "./observer.ts";
import { examineProcess, interruptProcess, type PhpProcess, serviceOf } from "./process.ts";
import { learnEnvironment, learnFromMessage } from "./secrets.ts";
import type { SessionFiles } from "./session-files.ts";
import { SignalObserver } from "./signal-observer.ts";

const FEATURES = ["extended_properties", "notify_ok", "resolved_breakpoints", "breakpoint_details"];

export type SessionState =
  | { readonly kind: "attaching" | "running" }
  | { readonly kind: "paused"; readonly stop: Stop; readonly inspector: Inspector }
  | { readonly kind: "ended"; readonly ending: SessionEnding };

export interface SessionOptions {
  readonly id: number;
  readonly engine: Engine;
  readonly runNumber: number;
  readonly run: RunContext;
  readonly isOurCommand: boolean;
  /** Where the run's own command runs, if that is not the main container. */
  readonly service?: OtherService;
  readonly codebase: Codebase;
  readonly events: EventQueue;
  readonly watches: ReadonlySet<string>;
  readonly mayEvaluate: boolean;
  readonly isRecording: boolean;
  readonly observersFor: (context: SessionContext) => readonly SessionObserver[];
}

/** One DBGp connection: one PHP process serving one request or command. */
export class Session {
  readonly id: number;
  readonly engine: Engine;
  readonly files: SessionFiles;
  /** The process carries the token of the run's own command, so the run may signal it. */
  readonly isOurCommand: boolean;
  readonly #options: SessionOptions;
  readonly #context: SessionContext;
  /** The driver shares this array, so that it sees a replacement. */
  readonly #observers: SessionObserver[];
  readonly #signals: SignalObserver;
  readonly #driver: Driver;
  readonly #readings = new SerialQueue();
  #changedAt = Date.now();
  #state: SessionState = { kind: "attaching" };
  #process: PhpProcess | undefined;
  #service: OtherService | undefined;
  #watched = new Map<string, Attempt>();
  #hasPaused = false;
  #isEndExpected = false;

  constructor(options: SessionOptions) {
    this.#options = options;
    const interrupt = (): Promise<boolean> => interruptProcess(this);
    this.#context = createContext({ ...options, interrupt }, options.codebase);
    const { id, engine, files, bindings, returns, secrets } = this.#context;
    this.id = id;
    this.engine = engine;
    this.files = files;
    this.isOurCommand = options.isOurCommand;
    this.#signals = new SignalObserver(engine, options.isOurCommand);
    this.#observers = [returns, this.#signals, ...options.observersFor(this.#context)];
    this.#driver = new Driver(this.#context, options.run, this.#observers);
    engine.onNotice((notice) => {
      if (notice.kind === "message") {
        if (!learnFromMessage(notice.bytes, secrets)) this.#driver.noteMessage(notice.bytes);
        return;
      }
      const place = files.place(notice.place);
      if (notice.kind === "resolved") return bindings.noteResolved(notice.breakpointId, place);
      const thrown = {
        ...notice.thrown,
        message: files.showPlacesIn(notice.thrown.message),
      };
      for (const observer of this.#observers) observer.onError?.(thrown, place);
    });
    engine.closed.then((error) => this.#lose(error));
  }

  get process(): PhpProcess | undefined {
    return this.#process;
  }

  /** Where this PHP runs. */
  get container(): Container {
    return (this.#service ?? this.#options.codebase).container;
  }

  get harmedAt(): Place | undefined {
    return this.#context.code.harmedAt;
  }

  get hasPaused(): boolean {
    return this.#hasPaused;
  }

  /** When the session entered its present state. */
  get changedAt(): number {
    return this.#changedAt;
  }

  get state(): SessionState {
    return this.#state;
  }

  /** The session is paused, yet PHP may be running code that the agent had it evaluate. */
  get isBusy(): boolean {
    return this.#readings.isBusy;
  }

  get script(): Place {
    return this.files.place({ uri: this.engine.info.fileUri, line: 0 });
  }

  /** `prepare` runs before the script does. */
  attach(order: GoalOrder, prepare: () => Promise<void>): void {
    const { engine } = this;
    for (const feature of FEATURES) engine.setFeature(feature, 1);
    // Replies come in order, so the secrets are known before anything can be shown.
    learnEnvironment(this.#context).catch(() => {});
    this.#drive(async () => {
      const { isOurCommand, service, codebase: { services } } = this.#options;
      this.#service = isOurCommand ? service : await serviceOf(engine, services);
      this.files.enter(this.#service?.paths);
      const ready = this.#examine();
      ready.catch(() => {});
      await prepare();
      for (const observer of this.#observers) await observer.start?.();
      return await this.#pursue(order, { ready });
    });
  }

  /** Gets its observers anew, in the middle of the script, so their `start` is not called. */
  replaceObservers(): void {
    this.#observers.splice(2, Infinity, ...this.#options.observersFor(this.#context));
  }

  /** Does nothing unless paused. */
  resume(order: GoalOrder): void {
    if (this.#state.kind !== "paused") return;
    // A `listen` parks before the first statement without looking for breakpoints there.
    const reviewsFirst = this.#state.stop.reason.kind === "started";
    this.#drive(() => this.#pursue(order, { reviewsFirst }));
  }

  /** Takes effect at the engine's next halt: bringing one about is up to the caller. */
  wantPause(isWanted: boolean): void {
    if (this.#state.kind === "running") this.#driver.isPauseWanted = isWanted;
  }

  /** We are ending the script: losing it is no surprise, and its next halt is its last. */
  expectEnd(): void {
    this.#isEndExpected = true;
    this.wantPause(true);
  }

  /** Runs `work` when no other reading is under way, since reads change the engine's settings. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return this.#readings.take(work);
  }

  /** A running session takes changed breakpoints up at its next halt. */
  async rebind(): Promise<void> {
    if (this.#state.kind === "paused") await this.exclusively(() => this.#driver.rebind());
  }

  /** The one teardown. A running script does not read its socket, and goes on when that closes. */
  async end(ending: SessionEnding): Promise<void> {
    const { kind } = this.#state;
    if (kind === "ended") return;
    this.#enter({ kind: "ended", ending });
    if (ending.kind === "detached") this.#signals.onResume();
    if (kind !== "paused" || ending.kind === "lost" || this.isBusy) return this.engine.close();
    await this.engine.leave(ending.kind === "stopped" ? "stop" : "detach");
  }

  async #examine(): Promise<void> {
    const { engine, files } = this;
    const armSignal = this.isOurCommand && engine.info.controlSocket === undefined;
    const { mappings } = files.enginePaths;
    this.#process = await examineProcess(engine, { mappings, armSignal });
    files.addAliases(this.#process.aliases);
  }

  #drive(pursuit: () => Promise<Stop | undefined>): void {
    this.#enter({ kind: "running" });
    this.exclusively(pursuit).then(async (stop) => {
      const { halt } = this.#driver;
      if (!stop || !halt) return await this.end({ kind: "finished" });
      // Our own command waits here for its signal. Told to stop, it would exit and let its shell go on.
      if (this.#state.kind === "ended" || (this.#isEndExpected && this.isOurCommand)) return;
      const state = {
        kind: "paused",
        stop,
        inspector: new Inspector(halt, this.#context),
      } as const;
      if (this.#isEndExpected) {
        this.#state = state;
        return await this.end({ kind: "stopped" });
      }
      this.#hasPaused = true;
      this.#enter(state);
    }).catch((error) => this.#lose(error));
  }

  async #pursue(
    order: GoalOrder,
    options: Parameters<Driver["pursue"]>[1],
  ): Promise<Stop | undefined> {
    const goal = new Goal(order, this.#context);
    const reason = await this.#driver.pursue(goal, options);
    const { halt } = this.#driver;
    return reason && halt &&
      await this.#snapshot(halt, reason, await halt.returned() ?? goal.returned);
  }

  async #snapshot(halt: Halt, reason: StopReason, returned: Stop["returned"]): Promise<Stop> {
    return {
      ...await snapshotHalt(halt),
      reason,
      returned,
      watches: await this.readWatches(),
      hostFile: this.files.paths.toHost(halt.place.path),
      isSourceEdited: halt.isSourceEdited(),
    };
  }

  /** Reads the stop's variables and watches again, if the agent's code has run since. */
  async refreshStop(): Promise<void> {
    const [state, { halt }] = [this.#state, this.#driver];
    if (state.kind !== "paused" || !halt || !state.inspector.takeHasEvaluated()) return;
    const fresh = await this.#snapshot(halt, state.stop.reason, state.stop.returned);
    if (this.#state === state) this.#state = { ...state, stop: fresh };
  }

  /** The watches' values where the engine waits. */
  async readWatches(): Promise<Stop["watches"]> {
    const { halt } = this.#driver;
    if (!halt) return [];
    const expressions = [...this.#options.watches];
    const attempts = await attemptAt(halt, expressions, this.#context);
    const watches = attempts.map((now, index) => {
      const expression = expressions[index] ?? "";
      return { expression, now, before: this.#watched.get(expression) };
    });
    this.#watched = new Map(watches.map(({ expression, now }) => [expression, now]));
    return watches;
  }

  #lose(error: unknown): void {
    const during = this.engine.isRunning || !this.#driver.halt
      ? "run"
      : this.isBusy
      ? "reading"
      : "pause";
    const lastPlace = this.#driver.halt?.place;
    const { cause, isByPeer } = error instanceof Disconnected
      ? { cause: error.message, isByPeer: error.isByPeer }
      : { cause: `xdbg failed: ${messageOf(error)}`, isByPeer: false };
    this.end(
      this.#isEndExpected
        ? { kind: "stopped" }
        : { kind: "lost", cause, isByPeer, lastPlace, during },
    );
  }

  /** The end of a session that never paused is no event: the client does not know the session. */
  #enter(state: SessionState): void {
    this.#state = state;
    this.#changedAt = Date.now();
    const isKnownEnd = state.kind === "ended" && this.#hasPaused;
    const kind = state.kind === "paused" ? "stop" : isKnownEnd ? "sessionEnded" : "progress";
    this.#options.events.publish({ kind, run: this.#options.runNumber, session: this.id });
  }
}
