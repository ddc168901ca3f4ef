import { FATAL_ERRORS, isFatal, MILD_ERRORS, type Thrown } from "../../dbgp/packets.ts";
import type { Place } from "../place.ts";
import type { Moment } from "../session/moment.ts";
import type { Link } from "../session/link.ts";
import { entriesIn, textOf } from "../values/evaluator.ts";
import * as php from "../values/php.ts";
import type { Wish } from "./bindings.ts";
import type { Breakpoint, Tally } from "./breakpoint.ts";
import { LinePass } from "./line-pass.ts";
import { isDue, nextDue } from "./spec.ts";

/** Below this many passes, stopping at each is cheaper than having the engine count them. */
const MIN_PASSES_TO_SKIP = 20;

export interface Hit {
  readonly breakpoint: Breakpoint;
  readonly hit: number;
  /** Its condition threw or does not parse. */
  readonly error?: string;
}

/**
 * Decides which of our breakpoints a halt is a hit of. A step that lands on a line bypasses the
 * engine's breakpoint there, so every halt is matched here, whatever caused it.
 */
export class Matcher {
  readonly pass = new LinePass();
  readonly #link: Link;
  readonly #tally: (breakpoint: Breakpoint) => Tally;
  readonly #conditions = new Map<string, string>();
  readonly #ancestry = new Map<string, readonly string[]>();

  constructor(link: Link, tally: (breakpoint: Breakpoint) => Tally) {
    this.#link = link;
    this.#tally = tally;
  }

  wishes(breakpoint: Breakpoint): Wish[] {
    const { site, condition, hitCount } = breakpoint;
    const { hits, wasReached } = this.#tally(breakpoint);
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

  /** Brings the tallies up to date with what the engine did on its own. */
  async settle(breakpoints: readonly Breakpoint[]): Promise<void> {
    const { bindings } = this.#link;
    const counting: { tally: Tally; place: Place }[] = [];
    for (const breakpoint of breakpoints) {
      if (breakpoint.site.kind !== "line") continue;
      const { place } = breakpoint.site;
      const tally = this.#tally(breakpoint);
      tally.resolved = bindings.resolved(place) ?? tally.resolved;
      if (breakpoint.hitCount) counting.push({ tally, place });
    }
    if (counting.length === 0) return;
    for (
      const { place, passes } of await bindings.takeSkipped(counting.map(({ place }) => place))
    ) {
      const tally = counting.find((counter) => counter.place === place)?.tally;
      if (tally) tally.hits += passes;
    }
  }

  /** The hits that are due to pause or log. */
  async hitsAt(moment: Moment, breakpoints: readonly Breakpoint[]): Promise<Hit[]> {
    const isCounted = await this.pass.includes(moment);
    const here: Breakpoint[] = [];
    for (const breakpoint of breakpoints) {
      if (
        breakpoint.site.kind === "line"
          ? this.#isOnLine(breakpoint, moment)
          : await this.#isAt(breakpoint, moment)
      ) {
        here.push(breakpoint);
      }
    }
    await this.settle(breakpoints);
    if (here.length === 0) return [];
    // Also within a pass that is counted: the engine may have left a verdict behind.
    const verdicts = await this.#verdicts(here.filter(({ condition }) => condition), moment);
    if (isCounted) return [];
    for (const { site, condition, id } of here) {
      if (site.kind === "line" && (!condition || verdicts.has(id))) {
        await this.pass.begin(moment, site.furtherHalts);
      }
    }
    return here.flatMap((breakpoint): Hit[] => {
      const tally = this.#tally(breakpoint);
      tally.wasReached = true;
      const verdict = breakpoint.condition ? verdicts.get(breakpoint.id) : true;
      if (typeof verdict === "string" && tally.conditionError === undefined) {
        tally.conditionError = verdict;
        return [{ breakpoint, hit: tally.hits, error: verdict }];
      }
      if (verdict !== true || !isDue(breakpoint.hitCount, ++tally.hits)) return [];
      tally.acted++;
      return [{ breakpoint, hit: tally.hits }];
    });
  }

  #isOnLine({ site }: Breakpoint, moment: Moment): boolean {
    return site.kind === "line" && moment.kind === "statement" &&
      this.#link.bindings.covers(site.place, moment.place);
  }

  async #isAt({ site }: Breakpoint, moment: Moment): Promise<boolean> {
    if (site.kind === "function") {
      return await moment.isHitOf(site.resolved, site.onReturn ? "return" : "call");
    }
    if (site.kind !== "exception" || !moment.thrown) return false;
    if (site.className === undefined) {
      return isFatal(moment.thrown) || (moment.kind === "throw" && moment.place.isProject);
    }
    const wanted = site.className.replace(/\\+/g, "\\").replace(/^\\/, "").toLowerCase();
    const names = moment.kind === "throw"
      ? await this.#ancestryOf(moment.thrown)
      : [moment.thrown.className];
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
      const name = php.quoted(className.replace(/@anonymous.*/s, ""));
      const relatives = await this.#link.engine.evaluate(
        php.quietly(`\\class_parents(${name},false)+\\class_implements(${name},false)+[${name}]`),
      );
      names = [
        className,
        "Throwable",
        ...entriesIn(relatives).map(({ value }) => textOf(value) ?? ""),
      ];
      this.#ancestry.set(className, names);
    }
    return names;
  }

  /** By breakpoint id: true, or what the condition threw. */
  async #verdicts(
    conditional: readonly Breakpoint[],
    moment: Moment,
  ): Promise<Map<number, true | string>> {
    const verdicts = new Map<number, true | string>();
    if (conditional.length === 0 || moment.isDying) return verdicts;
    const { lostFrame } = moment;
    if (lostFrame) return new Map(conditional.map(({ id }) => [id, lostFrame]));
    const known = conditional.filter((breakpoint) => this.#tally(breakpoint).wasReached);
    for (const breakpoint of conditional.filter((candidate) => !known.includes(candidate))) {
      const code = this.#link.files.userCode(
        `(bool)(${breakpoint.condition?.replace(/[\s;]+$/, "")}\n)`,
        moment.place.path,
      );
      const { value, error, warning } = await (await moment.evaluator()).evaluate(code, {
        depth: 1,
        page: 1,
      });
      this.#tally(breakpoint).conditionWarning = warning;
      if (error) verdicts.set(breakpoint.id, error);
      else if (value.kind === "scalar" && value.text === "true") verdicts.set(breakpoint.id, true);
    }
    if (known.length === 0) return verdicts;
    const conditions = known.map((breakpoint) => ({
      id: breakpoint.id,
      php: this.#condition(breakpoint, moment.place),
    }));
    for (
      const { name, value } of entriesIn(await this.#link.engine.evaluate(php.verdicts(conditions)))
    ) {
      verdicts.set(Number(name), textOf(value) ?? true);
    }
    return verdicts;
  }

  /** A condition that has thrown once is reported once; after that, a throw counts as false. */
  #condition(breakpoint: Breakpoint, { path }: Place): string {
    const { id, condition = "" } = breakpoint;
    const stopsOnError = this.#tally(breakpoint).conditionError === undefined;
    const key = `${id} ${stopsOnError} ${condition}`;
    let code = this.#conditions.get(key);
    if (code === undefined) {
      code = php.condition(id, this.#link.files.userCode(condition, path), stopsOnError);
      this.#conditions.set(key, code);
    }
    return code;
  }
}
