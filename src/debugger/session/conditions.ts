import { type Bytes, toText } from "../../bytes.ts";
import { CODE } from "../../php/readers.ts";
import { PhpCode } from "../../php/snippet.ts";
import type { Place } from "../../project/place.ts";
import type { Breakpoint } from "../breakpoints/breakpoint.ts";
import type { RunBreakpoints } from "../breakpoints/store.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";

/** Evaluates the conditions of one session's breakpoints, in the engine or at a halt. */
export class Conditions {
  readonly #context: SessionContext;
  readonly #breakpoints: RunBreakpoints;
  /** The expression for each condition that a halt of this session has compiled. */
  readonly #compiled = new Map<string, string>();

  constructor(context: SessionContext, breakpoints: RunBreakpoints) {
    this.#context = context;
    this.#breakpoints = breakpoints;
  }

  /**
   * The first pass always comes to us: it compiles the condition, and tells "never true" from
   * "never reached". A condition that has thrown is reported once; after that, a throw counts as false.
   */
  forEngine(breakpoint: Breakpoint, _place: Place): string | undefined {
    const php = this.#compiled.get(keyOf(breakpoint));
    const { wasReached, conditionError } = this.#breakpoints.stats(breakpoint);
    if (!php || !wasReached) return undefined;
    return CODE.bareCall("decide", breakpoint.id, new PhpCode(php), conditionError === undefined);
  }

  /** By breakpoint id: true, or what the condition threw. */
  async verdicts(
    conditional: readonly Breakpoint[],
    halt: Halt,
  ): Promise<Map<number, true | string>> {
    const verdicts = new Map<number, true | string>();
    if (conditional.length === 0 || halt.isDying) return verdicts;
    const obstacle = halt.lostFrame ?? halt.obstacle;
    if (obstacle) return new Map(conditional.map(({ id }) => [id, obstacle]));
    const tests: { breakpoint: Breakpoint; php: string }[] = [];
    for (const breakpoint of conditional) {
      const code = await this.#context.code.condition(breakpoint.condition ?? "", halt.place);
      this.#compiled.set(keyOf(breakpoint), "php" in code ? code.php : "false");
      if ("php" in code) tests.push({ breakpoint, php: code.php });
      else verdicts.set(breakpoint.id, code.error);
    }
    // The engine has left the verdict behind of each condition that made it halt.
    const pairs = tests.map(({ breakpoint, php }) =>
      new PhpCode(`[\\XdbgCode::$verdicts[${breakpoint.id}]??${php},\\XdbgCode::$warning]`)
    );
    const results = await this.#context.engine.call<[boolean | Bytes, Bytes | null][]>(
      CODE.call("takeVerdicts", pairs),
    );
    for (const [index, { breakpoint }] of tests.entries()) {
      const [verdict, warning] = results?.[index] ?? [];
      const stats = this.#breakpoints.stats(breakpoint);
      if (!stats.wasReached) stats.conditionWarning = warning ? toText(warning) : undefined;
      if (verdict) verdicts.set(breakpoint.id, verdict === true || toText(verdict));
    }
    return verdicts;
  }
}

function keyOf({ id, condition }: Breakpoint): string {
  return `${id} ${condition}`;
}
