import type { Run } from "../debugger/launch/run.ts";
import { formatProfile } from "../format/profile.ts";
import { formatStatus } from "../format/response.ts";
import { lines } from "../format/text.ts";
import type { Profiler } from "../trace/profiler.ts";

/** Profiled runs whose files are still in the container: one may outlast the call that began it. */
export class Profiles {
  readonly #pending = new Map<Run, Profiler>();
  readonly #summaries = new WeakMap<Run, Promise<string>>();

  add(run: Run, profiler: Profiler): void {
    this.#pending.set(run, profiler);
  }

  /** For a run that has ended; `undefined` if it was not profiled. */
  summary(run: Run): Promise<string> | undefined {
    const profiler = this.#pending.get(run);
    this.#pending.delete(run);
    if (profiler) this.#summaries.set(run, summarise(run, profiler));
    return this.#summaries.get(run);
  }

  /** Removes the files of runs that nobody will ask about any more. */
  async discard(isAbandoned: (run: Run) => boolean): Promise<void> {
    await Promise.all(
      [...this.#pending].filter(([run]) => isAbandoned(run)).map(([run, profiler]) => {
        this.#pending.delete(run);
        return profiler.discard();
      }),
    );
  }
}

async function summarise(
  { action, dismissal, firstSession, codebase }: Run,
  profiler: Profiler,
): Promise<string> {
  const profile = formatProfile(
    await profiler.collect(),
    firstSession?.files.paths ?? codebase.paths,
  );
  const head = dismissal === "stopped" ? "stopped" : "stopping: script finished";
  return lines(action ? `${head}, ${formatStatus(action)}` : head, profile);
}
