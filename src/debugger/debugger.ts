import { EXPIRED, type WaitOptions, within } from "../deadline.ts";
import { Disconnected } from "../dbgp/connection.ts";
import { Failure, messageOf } from "../failure.ts";
import type { Log } from "../host/log.ts";
import type { Project, Workspace } from "../project/workspace.ts";
import { type Breakpoint, Breakpoints } from "./breakpoints/breakpoint.ts";
import { locate } from "./breakpoints/site.ts";
import { type BreakpointSpec, parseBreakpoint } from "./breakpoints/spec.ts";
import { Codebase } from "../project/codebase.ts";
import { IDLE_LIMITS, type IdleLimits, IdleTimer } from "./launch/idle-timer.ts";
import { type LaunchOptions, permit, permitExpression, prepare } from "./launch/prepare.ts";
import { Launcher } from "./launch/launcher.ts";
import { interrupt } from "./launch/interrupt.ts";
import type { Notice } from "./run/notice.ts";
import { type News, Roster } from "./launch/run-registry.ts";
import type { Run } from "./launch/run.ts";
import type { Trigger } from "./launch/trigger.ts";
import type { Order } from "./session/goal.ts";
import type { Inspector } from "./session/inspector.ts";
import type { Session } from "./session/session.ts";

/** How long `pause` waits for a halt that nothing brings about. */
const A_MOMENT_MS = 500;
const PAUSE_WAIT_MS = 3000;
const MAX_NOTICES = 10;

export interface DebuggerOptions {
  readonly workspace: Workspace;
  readonly log: Log;
  /** Gets each DBGp command and packet. */
  readonly trace?: (line: string) => void;
  readonly idleLimits?: IdleLimits;
}

export type PauseResult = News | {
  readonly kind: "impossible";
  readonly run: Run;
  readonly session: Session;
};

/** All that the tools can ask for. Creating one binds nothing and runs nothing. */
export class Debugger {
  readonly breakpoints = new Breakpoints();
  readonly watches = new Set<string>();
  readonly roster = new Roster();
  readonly idle: IdleTimer;
  readonly #workspace: Workspace;
  readonly #launcher: Launcher;
  readonly #codebases = new WeakMap<Project, Codebase>();
  readonly #notices = new Map<string, Notice>();
  #seeding: Promise<void> | undefined;

  constructor({ workspace, log, trace, idleLimits = IDLE_LIMITS }: DebuggerOptions) {
    const notify = (notice: Notice): void => this.#notify(notice);
    const { roster, breakpoints, watches } = this;
    this.#workspace = workspace;
    this.#launcher = new Launcher({ roster, breakpoints, watches, notify, log, trace });
    this.idle = new IdleTimer(roster, idleLimits, notify);
  }

