import * as php from "../../php/snippets.ts";
import { entriesIn, textOf } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { Breakpoint } from "../breakpoints/breakpoint.ts";
import type { RunBreakpoints } from "../breakpoints/store.ts";
import { asTest } from "./attempt.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";

/** Evaluates the conditions of one session's breakpoints, in the engine or at a halt. */
export class Conditions {
  readonly #context: SessionContext;
  readonly #breakpoints: RunBreakpoints;
  readonly #conditions = new Map<string, string>();

  constructor(context: SessionContext, breakpoints: RunBreakpoints) {
    this.#context = context;
    this.#breakpoints = breakpoints;
  }

  /** The first pass always comes to us: it tells "never true" from "never reached". */
  forEngine(breakpoint: Breakpoint, place: Place): string | undefined {
    const { wasReached } = this.#breakpoints.stats(breakpoint);
    return wasReached ? this.#condition(breakpoint, place) : undefined;
  }

  /** By breakpoint id: true, or what the condition threw. */
  async verdicts(
    conditional: readonly Breakpoint[],
    halt: Halt,
  ): Promise<Map<number, true | string>> {
    const verdicts = new Map<number, true | string>();
    if (conditional.length === 0 || halt.isDying) return verdicts;
    const { lostFrame } = halt;
    if (lostFrame) return new Map(conditional.map(({ id }) => [id, lostFrame]));
    const known = conditional.filter((breakpoint) =>
      this.#breakpoints.stats(breakpoint).wasReached
    );
    for (const breakpoint of conditional.filter((candidate) => !known.includes(candidate))) {
      const code = this.#context.files.userCode(
        asTest(breakpoint.condition ?? ""),
        halt.place.path,
      );
      const { value, error, warning } = await (await halt.evaluator()).evaluate(code, {
        depth: 1,
        page: 1,
      });
      this.#breakpoints.stats(breakpoint).conditionWarning = warning;
      if (error) verdicts.set(breakpoint.id, error);
      else if (value.kind === "scalar" && value.text === "true") verdicts.set(breakpoint.id, true);
    }
    if (known.length === 0) return verdicts;
    const conditions = known.map((breakpoint) => ({
      id: breakpoint.id,
      php: this.#condition(breakpoint, halt.place),
    }));
    for (
      const { name, value } of entriesIn(
        await this.#context.engine.evaluate(php.verdicts(conditions)),
      )
    ) {
      verdicts.set(Number(name), textOf(value) ?? true);
    }
    return verdicts;
  }

  /** A condition that has thrown once is reported once; after that, a throw counts as false. */
  #condition(breakpoint: Breakpoint, { path }: Place): string {
    const { id, condition = "" } = breakpoint;
    const stopsOnError = this.#breakpoints.stats(breakpoint).conditionError === undefined;
    const key = `${id} ${stopsOnError} ${condition}`;
    let code = this.#conditions.get(key);
    if (code === undefined) {
      code = php.condition(id, this.#context.files.userCode(condition, path), stopsOnError);
      this.#conditions.set(key, code);
    }
    return code;
  }
}
