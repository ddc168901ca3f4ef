import type { Motion } from "../../dbgp/engine.ts";
import { languageOf } from "../../php/templates/line-map.ts";
import type { Place } from "../../project/place.ts";
import {
  MAX_STEPS,
  type Returned,
  type StepMotion,
  type StepOrder,
  type StopReason,
} from "../api.ts";
import { testAt } from "./attempt.ts";
import type { BindingRequest } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";
import { isDelegatedFrom } from "./template-steps.ts";

/** A breakpoint on a recursive function's return halts at each inner call too, so it is given up. */
const MAX_INNER_RETURNS = 500;

export type GoalOrder =
  | { readonly motion: "run"; readonly to?: Place }
  | StepOrder
  /** Stop before the first statement. */
  | { readonly motion: "enter"; readonly as: "entry" | "started" };

interface StepOrigin {
  readonly depth: number;
  readonly name: string | undefined;
  readonly place: Place;
  readonly isInTemplate: boolean;
}

/**
 * What the agent asked of a session. The next motion follows from the goal and the stack alone, never
 * from a step that the engine still has armed, so halts that the agent does not see lose nothing.
 */
export class Goal {
  readonly order: GoalOrder;
  returned: Returned | undefined;
  /** What `until` warned of or threw, if it did so at every step. */
  untilProblem: string | undefined;
  readonly #context: SessionContext;
  /** The frame in which the current step began. */
  #origin: StepOrigin | undefined;
  /** Halts a `step_out` at the return, before the engine has opened the value. */
  #returnRequests: BindingRequest[] = [];
  #innerReturns = 0;
  #steps = 0;
  #wasThrownOut = false;

  constructor(order: GoalOrder, context: SessionContext) {
    this.order = order;
    this.#context = context;
  }

  get isStepping(): boolean {
    return this.order.motion !== "run" && this.order.motion !== "enter";
  }

  get #isInTwig(): boolean {
    return this.#origin?.isInTemplate === true && languageOf(this.#origin.place.path) === "twig";
  }

  requests(): BindingRequest[] {
    return this.order.motion === "run" && this.order.to
      ? [{ type: "line", place: this.order.to }]
      : this.#returnRequests;
  }

  async beginStepAt(halt: Halt): Promise<void> {
    const [depth, frames] = await Promise.all([halt.depth(), halt.frames()]);
    // A frame that is returning, or a built-in's, is no place to step in.
    const inCaller = this.order.motion === "step_out" && depth > frames.length;
    const { place } = halt;
    this.#origin = {
      depth: inCaller ? frames.length : depth,
      name: frames[0]?.name,
      place,
      isInTemplate: place.compiled !== undefined && place.isProject,
    };
    const name = this.order.motion === "step_out" && this.#context.engine.can.separatesReturns &&
      await halt.breakpointName();
    this.#returnRequests = name ? [{ type: "return", name }] : [];
    this.#innerReturns = 0;
  }

  async motion(halt: Halt | undefined): Promise<Motion> {
    const { motion } = this.order;
    if (motion === "run") return "run";
    if (motion === "enter" || !halt || !this.#origin) return "step_into";
    // Once out, the step goes on to the template's next line.
    if (motion === "step_out" && halt.isWithinTemplateLine) {
      return await halt.depth() < this.#origin.depth ? "step_over" : motion;
    }
    if (motion !== "step_over") return motion;
    const depth = await halt.depth();
    // From Twig 3.9 a template is a generator, which the code that prints its parts goes back into.
    if (depth === this.#origin.depth - 1 && this.#isInTwig) return "step_into";
    return depth > this.#origin.depth ? "step_out" : motion;
  }

  /** Whether the variables will be wanted at `halt`, so that they can travel with the stack. */
  expects(halt: Halt): boolean {
    return this.isStepping && halt.kind === "statement" && !this.#skips(halt);
  }

  /** A reason means that the goal is met at `halt`; `nextStep` that one of its steps ends there. */
  async review(halt: Halt): Promise<StopReason | "nextStep" | undefined> {
    const { order } = this;
    if (order.motion === "step_out" && halt.kind === "return") await this.#noteReturn(halt);
    if (halt.kind !== "statement") return undefined;
    if (order.motion === "enter") return { kind: order.as };
    if (order.motion === "run") {
      return order.to && this.#context.bindings.covers(order.to, halt.place)
        ? { kind: "reached" }
        : undefined;
    }
    // What runs after a throw has removed the frame is error handling, which would bury the steps that matter.
    if (halt.arrivedBy && this.#origin) {
      this.#wasThrownOut ||= await halt.depth() < this.#origin.depth;
    }
    if (!await this.#endsStep(order.motion, halt)) return undefined;
    const count = ++this.#steps;
    if (this.#wasThrownOut) return { kind: "step", count };
    const isLast = count >= (order.count ?? (order.until ? MAX_STEPS : 1));
    if (order.until) {
      const result = await testAt(halt, order.until, this.#context);
      const { isTrue, error, warning, isMalformed } = result;
      if (isTrue) return { kind: "step", count, until: order.until };
      if (count === 1 || this.untilProblem) this.untilProblem = error ?? warning;
      // Any other error may pass: the variables are often set only further on.
      if (isLast || isMalformed) {
        return { kind: "gaveUp", count, error: error ?? this.untilProblem };
      }
    } else if (isLast) return { kind: "step", count };
    this.returned = undefined;
    return "nextStep";
  }

  async #noteReturn(halt: Halt): Promise<void> {
    if (await halt.depth() === this.#origin?.depth) {
      const returned = this.returned ?? await halt.returned();
      const isTelling = returned?.value || returned?.withheldFor;
      if (isTelling) this.returned = { ...returned, isInCaller: false };
    } else if (++this.#innerReturns >= MAX_INNER_RETURNS) this.#returnRequests = [];
  }

  #skips(halt: Halt): boolean {
    if (halt.isWithinTemplateLine) return true;
    const given = "skipVendor" in this.order ? this.order.skipVendor : undefined;
    // Between two lines of templates lies only their engine's code.
    return (given ?? this.#origin?.isInTemplate) === true && !halt.place.isProject;
  }

  async #endsStep(motion: StepMotion, halt: Halt): Promise<boolean> {
    if (this.#skips(halt)) return false;
    if (motion === "step_into" || !this.#origin) return true;
    const depth = await halt.depth();
    if (depth !== this.#origin.depth) return depth < this.#origin.depth;
    if (this.#isInTwig && await isDelegatedFrom(this.#origin.place, halt, this.#context)) {
      return false;
    }
    // In `f() + g()`, stepping out of f lands in g with no stop in their caller.
    return motion === "step_over" || (await halt.frames())[0]?.name !== this.#origin.name;
  }
}
