import type { Motion } from "../../dbgp/engine.ts";
import { type Hit, Matcher } from "../breakpoints/matcher.ts";
import type { Wish } from "../breakpoints/bindings.ts";
import type { Breakpoint, Tally } from "../breakpoints/breakpoint.ts";
import type { LogBook } from "../evidence/log-book.ts";
import { isSamePlace, type Place } from "../place.ts";
import type { Attempt } from "../values/evaluator.ts";
import { tryParsePath } from "../values/path.ts";
import { UNSET } from "../../dbgp/value.ts";
import type { Goal } from "./goal.ts";
import type { Link } from "./link.ts";
import { Moment } from "./moment.ts";
import type { Reason } from "./stop.ts";

/** Takes notes at halts that the agent never sees. */
export interface Observer {
  wishes(): Wish[];
  observe(moment: Moment): Promise<void>;
  /** The motion that it needs next, if any. */
  motion(moment: Moment): Promise<Motion | undefined>;
}

/** What a session's run gives its driver. */
export interface Script {
  readonly log: LogBook;
  /** Without it, expressions are variable paths and no PHP of the agent's runs. */
  readonly mayEvaluate: boolean;
  /** Set once any session has stepped. A fork inherits its parent's unfinished step. */
  hasStepped: boolean;
  breakpoints(): Breakpoint[];
  tally(breakpoint: Breakpoint): Tally;
  spend(breakpoint: Breakpoint): void;
}

const FINEST_FIRST: readonly Motion[] = ["step_into", "step_over", "step_out"];
const XDEBUG_BREAK = { type: "call", name: "xdebug_break" } as const;

/** The one loop: resume, classify the halt, then note it and resume, or hand it over. */
export class Driver {
  /** Makes the next statement a stop, whatever brings the engine to a halt. */
  isPauseWanted = false;
  /** Where the engine waits, or last did. */
  moment: Moment | undefined;
  readonly #link: Link;
  readonly #script: Script;
  readonly #observers: readonly Observer[];
  readonly #matcher: Matcher;
  #goal: Goal | undefined;
  #sawXdebugBreak = false;
  #wasForced = false;

  constructor(link: Link, script: Script, observers: readonly Observer[]) {
    this.#link = link;
    this.#script = script;
    this.#observers = observers;
    this.#matcher = new Matcher(link, (breakpoint) => script.tally(breakpoint));
  }

  /**
   * Runs until there is a reason to stop, or (`undefined`) the script has ended. `ready` is awaited
   * before the first halt is looked at. With `reviewsFirst`, the present halt counts as new.
   */
  async pursue(
    goal: Goal,
    { ready, reviewsFirst }: { ready?: Promise<unknown>; reviewsFirst?: boolean },
  ): Promise<Reason | undefined> {
    this.#goal = goal;
    if (this.moment && reviewsFirst) {
      const reason = await this.#review(this.moment, true);
      if (reason) return reason;
    }
    if (this.moment) await goal.beginAt(this.moment);
    for (;;) {
      const echo = this.#echoes();
      const motion = echo ? "step_into" : await this.#nextMotion(goal);
      this.#script.hasStepped ||= motion !== "run";
      const wishes = this.#wishes();
      this.#link.engine.setFeature(
        "breakpoint_include_return_value",
        Number(goal.order.motion === "step_out" || wishes.some(({ type }) => type === "return")),
      );
      const isAccountedFor = this.#script.hasStepped;
      const [, halt] = await Promise.all([
        this.#link.bindings.reconcile(wishes),
        this.#link.engine.resume(motion),
        ready,
      ]);
      if (!halt) {
        await this.#matcher.settle(this.#script.breakpoints());
        return undefined;
      }
      const moment = this.moment = await Moment.of(halt, this.#link);
      this.#wasForced = false;
      if (echo && moment.kind === "statement" && !moment.hit && isSamePlace(echo, moment.place)) {
        continue;
      }
      if (
        goal.order.motion === "enter" && goal.order.as === "started" && moment.kind === "statement"
      ) {
        return { kind: "started" };
      }
      if (goal.expects(moment)) await Promise.all([moment.frames(), moment.variables()]);
      const reason = await this.#review(moment, isAccountedFor) ??
        await goal.review(moment, async (code) => (await this.attempt([code], moment))[0]);
      if (!reason) continue;
      this.isPauseWanted = this.#sawXdebugBreak = false;
      return reason;
    }
  }

