import { messageOf } from "../../failure.ts";
import type { Instrument } from "../../trace/instrument.ts";
import { Profiler } from "../../trace/profiler.ts";
import type { ProfileReport } from "../api.ts";
import type { SessionContext } from "../session/context.ts";
import type { SessionObserver } from "../session/observer.ts";
import type { Collector, CollectorSetup, EngineSettings, RunFacts } from "./collector.ts";
import { InstrumentedRun } from "./instrumented.ts";

const READING_MS = 5 * 60_000;

/** Has PHP write a profile, a trace or coverage, and reads it when the run has ended. */
export class ProfileCollector implements Collector<ProfileReport | undefined> {
  readonly #profiler: Profiler | undefined;
  readonly #run: InstrumentedRun | undefined;
  #report: ProfileReport | undefined;

  constructor(setup: CollectorSetup) {
    const { launch: { profile }, container, settings } = setup;
    if (!profile) return;
    this.#profiler = new Profiler({ ...profile, container, maxBytes: settings.maxTraceBytes });
    this.#run = new InstrumentedRun(this.#profiler.instrument, setup);
  }

  get instrument(): Instrument | undefined {
    return this.#run?.instrument;
  }

  get engineSettings(): EngineSettings | undefined {
    return this.#run?.engineSettings;
  }

  observe(session: SessionContext): SessionObserver[] {
    return this.#run ? [this.#run.observe(session)] : [];
  }

  report(): ProfileReport | undefined {
    return this.#report;
  }

  async finish(_: RunFacts, signal: AbortSignal): Promise<void> {
    if (!this.#profiler || !this.#run) return;
    try {
      const wait = { timeoutMs: READING_MS, signal };
      const profile = await this.#profiler.collect(this.#run.code, wait);
      this.#report = { profile, instrument: this.#run.report() };
    } catch (error) {
      if (!signal.aborted) this.#report = { failure: messageOf(error) };
    } finally {
      await this.dispose();
    }
  }

  async dispose(): Promise<void> {
    await this.instrument?.dispose();
  }
}
