import type { Bytes } from "../../bytes.ts";
import type { Motion } from "../../dbgp/engine.ts";
import { isOutsideCode } from "../../dbgp/packets.ts";
import { isSamePlace, type Place } from "../../project/place.ts";
import type { HitView, StopReason } from "../api.ts";
import type { RunBreakpoints } from "../breakpoints/store.ts";
import { areSame, type BindingRequest } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import { DelayedEntry } from "./delayed-entry.ts";
import type { Goal } from "./goal.ts";
import { Halt } from "./halt.ts";
import { type BreakpointHit, Matcher } from "./matcher.ts";
import type { SessionObserver } from "./observer.ts";
import { TemplateLoads } from "./template-loads.ts";
import { TemplateSteps } from "./template-steps.ts";

/** What all sessions of one run share. */
export interface RunContext {
  readonly breakpoints: RunBreakpoints;
  /** Set once any session has stepped, since a fork inherits its parent's unfinished step. */
  hasStepped: boolean;
}

const FINEST_FIRST: readonly Motion[] = ["step_into", "step_over", "step_out"];
const XDEBUG_BREAK = { type: "call", name: "xdebug_break" } as const;

/** The one loop: resume, classify the halt, then note it and resume, or hand it over. */
export class Driver {
  /** Makes the next statement a stop, whatever brings the engine to a halt. */
  isPauseWanted = false;
  /** Where the engine waits, or last did. */
  halt: Halt | undefined;
  readonly #context: SessionContext;
  readonly #run: RunContext;
  readonly #observers: readonly SessionObserver[];
  readonly #matcher: Matcher;
  readonly #templateLoads: TemplateLoads;
  readonly #templateSteps: TemplateSteps;
  readonly #delayedEntry = new DelayedEntry();
  #goal: Goal | undefined;
  /** What each party last asked for, unless a line was among it: the engine may yet move that. */
  #settledLists: readonly (readonly BindingRequest[])[] | undefined;
  #needsReturnValues = false;
  /** The engine halts once as xdebug_break() is called, and again at the statement after it. */
  #sawXdebugBreak = false;
  /** Neither a breakpoint nor a step of ours explains the present halt. */
  #wasForced = false;
  /** Otherwise any halt without a breakpoint is an xdebug_break(), or a pause by signal. */
  #announcesBreak = false;

  constructor(context: SessionContext, run: RunContext, observers: readonly SessionObserver[]) {
    this.#context = context;
    this.#run = run;
    this.#observers = observers;
    this.#matcher = new Matcher(context, run.breakpoints);
    this.#templateLoads = new TemplateLoads(context);
    this.#templateSteps = new TemplateSteps(context);
  }

