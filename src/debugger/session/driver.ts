import type { Motion } from "../../dbgp/engine.ts";
import { tryParsePath } from "../../php/path.ts";
import { type Attempt, UNSET } from "../../php/value.ts";
import { isSamePlace, type Place } from "../../project/place.ts";
import type { Breakpoint, HitStats } from "../breakpoints/breakpoint.ts";
import type { LogBook } from "../collectors/log.ts";
import type { BindingRequest } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import type { Goal } from "./goal.ts";
import { Halt } from "./halt.ts";
import { type BreakpointHit, Matcher } from "./matcher.ts";
import type { StopReason } from "./stop.ts";

/** Takes notes at halts that the agent never sees. */
export interface Observer {
  requests(): BindingRequest[];
  observe(halt: Halt): Promise<void>;
  /** The motion that it needs next, if any. */
  motion(halt: Halt): Promise<Motion | undefined>;
}

/** What a session's run gives its driver. */
export interface Script {
  readonly log: LogBook;
  /** Without it, expressions are variable paths and no PHP of the agent's runs. */
  readonly mayEvaluate: boolean;
  /** Set once any session has stepped. A fork inherits its parent's unfinished step. */
  hasStepped: boolean;
  breakpoints(): Breakpoint[];
  stats(breakpoint: Breakpoint): HitStats;
  spend(breakpoint: Breakpoint): void;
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
  readonly #script: Script;
  readonly #observers: readonly Observer[];
  readonly #matcher: Matcher;
  #goal: Goal | undefined;
  #sawXdebugBreak = false;
  #wasForced = false;

  constructor(context: SessionContext, script: Script, observers: readonly Observer[]) {
    this.#context = context;
    this.#script = script;
    this.#observers = observers;
    this.#matcher = new Matcher(context, (breakpoint) => script.stats(breakpoint));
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
    if (this.halt && reviewsFirst) {
      const reason = await this.#review(this.halt, true);
      if (reason) return reason;
    }
    if (this.halt) await goal.beginAt(this.halt);
    for (;;) {
      const echo = this.#echoes();
      const motion = echo ? "step_into" : await this.#nextMotion(goal);
      this.#script.hasStepped ||= motion !== "run";
      const requests = this.#requests();
      this.#context.engine.setFeature(
        "breakpoint_include_return_value",
        Number(goal.order.motion === "step_out" || requests.some(({ type }) => type === "return")),
      );
      const isAccountedFor = this.#script.hasStepped;
      const [, engineBreak] = await Promise.all([
        this.#context.bindings.reconcile(requests),
        this.#context.engine.resume(motion),
        ready,
      ]);
      if (!engineBreak) {
        await this.#matcher.settle(this.#script.breakpoints());
        return undefined;
      }
      const halt = this.halt = await Halt.of(engineBreak, this.#context);
      this.#wasForced = false;
      if (echo && halt.kind === "statement" && !halt.hit && isSamePlace(echo, halt.place)) {
        continue;
      }
      if (
        goal.order.motion === "enter" && goal.order.as === "started" && halt.kind === "statement"
      ) {
        return { kind: "started" };
      }
      if (goal.expects(halt)) await Promise.all([halt.frames(), halt.variables()]);
      const reason = await this.#review(halt, isAccountedFor) ??
        await goal.review(halt, async (code) => (await this.attempt([code], halt))[0]);
      if (!reason) continue;
      this.isPauseWanted = this.#sawXdebugBreak = false;
      return reason;
    }
  }

  /** Applies changed breakpoints to an engine that waits for us. */
  async rebind(): Promise<void> {
    await this.#context.bindings.reconcile(this.#requests());
    await this.#matcher.settle(this.#script.breakpoints());
  }

  /** Small readings, for logpoints and watches. */
  async attempt(expressions: readonly string[], halt: Halt): Promise<Attempt[]> {
    if (halt.isDying) return expressions.map(() => ({ error: "PHP is ending on a fatal error" }));
    const evaluator = await halt.evaluator();
    if (this.#script.mayEvaluate) {
      return await evaluator.attemptAll(
        expressions.map((code) => this.#context.files.userCode(code, halt.place.path)),
      );
    }
    const attempts: Attempt[] = [];
    for (const path of expressions.map(tryParsePath)) {
      const value = path && await evaluator.read(path, { depth: 2, page: 1 });
      attempts.push(path ? { value: value ?? UNSET } : { error: "not a variable path" });
    }
    return attempts;
  }

  /** Before 3.2, the engine halts once more on a statement at which a call or a signal made it halt. */
  #echoes(): Place | undefined {
    const { halt } = this;
    const wasForced = this.#wasForced || (halt?.kind === "statement" && halt.hit !== undefined);
    return wasForced && !this.#context.engine.can.haltsOnce ? halt?.place : undefined;
  }

  #requests(): BindingRequest[] {
    return [
      ...this.#script.breakpoints().flatMap((breakpoint) => this.#matcher.requests(breakpoint)),
      ...this.#goal?.requests() ?? [],
      ...this.#observers.flatMap((observer) => observer.requests()),
      // A step that was interrupted stays armed and halts the engine later, just as xdebug_break()
      // does. So once we step, we have the engine tell us of that call.
      ...this.#script.hasStepped ? [XDEBUG_BREAK] : [],
    ];
  }

  async #nextMotion(goal: Goal): Promise<Motion> {
    const { halt } = this;
    const wanted = [
      this.isPauseWanted && "step_into",
      halt && await this.#matcher.pass.motion(halt),
      await goal.motion(halt),
    ];
    if (halt) {
      for (const observer of this.#observers) {
        wanted.push(await observer.motion(halt));
      }
    }
    return FINEST_FIRST.find((motion) => wanted.includes(motion)) ?? "run";
  }

  /** `isAccountedFor`: we would have been told of an xdebug_break(). */
  async #review(halt: Halt, isAccountedFor: boolean): Promise<StopReason | undefined> {
    if (halt.hit?.name === XDEBUG_BREAK.name) {
      this.#sawXdebugBreak = true;
      return undefined;
    }
    const isUnasked = !isAccountedFor && !halt.hit &&
      !this.#context.bindings.hasLineAt(halt.place);
    this.#wasForced = halt.kind === "statement" && (this.#sawXdebugBreak || isUnasked);
    for (const observer of this.#observers) await observer.observe(halt);
    const pausing: BreakpointHit[] = [];
    for (const hit of await this.#matcher.hitsAt(halt, this.#script.breakpoints())) {
      const { breakpoint } = hit;
      if (breakpoint.log) await this.#log(hit, halt);
      else pausing.push(hit);
      if (breakpoint.temporary && hit.error === undefined) this.#script.spend(breakpoint);
    }
    if (pausing.length > 0) return { kind: "breakpoint", hits: pausing };
    if (halt.kind !== "statement") return undefined;
    if (this.isPauseWanted) return { kind: "pause" };
    return this.#wasForced ? { kind: "xdebug_break" } : undefined;
  }

  async #log({ breakpoint, hit, error }: BreakpointHit, halt: Halt): Promise<void> {
    const expressions = error === undefined ? breakpoint.log?.expressions ?? [] : [];
    const { lostFrame } = halt;
    const cells = lostFrame
      ? expressions.map(() => ({ error: lostFrame }))
      : await this.attempt(expressions, halt);
    this.#script.log.add({ breakpoint, hit, place: halt.place, cells, conditionError: error });
  }
}
