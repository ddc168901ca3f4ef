import type { Instrument } from "../../trace/instrument.ts";
import type { Reports, StopReports } from "../api.ts";
import type { SessionContext } from "../session/context.ts";
import type { SessionObserver } from "../session/observer.ts";
import type {
  Collector,
  CollectorSetup,
  EngineSettings,
  RunFacts,
  WorkerWait,
} from "./collector.ts";
import { EffectCollector } from "./effects/collector.ts";
import { LogCollector } from "./log.ts";
import { ProfileCollector } from "./profile.ts";
import { RecursionCollector } from "./recursion.ts";
import { StepCollector } from "./steps/collector.ts";
import { ThrowCollector } from "./throws/collector.ts";
import { TimeLimitCollector } from "./time-limit.ts";
import { TraceCollector } from "./trace/collector.ts";
import { WarningCollector } from "./warnings.ts";

type CollectorsByName = { readonly [Name in keyof Reports]: Collector<Reports[Name]> };

/** Observers see a halt in this order. `steps` relies on the catch that `throws` has marked on it. */
function createAll(setup: CollectorSetup): CollectorsByName {
  return {
    throws: new ThrowCollector(setup),
    warnings: new WarningCollector(setup),
    timeLimit: new TimeLimitCollector(setup),
    recursion: new RecursionCollector(setup),
    effects: new EffectCollector(setup),
    log: new LogCollector(),
    steps: new StepCollector(setup),
    profile: new ProfileCollector(setup),
    trace: new TraceCollector(setup),
  };
}

/** All collectors of one run, addressed as one. */
export class Collectors {
  readonly #byName: CollectorsByName;
  readonly #all: readonly Collector<unknown>[];

  constructor(setup: CollectorSetup) {
    this.#byName = createAll(setup);
    this.#all = Object.values(this.#byName);
  }

  get engineSettings(): EngineSettings[] {
    return this.#all.flatMap(({ engineSettings }) => engineSettings ?? []);
  }

  /** A run has at most one. */
  get instrument(): Instrument | undefined {
    return this.#all.find(({ instrument }) => instrument)?.instrument;
  }

  get hasFindings(): boolean {
    return this.#all.some(({ hasFindings }) => hasFindings);
  }

  get count(): number {
    return this.#all.reduce((sum, { count = 0 }) => sum + count, 0);
  }

  async prepare(): Promise<void> {
    await Promise.all(this.#all.map((collector) => collector.prepare?.()));
  }

  observe(session: SessionContext): SessionObserver[] {
    return this.#all.flatMap((collector) => collector.observe(session));
  }

  onWorkerWait(wait: WorkerWait): void {
    for (const collector of this.#all) collector.onWorkerWait?.(wait);
  }

  report(facts: RunFacts): Reports {
    const reports = Object.entries(this.#byName).map(([name, each]) => [name, each.report(facts)]);
    return Object.fromEntries(reports);
  }

  reportAtStop(facts: RunFacts): StopReports {
    const { log, steps } = this.#byName;
    return { log: log.report(facts), steps: steps.report(facts) };
  }

  async finish(facts: RunFacts, signal: AbortSignal): Promise<void> {
    await Promise.all(this.#all.map((collector) => collector.finish?.(facts, signal)));
  }

  shrink(): void {
    for (const collector of this.#all) collector.shrink?.();
  }

  async dispose(): Promise<void> {
    await Promise.all(this.#all.map((collector) => collector.dispose?.()));
  }
}
