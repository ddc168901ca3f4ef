import { type WaitOptions, within } from "../../deadline.ts";
import { Failure } from "../../failure.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { Place } from "../../project/place.ts";
import type { DebugEvent, LeaveResult, PauseRefusal, ResumeOrder } from "../api.ts";
import { locate } from "../breakpoints/site.ts";
import { parsePlace } from "../breakpoints/spec.ts";
import type { EventQueue } from "../events.ts";
import type { EventReader } from "../launch/event-reader.ts";
import { detach, terminate, whyNoInterrupt } from "../launch/interrupt.ts";
import { interruptProcess } from "../session/process.ts";
import type { Launcher } from "../launch/launcher.ts";
import type { RunRegistry } from "../launch/run-registry.ts";
import type { Run } from "../launch/run.ts";
import type { Session } from "../session/session.ts";
import { viewOfSession } from "../session/view.ts";
import { notPaused } from "./paused.ts";

/** How long `pause`, `detach` and `stop` wait for something that nothing brings about. */
const SHORT_WAIT_MS = 500;
const PAUSE_WAIT_MS = 3000;

export interface ControlOptions {
  readonly events: EventQueue;
  readonly registry: RunRegistry;
  readonly reader: EventReader;
  readonly launcher: Launcher;
  readonly codebase: (wait: WaitOptions) => Promise<Codebase>;
}

/** Steers the scripts that are already there: waits, resumes, pauses and leaves. */
export class Control {
  readonly #events: EventQueue;
  readonly #registry: RunRegistry;
  readonly #reader: EventReader;
  readonly #launcher: Launcher;
  readonly #codebase: ControlOptions["codebase"];

  constructor({ events, registry, reader, launcher, codebase }: ControlOptions) {
    this.#events = events;
    this.#registry = registry;
    this.#reader = reader;
    this.#launcher = launcher;
    this.#codebase = codebase;
  }

  /** The next stop or outcome; at once if one is there. */
  async wait(wait: WaitOptions): Promise<DebugEvent> {
    const { session, active, lastSeen } = this.#registry;
    const run = this.#registry.runOf(session) ?? active ?? lastSeen;
    if (!run) {
      throw new Failure(
        "Cannot wait: nothing is running. Start with request, run_command or listen.",
      );
    }
    if (session?.state.kind === "paused" && !session.isBusy) {
      // A connection that is lost meanwhile becomes the next event.
      await within(session.exclusively(() => session.refreshStop()).catch(() => {}), wait);
    }
    const repeat = session && !this.#reader.hasUnseen &&
      this.#reader.stopOf(run, session, { isRepeat: true });
    // With a breakpoint set, the job that is waited for may be the next one.
    const isOver = (): boolean =>
      run.worker.isIdle && run.worker.rounds.hasUntoldWork &&
      run.breakpoints.active().every(({ log }) => log);
    return repeat || await this.#reader.next(run, wait, { anyRun: true, isOver });
  }

  async resume(given: ResumeOrder, wait: WaitOptions): Promise<DebugEvent> {
    const order = given.motion === "run" ? await this.#runTo(given.to, wait) : given;
    await this.#launcher.readyForResume(wait);
    const { session, active } = this.#registry;
    const run = this.#registry.runOf(session);
    const unseenStops = run ? this.#reader.unseenStops(run) : [];
    // A stop that the agent has not seen must not be run past.
    if (!run || session?.state.kind !== "paused" || unseenStops.includes(session.id)) {
      const canWait = this.#reader.hasUnseen || (order.motion === "run" && !order.to && active);
      if (canWait) return await this.wait(wait);
      throw notPaused(order.motion === "run" ? "run" : "step", this.#registry);
    }
    session.resume(order);
    // The step is what was asked about. But it may never end while another session is paused.
    if (unseenStops.length > 0 && order.motion !== "run") {
      await this.#whileRunning(session, wait, PAUSE_WAIT_MS);
    }
    // A worker has no end to wait for. Its piece of work ends with a response, or when it is idle again.
    const isOver = (): boolean =>
      order.motion === "run" && run.hasWorker && run.worker.isIdle &&
      this.#registry.runs.every((other) => other.persists || other.isFinished || other.dismissal);
    return await this.#reader.next(run, wait, { first: session, anyRun: run.hasWorker, isOver });
  }

  async pause(wait: WaitOptions): Promise<DebugEvent | PauseRefusal> {
    const { session, active } = this.#registry;
    const run = this.#registry.runOf(session);
    if (!session || !run) {
      if (this.#reader.hasUnseen) return await this.wait(wait);
      throw new Failure(
        active
          ? "Cannot pause: no PHP script is connected at the moment. Call wait, or stop."
          : "Cannot pause: nothing is running. Start with request, run_command or listen.",
      );
    }
    if (session.state.kind === "paused") return await this.wait(wait);
    session.wantPause(true);
    const isOnItsWay = await interruptProcess(session);
    await this.#whileRunning(session, wait, isOnItsWay ? PAUSE_WAIT_MS : SHORT_WAIT_MS);
    if (session.state.kind !== "running") {
      return await this.wait({ ...wait, timeoutMs: SHORT_WAIT_MS });
    }
    if (isOnItsWay) return this.#reader.pending(run);
    session.wantPause(false);
    return whyNoInterrupt(session);
  }

  /** Lets go of the scripts or ends them, and disarms any listen. Gives the outcome if it comes soon. */
  async leave(how: "detach" | "stop", wait: WaitOptions): Promise<LeaveResult> {
    const { active, unattended, open } = this.#registry;
    const main = active ?? (how === "stop" ? unattended.at(-1) : undefined);
    if (!main) {
      await this.#launcher.releaseKeptPort();
      return { kind: "nothing" };
    }
    const { isPassive, ownsProcesses } = main.trigger;
    const isOutOfReach = !isPassive && !ownsProcesses && main.live.length === 0 && !main.hasEnded;
    const sessions = await Promise.all([...new Set([main, ...open])].map(async (run) => {
      this.#events.skipOutcome(run.number, run !== main);
      return how === "stop" ? await terminate(run) : await detach(run) ?? [];
    }));
    const event = await this.#outcomeSoon(main, wait);
    const session = sessions.flat().find(({ state }) => state.kind !== "ended");
    if (session) return { kind: "lingering", session: viewOfSession(session, undefined) };
    if (event.kind === "outcome" || how === "detach") return event;
    // A response that is still open would never be of use.
    await main.trigger.end();
    const last = await this.#outcomeSoon(main, wait);
    return isOutOfReach ? { kind: "abandoned" } : last;
  }

  /** Once the run has ended, its collectors get the whole of the caller's time. */
  async #outcomeSoon(run: Run, wait: WaitOptions): Promise<DebugEvent> {
    await this.#events.until(() => run.hasEnded || undefined, {
      ...wait,
      timeoutMs: SHORT_WAIT_MS,
    });
    return await this.#reader.next(run, run.hasEnded ? wait : { ...wait, timeoutMs: 0 });
  }

  async #runTo(to: string | undefined, wait: WaitOptions): Promise<{ motion: "run"; to?: Place }> {
    const site = to === undefined
      ? undefined
      : await locate(parsePlace(to), await this.#codebase(wait));
    return { motion: "run", to: site?.kind === "line" ? site.place : undefined };
  }

  async #whileRunning(session: Session, wait: WaitOptions, mostMs: number): Promise<void> {
    const timeoutMs = Math.min(wait.timeoutMs, mostMs);
    await this.#events.until(() => session.state.kind !== "running" || undefined, {
      ...wait,
      timeoutMs,
    });
  }
}
