import type { Bytes } from "../../bytes.ts";
import type { Motion } from "../../dbgp/engine.ts";
import type { Attempt } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { Breakpoint, HitStats } from "../breakpoints/breakpoint.ts";
import { isDue, nextDue } from "../breakpoints/spec.ts";
import type { RunBreakpoints } from "../breakpoints/store.ts";
import type { BindingRequest, LineRequest } from "./bindings.ts";
import { Conditions } from "./conditions.ts";
import type { SessionContext } from "./context.ts";
import { EngineLogpoints } from "./engine-logpoints.ts";
import type { Halt } from "./halt.ts";
import { LinePasses } from "./line-pass.ts";
import { type Placement, Placements } from "./placements.ts";
import { ThrownMatcher } from "./thrown-match.ts";

/** Below this many passes, stopping at each is cheaper than having the engine count them. */
const MIN_PASSES_TO_SKIP = 20;

export interface BreakpointHit {
  readonly breakpoint: Breakpoint;
  readonly stats: HitStats;
  readonly hit: number;
  /** The condition threw or does not parse. */
  readonly error?: string;
}

/** One more pass of a breakpoint, with its hit if that was due. */
interface Count {
  readonly stats: HitStats;
  readonly hit: BreakpointHit | undefined;
}

/** A logpoint's hit, with what it printed. */
export interface LoggedHit {
  readonly hit: BreakpointHit;
  readonly place: Place;
  /** For a place in vendor code: the project line that led to it. */
  readonly lead: Place | undefined;
  readonly cells: readonly Attempt[];
}

/**
 * Decides which of our breakpoints a halt is a hit of. A step that lands on a line bypasses the
 * engine's breakpoint there, so every halt is matched here, whatever caused it.
 */
export class Matcher {
  readonly #context: SessionContext;
  readonly #breakpoints: RunBreakpoints;
  readonly #placements: Placements;
  readonly #passes: LinePasses;
  readonly #conditions: Conditions;
  readonly #thrown: ThrownMatcher;
  readonly #logpoints: EngineLogpoints;
  /** What was counted at the halts that may yet turn out to have begun no pass. */
  readonly #provisional = new WeakMap<Halt, readonly Count[]>();

  constructor(context: SessionContext, breakpoints: RunBreakpoints) {
    this.#context = context;
    this.#breakpoints = breakpoints;
    this.#placements = new Placements(context.bindings);
    this.#passes = new LinePasses(context);
    this.#conditions = new Conditions(context, breakpoints);
    this.#thrown = new ThrownMatcher(context);
    this.#logpoints = new EngineLogpoints(context, breakpoints);
  }

