import { Disconnected } from "../../dbgp/connection.ts";
import type { Engine } from "../../dbgp/engine.ts";
import { messageOf } from "../../failure.ts";
import type { Thrown } from "../../php/thrown.ts";
import type { Attempt } from "../../php/value.ts";
import type { Codebase } from "../../project/codebase.ts";
import { type Place, showPlacesIn } from "../../project/place.ts";
import { SerialQueue } from "../../serial-queue.ts";
import { Bindings } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import { Driver, type Observer, type Script } from "./driver.ts";
import { Goal, type Order } from "./goal.ts";
import type { Halt } from "./halt.ts";
import { Inspector } from "./inspector.ts";
import { examineProcess, type PhpProcess } from "./process.ts";
import { SessionFiles } from "./session-files.ts";
import { snapshotFrame, type Stop, type StopReason, type TrailStep } from "./stop.ts";

export type SessionEnding =
  | { readonly kind: "finished" | "detached" | "stopped" }
  | {
    readonly kind: "lost";
    readonly cause: string;
    readonly lastPlace: Place | undefined;
    readonly during: "pause" | "reading" | "run";
  };

export type SessionState =
  | { readonly kind: "attaching" | "running" }
  | { readonly kind: "paused"; readonly stop: Stop; readonly inspector: Inspector }
  | { readonly kind: "ended"; readonly ending: SessionEnding };

/** What a session needs of its run. */
export interface SessionOwner extends Script {
  readonly codebase: Codebase;
  readonly recording: object | undefined;
  watches(): readonly string[];
  observersFor(context: SessionContext): Observer[];
  noteError(thrown: Thrown, place: Place): void;
  sessionChanged(session: Session): void;
}

/** One DBGp connection: one PHP process serving one request or command. */
export class Session {
  readonly id: number;
  readonly engine: Engine;
  readonly files: SessionFiles;
  /** It carries the token of the run's own command, so the run may signal it. */
  readonly isOurCommand: boolean;
  process: PhpProcess | undefined;
  /** The agent has been told of the present stop or ending. */
  isReported = false;
  hasPaused = false;
  changedAt = Date.now();
  readonly #owner: SessionOwner;
  readonly #context: SessionContext;
  readonly #driver: Driver;
  readonly #startedAt = Date.now();
  #state: SessionState = { kind: "attaching" };
  #goal: Goal | undefined;
  #watched = new Map<string, Attempt>();
  #isEndExpected = false;
  readonly #turns = new SerialQueue();

  constructor(options: { id: number; engine: Engine; owner: SessionOwner; isOurCommand: boolean }) {
    const { engine, owner } = options;
    this.id = options.id;
    this.engine = engine;
    this.isOurCommand = options.isOurCommand;
    this.#owner = owner;
    this.files = new SessionFiles(owner.codebase, engine);
    this.#context = {
      engine,
      files: this.files,
      bindings: new Bindings(engine),
      isRecording: owner.recording !== undefined,
    };
    this.#driver = new Driver(this.#context, owner, owner.observersFor(this.#context));
    engine.onNotice((notice) => {
      const place = this.files.place(notice.place);
      if (notice.kind === "resolved") {
        return this.#context.bindings.noteResolved(notice.breakpointId, place);
      }
      owner.noteError({
        ...notice.thrown,
        message: showPlacesIn(notice.thrown.message, this.files.paths),
      }, place);
    });
    engine.closed.then((cause) => this.#lose(cause));
  }

  get state(): SessionState {
    return this.#state;
  }

  /** Paused, yet PHP may be running code that the agent had it evaluate. */
  get isBusy(): boolean {
    return this.#turns.isBusy;
  }

  get script(): Place {
    return this.files.place({ uri: this.engine.info.fileUri, line: 0 });
  }

  /** The statements of the last series of steps. */
  get trail(): readonly TrailStep[] {
    return this.#goal?.trail.steps ?? [];
  }

  /** `prepare` runs before the script does. */
  attach(order: Order, prepare?: () => Promise<void>): void {
    const { engine } = this;
    for (
      const feature of [
        "extended_properties",
        "notify_ok",
        "resolved_breakpoints",
        "breakpoint_details",
      ]
    ) {
      engine.setFeature(feature, 1);
    }
    const armSignal = this.isOurCommand && engine.info.controlSocket === undefined;
    const ready = examineProcess(engine, { mappings: this.files.paths.mappings, armSignal }).then(
      (process) => {
        this.process = process;
        this.files.addAliases(process.aliases);
      },
    );
    ready.catch(() => {});
    this.#drive(async () => {
      await prepare?.();
      return await this.#pursue(order, { ready });
    });
  }

  /** Does nothing unless paused. */
  resume(order: Order): void {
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
    return this.#turns.take(work);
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
    if (kind !== "paused" || ending.kind === "lost" || this.isBusy) return this.engine.close();
    await this.engine.leave(ending.kind === "stopped" ? "stop" : "detach");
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
      this.hasPaused = true;
      this.#enter(state);
    }).catch((error) =>
      this.#lose(error instanceof Disconnected ? error.message : `xdbg failed: ${messageOf(error)}`)
    );
  }

  async #pursue(order: Order, options: Parameters<Driver["pursue"]>[1]): Promise<Stop | undefined> {
    const goal = this.#goal = new Goal(order, this.#context);
    const reason = await this.#driver.pursue(goal, options);
    const { halt } = this.#driver;
    return reason && halt && await this.#snapshot(halt, reason, goal);
  }

  async #snapshot(halt: Halt, reason: StopReason, goal: Goal): Promise<Stop> {
    const returned = await halt.returned() ?? goal.returned;
    const snapshot = await snapshotFrame(halt);
    return {
      ...snapshot,
      reason,
      returned,
      frames: await halt.frames(),
      thrown: halt.thrown,
      watches: await this.readWatches(),
      isSameFrame: await goal.trail.arrive(halt),
      trail: goal.trail.steps,
      isSourceEdited: this.#owner.codebase.sources.isNewerThan(
        halt.place.path,
        this.files.paths,
        this.#startedAt,
      ),
    };
  }

  /** The watches' values where the engine waits. */
  async readWatches(): Promise<Stop["watches"]> {
    const { halt } = this.#driver;
    if (!halt) return [];
    const expressions = this.#owner.watches();
    const attempts = await this.#driver.attempt(expressions, halt);
    const watches = attempts.map((now, index) => {
      const expression = expressions[index] ?? "";
      return { expression, now, before: this.#watched.get(expression) };
    });
    this.#watched = new Map(watches.map(({ expression, now }) => [expression, now]));
    return watches;
  }

  #lose(cause: string): void {
    const during = this.#state.kind !== "paused" ? "run" : this.isBusy ? "reading" : "pause";
    const lastPlace = this.#driver.halt?.place;
    this.end(
      this.#isEndExpected ? { kind: "stopped" } : { kind: "lost", cause, lastPlace, during },
    );
  }

  #enter(state: SessionState): void {
    this.#state = state;
    this.isReported = false;
    this.changedAt = Date.now();
    this.#owner.sessionChanged(this);
  }
}
