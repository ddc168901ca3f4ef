import { messageOf } from "../../failure.ts";
import type { PathMap } from "../../project/paths.ts";
import { Profiler } from "../../trace/profiler.ts";
import type { ProfileReport } from "../api.ts";
import type { SessionContext } from "../session/context.ts";
import type { SessionObserver } from "../session/observer.ts";
import type { Collector, CollectorSetup, EngineSettings, RunFacts } from "./collector.ts";

const READING_MS = 5 * 60_000;

/** Has PHP write a profile, a trace or coverage, and reads it when the run has ended. */
export class ProfileCollector implements Collector<ProfileReport | undefined> {
  readonly engineSettings: EngineSettings | undefined;
  /** The profiler is there for as long as its files may be. */
  #profiler: Profiler | undefined;
  #paths: () => PathMap;
  #report: ProfileReport | undefined;

  constructor(
    { launch: { profile }, codebase: { container, paths }, canSetEngine }: CollectorSetup,
  ) {
    const profiler = profile &&
      new Profiler({ ...profile, container, isCommand: canSetEngine });
    this.#profiler = profiler;
    this.#paths = () => paths;
    this.engineSettings = profiler && { modes: profiler.modes, config: profiler.xdebugConfig };
  }

  observe({ engine, files }: SessionContext): SessionObserver[] {
    const profiler = this.#profiler;
    if (!profiler) return [];
    // The session learns the real paths of symlinked folders only after this.
    this.#paths = () => files.paths;
    return [{ start: () => profiler.attach(engine) }];
  }

  report(): ProfileReport | undefined {
    return this.#report;
  }

  async finish(_: RunFacts, signal: AbortSignal): Promise<void> {
    const profiler = this.#profiler;
    if (!profiler) return;
    this.#profiler = undefined;
    try {
      const wait = { timeoutMs: READING_MS, signal };
      this.#report = { profile: await profiler.collect(this.#paths(), wait) };
    } catch (error) {
      if (!signal.aborted) this.#report = { failure: messageOf(error) };
    }
  }

  async dispose(): Promise<void> {
    await this.#profiler?.discard();
  }
}
