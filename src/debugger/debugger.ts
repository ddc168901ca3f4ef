import { loadLexer } from "../php/source/tokens.ts";
import type { WaitOptions } from "../deadline.ts";
import { LAYOUTS } from "../frameworks/all.ts";
import type { AppSecrets } from "../host/app-secrets.ts";
import type { Log } from "../host/log.ts";
import { Codebase } from "../project/codebase.ts";
import type { Project } from "../project/detect/project.ts";
import { DETECTION_WAIT, type Workspace } from "../project/workspace.ts";
import type {
  DebugEvent,
  DebuggerStatus,
  IdleLimits,
  Launch,
  Notice,
  RunView,
  StreamName,
} from "./api.ts";
import { BreakpointStore } from "./breakpoints/store.ts";
import { EventQueue } from "./events.ts";
import { EventReader } from "./launch/event-reader.ts";
import { IDLE_LIMITS, IdleTimer } from "./launch/idle-timer.ts";
import { Launcher, type LaunchWait } from "./launch/launcher.ts";
import { RunRegistry } from "./launch/run-registry.ts";
import type { Run } from "./launch/run.ts";
import { BreakpointEditor } from "./operations/breakpoint-editor.ts";
import { Control } from "./operations/control.ts";
import { Inspection } from "./operations/inspection.ts";
import { Tracing } from "./operations/tracing.ts";
import { viewOfSession } from "./session/view.ts";

export { compareRecordings, historyOf, variablesIn } from "./collectors/steps/history.ts";

/** A launch whose time went on starting up still gets this long for its first event. */
const LEAST_WAIT_MS = 500;
const WORKER_CONNECT_MS = 2000;
const WORKER_START_MS = 5000;

export interface DebuggerOptions {
  readonly workspace: Workspace;
  readonly log: Log;
  /** Gets each DBGp command and packet. */
  readonly trace?: (line: string) => void;
  readonly idleLimits?: IdleLimits;
  /** Learns what the sessions find out about the application's secrets. */
  readonly secrets?: AppSecrets;
}

/** The operations, which take and give the plain data of `api.ts`. Creating one runs nothing. */
export class Debugger {
  readonly control: Control;
  readonly breakpoints: BreakpointEditor;
  readonly inspection: Inspection;
  readonly tracing: Tracing;
  readonly #workspace: Workspace;
  readonly #secrets: AppSecrets | undefined;
  readonly #events = new EventQueue();
  readonly #registry = new RunRegistry(this.#events);
  readonly #reader = new EventReader(this.#events, this.#registry);
  readonly #store = new BreakpointStore();
  readonly #launcher: Launcher;
  readonly #idle: IdleTimer;
  readonly #codebases = new WeakMap<Project, Codebase>();