  /** Applies changed breakpoints to an engine that waits for us. */
  async rebind(): Promise<void> {
    await this.#link.bindings.reconcile(this.#wishes());
    await this.#matcher.settle(this.#script.breakpoints());
  }

  /** Small readings, for logpoints and watches. */
  async attempt(expressions: readonly string[], moment: Moment): Promise<Attempt[]> {
    if (moment.isDying) return expressions.map(() => ({ error: "PHP is ending on a fatal error" }));
    const evaluator = await moment.evaluator();
    if (this.#script.mayEvaluate) {
      return await evaluator.attemptAll(
        expressions.map((code) => this.#link.files.userCode(code, moment.place.path)),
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
    const { moment } = this;
    const wasForced = this.#wasForced || (moment?.kind === "statement" && moment.hit !== undefined);
    return wasForced && !this.#link.engine.isAtLeast(3, 2) ? moment?.place : undefined;
  }

  #wishes(): Wish[] {
    return [
      ...this.#script.breakpoints().flatMap((breakpoint) => this.#matcher.wishes(breakpoint)),
      ...this.#goal?.wishes() ?? [],
      ...this.#observers.flatMap((observer) => observer.wishes()),
      // A step that was interrupted stays armed and halts the engine later, just as xdebug_break()
      // does. So once we step, we have the engine tell us of that call.
      ...this.#script.hasStepped ? [XDEBUG_BREAK] : [],
    ];
  }

  async #nextMotion(goal: Goal): Promise<Motion> {
    const { moment } = this;
    const wanted = [
      this.isPauseWanted && "step_into",
      moment && await this.#matcher.pass.motion(moment),
      await goal.motion(moment),
    ];
    if (moment) {
      for (const observer of this.#observers) {
        wanted.push(await observer.motion(moment));
      }
    }
    return FINEST_FIRST.find((motion) => wanted.includes(motion)) ?? "run";
  }

  /** `isAccountedFor`: we would have been told of an xdebug_break(). */
  async #review(moment: Moment, isAccountedFor: boolean): Promise<Reason | undefined> {
    if (moment.hit?.name === XDEBUG_BREAK.name) {
      this.#sawXdebugBreak = true;
      return undefined;
    }
    const isUnasked = !isAccountedFor && !moment.hit &&
      !this.#link.bindings.hasLineAt(moment.place);
    this.#wasForced = moment.kind === "statement" && (this.#sawXdebugBreak || isUnasked);
    for (const observer of this.#observers) await observer.observe(moment);
    const pausing: Hit[] = [];
    for (const hit of await this.#matcher.hitsAt(moment, this.#script.breakpoints())) {
      const { breakpoint } = hit;
      if (breakpoint.log) await this.#log(hit, moment);
      else pausing.push(hit);
      if (breakpoint.temporary && hit.error === undefined) this.#script.spend(breakpoint);
    }
    if (pausing.length > 0) return { kind: "breakpoint", hits: pausing };
    if (moment.kind !== "statement") return undefined;
    if (this.isPauseWanted) return { kind: "pause" };
    return this.#wasForced ? { kind: "xdebug_break" } : undefined;
  }

  async #log({ breakpoint, hit, error }: Hit, moment: Moment): Promise<void> {
    const expressions = error === undefined ? breakpoint.log?.expressions ?? [] : [];
    const { lostFrame } = moment;
    const cells = lostFrame
      ? expressions.map(() => ({ error: lostFrame }))
      : await this.attempt(expressions, moment);
    this.#script.log.add({ breakpoint, hit, place: moment.place, cells, conditionError: error });
  }
}
