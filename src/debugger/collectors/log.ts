import { leadOf } from "../../frameworks/stacks.ts";
import type { LogLine, LogReport } from "../api.ts";
import type { Breakpoint, HitStats } from "../breakpoints/breakpoint.ts";
import { attemptAt } from "../session/attempt.ts";
import type { SessionContext } from "../session/context.ts";
import type { Halt } from "../session/halt.ts";
import type { BreakpointHit } from "../session/matcher.ts";
import type { SessionObserver } from "../session/observer.ts";
import type { Collector } from "./collector.ts";

/** Past twice this many lines, the first and the last this many are kept. */
const LOG_LINES_KEPT = 5000;

/** Keeps what the logpoints print, in order. */
export class LogCollector implements Collector<LogReport> {
  readonly #first: LogLine[] = [];
  readonly #ring: LogLine[] = [];
  readonly #logpoints = new Map<Breakpoint, HitStats>();
  #total = 0;

  get hasFindings(): boolean {
    return this.#total > 0;
  }

  observe(session: SessionContext): SessionObserver[] {
    return [{ onLogpoint: (hit, halt) => this.#log(hit, halt, session) }];
  }

  report(): LogReport {
    const total = this.#total;
    const oldest = total > 2 * LOG_LINES_KEPT ? total % LOG_LINES_KEPT : 0;
    return {
      total,
      logpoints: [...this.#logpoints].map(([logpoint, stats]) => logpoint.view(stats)),
      lines: this.#first.concat(this.#ring.slice(oldest), this.#ring.slice(0, oldest)),
    };
  }

  async #log(
    { breakpoint, stats, hit, error }: BreakpointHit,
    halt: Halt,
    session: SessionContext,
  ): Promise<void> {
    const { id: breakpointId, log: template } = breakpoint;
    if (!template) return;
    this.#logpoints.set(breakpoint, stats);
    const expressions = error === undefined ? template.expressions : [];
    const { lostFrame, place } = halt;
    const cells = lostFrame
      ? expressions.map(() => ({ error: lostFrame }))
      : await attemptAt(halt, expressions, session);
    const lead = place.isProject ? undefined : leadOf(await halt.frames());
    const line = { breakpointId, template, hit, place, lead, cells, conditionError: error };
    const index = this.#total++;
    if (index < LOG_LINES_KEPT) this.#first.push(line);
    else this.#ring[index % LOG_LINES_KEPT] = line;
  }
}