  constructor({ workspace, log, trace, secrets, idleLimits = IDLE_LIMITS }: DebuggerOptions) {
    const parts = {
      workspace,
      events: this.#events,
      registry: this.#registry,
      reader: this.#reader,
      store: this.#store,
      watches: new Set<string>(),
      codebase: (wait: WaitOptions): Promise<Codebase> => this.#codebase(wait),
    };
    this.#workspace = workspace;
    this.#secrets = secrets;
    this.#launcher = new Launcher({ ...parts, log, trace });
    this.#idle = new IdleTimer(parts.registry, idleLimits, parts.events);
    this.tracing = new Tracing(parts.registry, parts.reader);
    this.control = new Control({ ...parts, launcher: this.#launcher });
    this.breakpoints = new BreakpointEditor(parts);
    this.inspection = new Inspection(parts.registry, parts.codebase);
  }

  /** Starts a run, and gives its first event. A background listen gives `pending` at once. */
  async launch(launch: Launch, wait: LaunchWait): Promise<DebugEvent> {
    const deadline = Date.now() + wait.timeoutMs;
    const [codebase, settings] = await Promise.all([
      this.#codebase(wait),
      this.#workspace.settings(),
    ]);
    const named = launch.trigger.kind === "command" ? launch.trigger.service : undefined;
    const service = named === undefined
      ? undefined
      : await codebase.services.named(named, wait.signal);
    // The copy owns the launch's breakpoints, so a caller may launch one object twice.
    const run = await this.#launcher.start({ ...launch }, { codebase, settings, service }, wait);
    this.#idle.start();
    if (run.trigger.repeats) return this.#reader.pending(run);
    const timeoutMs = Math.max(deadline - Date.now(), Math.min(wait.timeoutMs, LEAST_WAIT_MS));
    if (run.trigger.persists) return await this.#onceRunning(run, { ...wait, timeoutMs });
    const next = this.#reader.next(run, { timeoutMs, signal: wait.signal });
    const event = await this.tracing.readingAhead(run, next);
    // After a cancelled call a listen stays armed, and `wait` picks it up.
    if (run.trigger.isPassive && run.connections === 0 && run.isOpen && !wait.signal?.aborted) {
      this.#events.skipOutcome(run.number);
      run.dismiss("expired");
    }
    return event;
  }

  /** Frees the port if it is only being kept for a later run, as it is under WSL2. */
  releaseKeptPort(): Promise<void> {
    return this.#launcher.releaseKeptPort();
  }

  /** Never waits. With `session`, that one becomes the current one first. */
  status(session?: number): DebuggerStatus {
    if (session !== undefined) this.#registry.choose(session);
    const { state, live, unattended, active, session: current } = this.#registry;
    return {
      state,
      sessions: live.map((each) => viewOfSession(each, current)),
      unattended: unattended.filter((run) => run !== active)
        .map(({ number, launch }) => ({ number, trigger: launch.trigger })),
      breakpoints: this.#store.all().length,
      lastEvent: this.#events.cursor.lastEvent,
    };
  }

  /** The runs that are kept, oldest first. */
  runs(): RunView[] {
    return this.#registry.runs.map((run) => this.#reader.view(run));
  }

  /** The run that the last result was about. */
  currentRun(): RunView | undefined {
    const run = this.#registry.lastSeen;
    return run && this.#reader.view(run);
  }

  /** The whole of a stream of the current run, as it was written, if the run has such a stream. */
  stream(name: StreamName): string | undefined {
    return this.#registry.lastSeen?.trigger.streams[name]?.text();
  }

  takeNotices(): Notice[] {
    return this.#events.takeNotices();
  }

  /** The idle limits do not run while a client's call is under way. */
  duringCall<T>(call: () => Promise<T>): Promise<T> {
    return this.#idle.during(call);
  }

  /** Releases PHP, and ends what we started. */
  async close(): Promise<void> {
    this.#idle.close();
    await this.#launcher.close();
  }

  /** A worker runs once it waits for work. `php -S` makes no connection until a request comes. */
  async #onceRunning(run: Run, wait: WaitOptions): Promise<DebugEvent> {
    const atMost = (timeoutMs: number): WaitOptions => ({
      ...wait,
      timeoutMs: Math.min(timeoutMs, wait.timeoutMs),
    });
    await this.#events.until(
      () => run.connections > 0 || run.hasEnded || undefined,
      atMost(WORKER_CONNECT_MS),
    );
    const isOver = (): boolean => run.worker.isIdle || (run.connections === 0 && !run.hasEnded);
    return await this.#reader.next(run, atMost(WORKER_START_MS), { isOver });
  }

  /** Detects the set-up on first need, and takes up the settings' breakpoints and watches. */
  async #codebase(wait: WaitOptions): Promise<Codebase> {
    const detecting = this.#workspace.project({ ...DETECTION_WAIT, signal: wait.signal });
    // With the lexer at hand, a template's place can be named without a wait.
    const [project] = await Promise.all([detecting, loadLexer()]);
    const codebase = this.#codebases.get(project) ?? new Codebase(project, LAYOUTS, this.#secrets);
    this.#codebases.set(project, codebase);
    await this.breakpoints.seed(codebase);
    return codebase;
  }
}