  /** Detects the set-up on first need, and takes up the settings' breakpoints and watches. */
  async codebase(): Promise<Codebase> {
    const project = await this.#workspace.project();
    const codebase = this.#codebases.get(project) ?? new Codebase(project);
    this.#codebases.set(project, codebase);
    await (this.#seeding ??= this.#seed(codebase));
    return codebase;
  }

  takeNotices(): Notice[] {
    const notices = [...this.#notices.values()];
    this.#notices.clear();
    return notices;
  }

  /** With `endsEarlier`, what is left of the last run is ended rather than let go. */
  async launch(
    trigger: Trigger,
    options: LaunchOptions,
    wait: WaitOptions & { endsEarlier?: boolean },
  ): Promise<News> {
    const deadline = Date.now() + wait.timeoutMs;
    const [codebase, settings] = await Promise.all([this.codebase(), this.#workspace.settings()]);
    const preparation = await prepare(trigger, options, { codebase, settings });
    const run = await this.#launcher.start(
      preparation,
      settings,
      wait,
      wait.endsEarlier ?? false,
    );
    this.idle.keep();
    if (run.isBackground) return { kind: "pending", run };
    const timeoutMs = Math.max(deadline - Date.now(), Math.min(wait.timeoutMs, A_MOMENT_MS));
    const news = await this.roster.next(run, { timeoutMs, signal: wait.signal });
    if (trigger.kind === "listen" && run.connections === 0 && run.isOpen) {
      // After a cancelled call it stays armed like a background listen, and `wait` picks it up.
      if (wait.signal?.aborted) return news;
      run.isReported = true;
      run.dismiss("expired");
    }
    return news;
  }

  /** The next stop or outcome; at once if one is there. */
  async wait(wait: WaitOptions): Promise<News> {
    const { session, active, told } = this.roster;
    const run = (session && this.roster.runOf(session)) ?? active ?? told;
    if (!run) {
      throw new Failure(
        "Cannot wait: nothing is running. Start with request, run_command or listen.",
      );
    }
    if (session?.state.kind === "paused" && !this.roster.untold()) {
      return { kind: "stop", run, session, stop: session.state.stop };
    }
    return await this.roster.next(run, wait, { anyRun: true });
  }

  async resume(order: Order, wait: WaitOptions): Promise<News> {
    const { session, active } = this.roster;
    const run = session && this.roster.runOf(session);
    // A stop that the agent has not seen must not be run past.
    if (!run || session.state.kind !== "paused" || !session.isReported) {
      const canWait = this.roster.untold() || (order.motion === "run" && !order.to && active);
      if (canWait) return await this.wait(wait);
      throw this.notPaused(order.motion === "run" ? "run" : "step");
    }
    const isAnotherWaiting = run.paused.some(({ isReported }) => !isReported);
    session.resume(order);
    if (isAnotherWaiting && order.motion !== "run") {
      // The step is what was asked about. But it may never end while the other session is paused.
      const timeoutMs = Math.min(wait.timeoutMs, PAUSE_WAIT_MS);
      await this.roster.until(() => session.state.kind === "running" ? undefined : true, {
        ...wait,
        timeoutMs,
      });
    }
    return await this.roster.next(run, wait, { first: session });
  }

  async pause(wait: WaitOptions): Promise<PauseResult> {
    const { session } = this.roster;
    const run = session && this.roster.runOf(session);
    if (!run) {
      if (this.roster.untold()) return await this.wait(wait);
      throw new Failure(
        this.roster.active
          ? "Cannot pause: no PHP script is connected at the moment. Call wait, or stop."
          : "Cannot pause: nothing is running. Start with request, run_command or listen.",
      );
    }
    if (session.state.kind === "paused") return await this.wait(wait);
    session.wantPause(true);
    const isOnItsWay = await interrupt(session, run);
    const timeoutMs = Math.min(wait.timeoutMs, isOnItsWay ? PAUSE_WAIT_MS : A_MOMENT_MS);
    await this.roster.until(() => session.state.kind === "running" ? undefined : true, {
      ...wait,
      timeoutMs,
    });
    if (session.state.kind !== "running") {
      return await this.wait({ ...wait, timeoutMs: A_MOMENT_MS });
    }
    if (isOnItsWay) return { kind: "pending", run };
    session.wantPause(false);
    return { kind: "impossible", run, session };
  }

  /** Runs `work` on the paused session, or returns `undefined` if there is none. */
  async inspect<T>(
    work: (inspector: Inspector, session: Session) => Promise<T>,
    wait: WaitOptions,
  ): Promise<T | undefined> {
    const { session } = this.roster;
    if (session?.state.kind !== "paused") return undefined;
    const { inspector } = session.state;
    try {
      const result = await within(session.exclusively(() => work(inspector, session)), wait);
      if (result !== EXPIRED) return result;
    } catch (error) {
      if (!(error instanceof Disconnected)) throw error;
      throw new Failure(
        `Cannot go on: connection lost (${error.message}). Call wait for the outcome.`,
      );
    }
    throw new Failure(
      "PHP is still busy with code that it was asked to evaluate. Try again later, or call stop.",
    );
  }

  /** Why `action` cannot be done now. */
  notPaused(action: string): Failure {
    const { session, active, told } = this.roster;
    const [lost] =
      (active ?? told)?.sessions.flatMap(({ state }) =>
        state.kind === "ended" && state.ending.kind === "lost" ? [state.ending] : []
      ) ?? [];
    const at = lost?.lastPlace ? ` at ${lost.lastPlace.shown}:${lost.lastPlace.line}` : "";
    const why = session
      ? "the script is running. Call wait, pause or stop."
      : lost
      ? `connection lost${at}. Call wait for the outcome, or rerun.`
      : active
      ? "no script is paused yet. Call wait."
      : told
      ? "the last run has ended. Call rerun with breakpoints to pause in it."
      : "no session. Start one with request, run_command or listen, with breakpoints.";
    return new Failure(`Cannot ${action}: ${why}`);
  }

  async addBreakpoint(spec: BreakpointSpec, wait: WaitOptions): Promise<Breakpoint> {
    permit(spec, await this.#workspace.settings());
    const site = await locate(spec.target, await this.codebase());
    this.breakpoints.checkRoomFor(1);
    const breakpoint = this.breakpoints.add(spec, site);
    await this.applyBreakpoints(wait);
    return breakpoint;
  }

  /** Brings paused sessions up to date. One that is busy or lost catches up when it resumes. */
  async applyBreakpoints({ signal }: WaitOptions): Promise<void> {
    const sessions = this.roster.runs.flatMap(({ paused }) => paused);
    await within(Promise.allSettled(sessions.map((session) => session.rebind())), {
      timeoutMs: PAUSE_WAIT_MS,
      signal,
    });
  }

  async close(): Promise<void> {
    this.idle.close();
    await this.#launcher.close();
  }

  async #seed(codebase: Codebase): Promise<void> {
    const settings = await this.#workspace.settings();
    const attempt = async (step: () => Promise<void> | void): Promise<void> => {
      try {
        await step();
      } catch (error) {
        this.#notify({ kind: "badSetting", problem: messageOf(error) });
      }
    };
    for (const text of settings.breakpoints) {
      await attempt(async () => {
        const spec = parseBreakpoint(text);
        permit(spec, settings);
        this.breakpoints.add(spec, await locate(spec.target, codebase));
      });
    }
    for (const expression of settings.watches) {
      await attempt(() => {
        permitExpression(expression, settings);
        this.watches.add(expression);
      });
    }
  }

  #notify(notice: Notice): void {
    if (this.#notices.size < MAX_NOTICES) this.#notices.set(JSON.stringify(notice), notice);
  }
}
