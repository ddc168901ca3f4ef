import { withViews } from "../../frameworks/views.ts";
import { leadOf } from "../../frameworks/stacks.ts";
import type { Attempt } from "../../php/value.ts";
import type { LogLine, LogReport } from "../api.ts";
import type { Breakpoint, HitStats } from "../breakpoints/breakpoint.ts";
import { attemptAt } from "../session/attempt.ts";
import type { SessionContext } from "../session/context.ts";
import type { Halt } from "../session/halt.ts";
import type { BreakpointHit, LoggedHit } from "../session/matcher.ts";
import type { SessionObserver } from "../session/observer.ts";
import type { Collector } from "./collector.ts";

/** Past twice this many lines, the first and the last this many are kept. */
const LOG_LINES_KEPT = 5000;

/** Keeps what the logpoints print, in order. */
export class LogCollector implements Collector<LogReport> {
  readonly #first: LogLine[] = [];
  readonly #ring: LogLine[] = [];
  readonly #logpoints = new Map<Breakpoint, HitStats>();
  readonly #linesByHit = new WeakMap<BreakpointHit, LogLine>();
  readonly #withdrawn = new WeakSet<LogLine>();
  #added = 0;
  /** Leaves out the withdrawn lines. */
  #total = 0;

  get hasFindings(): boolean {
    return this.#total > 0;
  }

  get count(): number {
    return this.#total;
  }

  observe(session: SessionContext): SessionObserver[] {
    return [{
      onLogpoint: async (hit, halt) => {
        const { place } = halt;
        const cells = await cellsAt(hit, halt, session);
        const lead = place.isProject ? undefined : leadOf(await halt.frames());
        const line = this.#add({ hit, place, lead, cells });
        if (line) this.#linesByHit.set(hit, line);
      },
      onLoggedHit: (logged) => this.#add(logged),
      onHitWithdrawn: (hit) => {
        const line = this.#linesByHit.get(hit);
        if (!line) return;
        this.#withdrawn.add(line);
        this.#total--;
      },
    }];
  }

  report(): LogReport {
    const oldest = this.#added > 2 * LOG_LINES_KEPT ? this.#added % LOG_LINES_KEPT : 0;
    return {
      total: this.#total,
      logpoints: [...this.#logpoints].map(([logpoint, stats]) => logpoint.view(stats)),
      lines: this.#first.concat(this.#ring.slice(oldest), this.#ring.slice(0, oldest))
        .filter((line) => !this.#withdrawn.has(line)),
    };
  }

  #add({ hit: breakpointHit, place, lead, cells }: LoggedHit): LogLine | undefined {
    const { breakpoint, stats, hit, error } = breakpointHit;
    const { id: breakpointId, log: template } = breakpoint;
    if (!template) return undefined;
    this.#logpoints.set(breakpoint, stats);
    const viewed = cells.map((cell) => "value" in cell ? { value: withViews(cell.value) } : cell);
    const line = { breakpointId, template, hit, place, lead, cells: viewed, conditionError: error };
    this.#total++;
    const index = this.#added++;
    if (index < LOG_LINES_KEPT) this.#first.push(line);
    else this.#ring[index % LOG_LINES_KEPT] = line;
    return line;
  }
}

async function cellsAt(
  { breakpoint: { log }, error }: BreakpointHit,
  halt: Halt,
  session: SessionContext,
): Promise<Attempt[]> {
  const expressions = log && error === undefined ? log.expressions : [];
  const { lostFrame } = halt;
  return lostFrame
    ? expressions.map(() => ({ error: lostFrame }))
    : await attemptAt(halt, expressions, session);
}