  requests(): BindingRequest[] {
    return this.#breakpoints.active().flatMap((breakpoint) => this.#requestsOf(breakpoint))
      .concat(this.#passes.bindings());
  }

  /** `requests` are everybody's, since a logpoint that shares its line with another must halt. */
  withEngineLogpoints(requests: readonly BindingRequest[]): readonly BindingRequest[] {
    return this.#logpoints.bind(requests);
  }

  /** The hits that a message from the engine tells of. */
  hitsIn(message: Bytes): LoggedHit[] {
    return this.#logpoints.read(message).flatMap(({ breakpoint, verdict, place, lead, cells }) => {
      const hit = this.#count(breakpoint, verdict)?.hit;
      return hit ? [{ hit, place, lead, cells }] : [];
    });
  }

  motion(halt: Halt): Promise<Motion | undefined> {
    return this.#passes.motion(halt);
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
      stats.obstacle = this.#context.files.templates.obstacleAt(place);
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

  /** The hits that are due to pause or log, and earlier ones that this halt shows were none. */
  async hitsAt(halt: Halt): Promise<{ hits: BreakpointHit[]; withdrawn: BreakpointHit[] }> {
    this.#placements.noteHalt(halt);
    const printed = await this.#logpoints.catchUp();
    const { isCounted, followsSwitch, doubt, isProvisional, refuted } = await this.#passes.review(
      halt,
    );
    const withdrawn = refuted ? this.#withdraw(refuted) : [];
    const active = this.#breakpoints.active();
    const here: Breakpoint[] = [];
    for (const breakpoint of active) {
      if (!printed?.has(breakpoint) && await this.#isAt(breakpoint, halt)) here.push(breakpoint);
    }
    await this.settle();
    // Also within a pass that is counted: the engine may have left a verdict behind.
    const conditional = here.filter(({ condition }) => condition);
    const verdicts = await this.#conditions.verdicts(conditional, halt);
    for (const each of here) this.#breakpoints.stats(each).doubt ??= doubt;
    const counts = here
      .filter((each) => this.#placements.of(each)[0]?.isInCase ? followsSwitch : !isCounted)
      .flatMap((breakpoint) => this.#count(breakpoint, verdicts.get(breakpoint.id)) ?? []);
    if (isProvisional) this.#provisional.set(halt, counts);
    const hits = counts.flatMap(({ hit }) => hit ?? []);

    const placed = here.filter((breakpoint) => this.#passesUntilDue(breakpoint) < Infinity)
      .flatMap((breakpoint) =>
        this.#placements.of(breakpoint).map((placement) => ({ breakpoint, placement }))
      );
    for (const { breakpoint, placement } of placed) {
      const isHit = breakpoint.log && hits.some((hit) => hit.breakpoint === breakpoint);
      if (isHit && await this.#placements.covers(placement, halt)) {
        await this.#logpoints.compile(breakpoint, placement, halt);
      }
    }
    const seesEveryPass = placed.some(({ breakpoint, placement }) =>
      !isFilteredInEngine(breakpoint, placement)
    );
    const isWanted = seesEveryPass || (placed.length > 0 && (isCounted || verdicts.size > 0));
    if (isWanted || this.#isLeadIn(active, halt)) await this.#passes.follow(halt, seesEveryPass);
    return { hits, withdrawn };
  }

  #withdraw(halt: Halt): BreakpointHit[] {
    const counts = this.#provisional.get(halt)?.filter(({ hit }) => hit?.error === undefined) ?? [];
    for (const { stats, hit } of counts) {
      stats.hits--;
      if (hit) stats.acted--;
    }
    return counts.flatMap(({ hit }) => hit ?? []);
  }

  #count(breakpoint: Breakpoint, given: true | string | undefined): Count | undefined {
    const stats = this.#breakpoints.stats(breakpoint);
    stats.wasReached = true;
    const verdict = breakpoint.condition ? given : true;
    if (typeof verdict === "string" && stats.conditionError === undefined) {
      stats.conditionError = verdict;
      return { stats, hit: { breakpoint, stats, hit: stats.hits, error: verdict } };
    }
    if (verdict !== true) return undefined;
    if (!isDue(breakpoint.hitCount, ++stats.hits)) return { stats, hit: undefined };
    stats.acted++;
    return { stats, hit: { breakpoint, stats, hit: stats.hits } };
  }

  #passesUntilDue(breakpoint: Breakpoint): number {
    const { hits } = this.#breakpoints.stats(breakpoint);
    return nextDue(breakpoint.hitCount, hits) - hits;
  }

  #requestsOf(breakpoint: Breakpoint): BindingRequest[] {
    const { site } = breakpoint;
    if (this.#passesUntilDue(breakpoint) === Infinity) return [];
    if (site.kind === "exception") return this.#thrown.requests(site.className);
    const placements = this.#placements.of(breakpoint);
    if (site.kind === "function" && placements.length === 0) {
      const type = site.onReturn ? "return" : "call";
      return site.resolved.engineNames.map((name) => ({ type, name }));
    }
    return placements.flatMap((placement) => {
      const isExact = placement.earlierLine !== undefined;
      const request = { ...this.#lineRequest(breakpoint, placement), isExact };
      if (this.#isAlwaysDue(breakpoint)) this.#logpoints.offer(request, breakpoint, placement);
      const auxiliary = this.#placements.auxiliaryLines(placement)
        .map((line): LineRequest => ({ type: "line", place: { ...placement.place, line } }));
      return [request, ...auxiliary];
    });
  }

  #isAlwaysDue(breakpoint: Breakpoint): boolean {
    const { hitCount, temporary } = breakpoint;
    const isOpenEnded = hitCount === undefined || hitCount.operator === ">=";
    return !temporary && isOpenEnded && this.#passesUntilDue(breakpoint) === 1;
  }

  #lineRequest(breakpoint: Breakpoint, placement: Placement): LineRequest {
    const { place, shape } = placement;
    if (isFilteredInEngine(breakpoint, placement)) {
      return { type: "line", place, condition: this.#conditions.forEngine(breakpoint, place) };
    }
    const fromPass = this.#passesUntilDue(breakpoint);
    const isCountable = !breakpoint.condition && breakpoint.site.kind === "line" &&
      shape.haltsOnceAPass && fromPass > MIN_PASSES_TO_SKIP;
    return { type: "line", place, fromPass: isCountable ? fromPass : undefined };
  }

  #isLeadIn(active: readonly Breakpoint[], { kind, place: here }: Halt): boolean {
    return kind === "statement" &&
      active.flatMap((breakpoint) => this.#placements.of(breakpoint)).some(({ place, shape }) =>
        shape.leadIns.some((line) => this.#context.bindings.covers({ ...place, line }, here))
      );
  }

  async #isAt(breakpoint: Breakpoint, halt: Halt): Promise<boolean> {
    const { site } = breakpoint;
    if (site.kind === "exception") return await this.#thrown.matches(site.className, halt);
    const placements = this.#placements.of(breakpoint);
    for (const placement of placements) {
      if (await this.#placements.covers(placement, halt)) return true;
    }
    if (site.kind !== "function" || placements.length > 0) return false;
    if (!await halt.isHitOf(site.resolved, site.onReturn ? "return" : "call")) return false;
    await this.#placements.noteEntry(breakpoint, halt);
    return true;
  }
}

/**
 * The engine tries a condition at every statement of a line. That is the same as trying it before
 * the line runs, unless the line itself writes a variable that the condition names.
 */
function isFilteredInEngine({ condition }: Breakpoint, { shape }: Placement): boolean {
  return condition !== undefined && !shape.writtenMidPass.some((name) => condition.includes(name));
}