  /**
   * Runs until there is a reason to stop, or (`undefined`) the script has ended. `ready` is awaited
   * before the first halt is looked at. With `reviewsFirst`, the present halt counts as new.
   */
  async pursue(
    goal: Goal,
    { ready, reviewsFirst }: { ready?: Promise<unknown>; reviewsFirst?: boolean },
  ): Promise<StopReason | undefined> {
    this.#goal = goal;
    for (const observer of this.#observers) observer.onResume?.();
    if (this.halt && reviewsFirst) {
      const reason = await this.#review(this.halt, true);
      if (reason) return await this.#stopAt(this.halt, reason);
    }
    if (this.halt) await this.#beginStep(goal, this.halt);
    for (;;) {
      const echo = this.#echoes();
      // The recorder notes the agent's edits when it is asked for a motion, so an echo asks too.
      const wanted = await this.#nextMotion(goal);
      const motion = echo ? "step_into" : wanted;
      this.#run.hasStepped ||= motion !== "run";
      const halt = await this.#advance(motion, ready);
      if (!halt) {
        for (const observer of this.#observers) observer.onScriptEnd?.();
        await this.#matcher.settle();
        return undefined;
      }
      this.halt = halt;
      this.#wasForced = false;
      halt.isWithinTemplateLine = await this.#templateSteps.isWithinLine(halt, motion);
      await this.#delayedEntry.onHalt(halt);
      await this.#templateLoads.onHalt(halt);
      if (echo && halt.kind === "statement" && !halt.hit && isSamePlace(echo, halt.place)) {
        continue;
      }
      if (
        goal.order.motion === "enter" && goal.order.as === "started" && halt.kind === "statement"
      ) {
        return { kind: "started" };
      }
      // The stack and the variables cost one round trip together. The halt is reviewed while PHP reads.
      if (goal.expects(halt)) {
        const frames = halt.frames();
        halt.variables().catch(() => {});
        await frames;
        halt.isSourceEdited();
      }
      const reason = await this.#review(halt, this.#announcesBreak) ?? await goal.review(halt);
      if (reason === "nextStep") await this.#beginStep(goal, halt);
      else if (reason) return await this.#stopAt(halt, reason);
    }
  }

  /** Applies changed breakpoints to an engine that waits for us. */
  async rebind(): Promise<void> {
    const requests = await this.#changedRequests();
    if (requests) await this.#context.bindings.reconcile(requests);
    await this.#matcher.settle();
  }

  /** Resumes, and passes the quiet hits. A step stays armed through them, so `run` completes it. */
  async #advance(first: Motion, ready?: Promise<unknown>): Promise<Halt | undefined> {
    const { engine, bindings } = this.#context;
    for (let motion = first;; motion = "run") {
      const requests = await this.#changedRequests();
      engine.askForReturnValues(this.#needsReturnValues);
      // The breakpoints and the resume leave in one write, which saves a round trip at each halt.
      const [, engineBreak] = await Promise.all([
        requests && bindings.reconcile(requests),
        engine.resume(motion),
        ready,
      ]);
      if (!engineBreak) return undefined;
      const hit = await bindings.functionHit(engineBreak);
      if (!hit && isOutsideCode(engineBreak)) continue;
      for (const observer of this.#observers) {
        if (hit && observer.onFunctionHit) await observer.onFunctionHit(hit, engineBreak);
      }
      if (!hit?.isQuiet || this.isPauseWanted) {
        return await Halt.of(engineBreak, hit, this.#context);
      }
    }
  }

  /** The engine has sent a message, and runs on. */
  noteMessage(bytes: Bytes): void {
    for (const logged of this.#matcher.hitsIn(bytes)) {
      for (const observer of this.#observers) observer.onLoggedHit?.(logged);
    }
  }

  async #beginStep(goal: Goal, halt: Halt): Promise<void> {
    if (!goal.isStepping) return;
    await goal.beginStepAt(halt);
    for (const observer of this.#observers) await observer.onStep?.(halt, goal.untilProblem);
  }

  async #stopAt(halt: Halt, reason: StopReason): Promise<StopReason> {
    this.isPauseWanted = this.#sawXdebugBreak = false;
    for (const observer of this.#observers) await observer.onStop?.(halt);
    return reason;
  }

  /** Before 3.2, the engine halts once more on a statement at which a call or a signal made it halt. */
  #echoes(): Place | undefined {
    const { halt } = this;
    const wasForced = this.#wasForced || (halt?.kind === "statement" && halt.hit !== undefined);
    return wasForced && !this.#context.engine.can.haltsOnce ? halt?.place : undefined;
  }

  /** `undefined` if the engine has them all already, as at most of a run's thousands of halts. */
  async #changedRequests(): Promise<readonly BindingRequest[] | undefined> {
    const lists = [
      this.#matcher.requests(),
      this.#goal?.requests() ?? [],
      ...this.#observers.map((observer) => observer.bindings?.() ?? []),
      this.#run.hasStepped ? [XDEBUG_BREAK] : [],
    ];
    const settled = this.#settledLists;
    if (lists.length === settled?.length && lists.every((list, at) => areSame(list, settled[at]))) {
      return undefined;
    }
    const requests: BindingRequest[] = lists.flat();
    this.#settledLists = requests.some(({ type }) => type === "line") ? undefined : lists;
    this.#needsReturnValues = requests.some(needsReturnValue);
    // Two things halt the engine just as xdebug_break() does: a step that was interrupted, and on
    // Xdebug 3.0 a watched call that only makes a generator. Then the engine must tell of that call.
    this.#announcesBreak = this.#run.hasStepped || (!this.#context.engine.can.namesBreakpoints &&
      requests.some((request) => request.type === "call" && !request.isQuiet));
    if (this.#announcesBreak && !this.#run.hasStepped) requests.push(XDEBUG_BREAK);
    const forTemplates = await this.#templateLoads.requestsFor(requests, this.halt);
    const { bindings, cachedFiles } = this.#context;
    if (cachedFiles.mayBeUnseen) {
      await cachedFiles.examine(bindings.filesOf(requests), { mayEvaluate: !this.halt?.isDying });
    }
    return this.#matcher.withEngineLogpoints(requests.concat(forTemplates));
  }

  async #nextMotion(goal: Goal): Promise<Motion> {
    const { halt } = this;
    const wanted = [
      this.isPauseWanted && "step_into",
      this.#delayedEntry.motion,
      halt && await this.#matcher.motion(halt),
      await goal.motion(halt),
    ];
    if (halt) {
      for (const observer of this.#observers) {
        wanted.push(await observer.motion?.(halt));
      }
    }
    return FINEST_FIRST.find((motion) => wanted.includes(motion)) ?? "run";
  }

  /** Shows a halt to the observers and breakpoints. `isAccountedFor`: an xdebug_break() would have been announced. */
  async #review(halt: Halt, isAccountedFor: boolean): Promise<StopReason | undefined> {
    if (halt.hit?.name === XDEBUG_BREAK.name) {
      this.#sawXdebugBreak = true;
      return undefined;
    }
    const isUnasked = !isAccountedFor && !halt.hit &&
      !this.#context.bindings.hasLineAt(halt.place);
    this.#wasForced = halt.kind === "statement" && (this.#sawXdebugBreak || isUnasked);
    for (const observer of this.#observers) await observer.onHalt?.(halt);
    const pausing: HitView[] = [];
    const { hits, withdrawn } = await this.#matcher.hitsAt(halt);
    for (const hit of withdrawn) {
      for (const observer of this.#observers) observer.onHitWithdrawn?.(hit);
    }
    for (const hit of hits) {
      const { breakpoint } = hit;
      if (breakpoint.log) {
        for (const observer of this.#observers) await observer.onLogpoint?.(hit, halt);
      } else pausing.push(viewOfHit(hit));
      if (breakpoint.temporary && hit.error === undefined) this.#run.breakpoints.spend(breakpoint);
    }
    if (pausing.length > 0) return { kind: "breakpoint", hits: pausing };
    if (halt.kind !== "statement") return undefined;
    if (this.isPauseWanted) return halt.isWithinTemplateLine ? undefined : { kind: "pause" };
    if (!this.#wasForced) return undefined;
    this.#sawXdebugBreak = false;
    const isObservers = this.#observers.some((observer) => observer.takeInterrupt?.());
    return isObservers ? undefined : { kind: "xdebug_break" };
  }
}

/** The built-ins that are watched quietly return nothing that reacts to being read. */
function needsReturnValue(request: BindingRequest): boolean {
  return request.type === "return" && request.needsValue === true;
}

function viewOfHit({ breakpoint: { id, site }, hit, error }: BreakpointHit): HitView {
  const { askedLine, partOf } = site.kind === "line" ? site : {};
  return { id, hit, error, askedLine, partOf };
}
