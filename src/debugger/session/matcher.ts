import { type Bytes, toText } from "../../bytes.ts";
import { THROWS } from "../../php/facts.ts";
import { FATAL_ERRORS, isFatal, MILD_ERRORS, type Thrown } from "../../php/thrown.ts";
import { entriesIn, textOf } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { Breakpoint, HitStats } from "../breakpoints/breakpoint.ts";
import { isDue, nextDue } from "../breakpoints/spec.ts";
import type { RunBreakpoints } from "../breakpoints/store.ts";
import type { BindingRequest } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";
import { LinePass } from "./line-pass.ts";
import * as php from "../../php/snippets.ts";

/** Below this many passes, stopping at each is cheaper than having the engine count them. */
const MIN_PASSES_TO_SKIP = 20;

export interface BreakpointHit {
  readonly breakpoint: Breakpoint;
  readonly hit: number;
  /** The condition threw or does not parse. */
  readonly error?: string;
}

/**
 * Decides which of our breakpoints a halt is a hit of. A step that lands on a line bypasses the
 * engine's breakpoint there, so every halt is matched here, whatever caused it.
 */
export class Matcher {
  readonly pass = new LinePass();
  readonly #context: SessionContext;
  readonly #breakpoints: RunBreakpoints;
  readonly #conditions = new Map<string, string>();
  readonly #ancestry = new Map<string, readonly string[]>();

  constructor(context: SessionContext, breakpoints: RunBreakpoints) {
    this.#context = context;
    this.#breakpoints = breakpoints;
  }

  requests(breakpoint: Breakpoint): BindingRequest[] {
    const { site, condition, hitCount } = breakpoint;
    const { hits, wasReached } = this.#breakpoints.stats(breakpoint);
    const fromPass = nextDue(hitCount, hits) - hits;
    if (fromPass === Infinity || site.kind === "lost") return [];
    if (site.kind === "function") {
      return site.resolved.engineNames.map((name) => ({
        type: site.onReturn ? "return" : "call",
        name,
      }));
    }
    if (site.kind === "exception") {
      const mild = MILD_ERRORS.filter((name) =>
        name.toLowerCase() === site.className?.toLowerCase()
      );
      return ["Exception", "Error", ...FATAL_ERRORS, ...mild].map((name) => ({
        type: "exception",
        name,
      }));
    }
    const { place } = site;
    // The first pass always comes to us: it tells "never true" from "never reached".
    if (condition) {
      return [{
        type: "line",
        place,
        condition: wasReached ? this.#condition(breakpoint, place) : undefined,
      }];
    }
    return [{
      type: "line",
      place,
      fromPass: fromPass > MIN_PASSES_TO_SKIP && site.furtherHalts === 0 ? fromPass : undefined,
    }];
  }

  /** Brings the hit counts up to date with what the engine did on its own. */
  async settle(): Promise<void> {
    const { bindings } = this.#context;
    const counting: { stats: HitStats; place: Place }[] = [];
    for (const breakpoint of this.#breakpoints.active()) {
      if (breakpoint.site.kind !== "line") continue;
      const { place } = breakpoint.site;
      const stats = this.#breakpoints.stats(breakpoint);
      stats.resolved = bindings.resolved(place) ?? stats.resolved;
      if (breakpoint.hitCount) counting.push({ stats, place });
    }
    if (counting.length === 0) return;
    for (
      const { place, passes } of await bindings.takeSkipped(counting.map(({ place }) => place))
    ) {
      const stats = counting.find((counter) => counter.place === place)?.stats;
      if (stats) stats.hits += passes;
    }
  }

  /** The hits that are due to pause or log. */
  async hitsAt(halt: Halt): Promise<BreakpointHit[]> {
    const isCounted = await this.pass.includes(halt);
    const here: Breakpoint[] = [];
    for (const breakpoint of this.#breakpoints.active()) {
      if (
        breakpoint.site.kind === "line"
          ? this.#isOnLine(breakpoint, halt)
          : await this.#isAt(breakpoint, halt)
      ) {
        here.push(breakpoint);
      }
    }
    await this.settle();
    if (here.length === 0) return [];
    // Also within a pass that is counted: the engine may have left a verdict behind.
    const verdicts = await this.#verdicts(here.filter(({ condition }) => condition), halt);
    if (isCounted) return [];
    for (const { site, condition, id } of here) {
      if (site.kind === "line" && (!condition || verdicts.has(id))) {
        await this.pass.begin(halt, site.furtherHalts);
      }
    }
    return here.flatMap((breakpoint): BreakpointHit[] => {
      const stats = this.#breakpoints.stats(breakpoint);
      stats.wasReached = true;
      const verdict = breakpoint.condition ? verdicts.get(breakpoint.id) : true;
      if (typeof verdict === "string" && stats.conditionError === undefined) {
        stats.conditionError = verdict;
        return [{ breakpoint, hit: stats.hits, error: verdict }];
      }
      if (verdict !== true || !isDue(breakpoint.hitCount, ++stats.hits)) return [];
      stats.acted++;
      return [{ breakpoint, hit: stats.hits }];
    });
  }

  #isOnLine({ site }: Breakpoint, halt: Halt): boolean {
    return site.kind === "line" && halt.kind === "statement" &&
      this.#context.bindings.covers(site.place, halt.place);
  }

  async #isAt({ site }: Breakpoint, halt: Halt): Promise<boolean> {
    if (site.kind === "function") {
      return await halt.isHitOf(site.resolved, site.onReturn ? "return" : "call");
    }
    if (site.kind !== "exception" || !halt.thrown) return false;
    if (site.className === undefined) {
      return isFatal(halt.thrown) || (halt.kind === "throw" && halt.place.isProject);
    }
    const wanted = site.className.replace(/\\+/g, "\\").replace(/^\\/, "").toLowerCase();
    const names = halt.kind === "throw"
      ? await this.#ancestryOf(halt.thrown)
      : [halt.thrown.className];
    return names.some((name) =>
      `\\${name}`.toLowerCase().endsWith(`\\${wanted}`) && (
        // `Exception` is PHP's own, not every namespace's class of that name.
        name.toLowerCase() === wanted || !/^(exception|error)$/.test(wanted)
      )
    );
  }

  /** The engine never matches interfaces, nor a name in another letter case. */
  async #ancestryOf({ className }: Thrown): Promise<readonly string[]> {
    let names = this.#ancestry.get(className);
    if (!names) {
      // An anonymous class is named after its parent.
      const name = className.replace(/@anonymous.*/s, "");
      const relatives = await this.#context.engine.call<Bytes[]>(THROWS.call("ancestry", name));
      names = [className, "Throwable", ...(relatives ?? []).map(toText)];
      this.#ancestry.set(className, names);
    }
    return names;
  }

  /** By breakpoint id: true, or what the condition threw. */
  async #verdicts(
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
        `(bool)(${breakpoint.condition?.replace(/[\s;]+$/, "")}\n)`,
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
