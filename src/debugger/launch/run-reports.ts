import type { Reports } from "../api.ts";
import { Collectors } from "../collectors/all.ts";
import type { CollectorSetup, RunFacts } from "../collectors/collector.ts";

/** A run's collectors. A worker gets new ones after each request or failed job, so no cap runs out. */
export class RunReports {
  readonly #setup: CollectorSetup;
  readonly #onRestart: (isPrepared: Promise<void>) => void;
  #collectors: Collectors;
  /** The reports that the client last saw of a failed job, until it sees another event. */
  #failedJob: Reports | undefined;

  constructor(setup: CollectorSetup, onRestart: (isPrepared: Promise<void>) => void) {
    this.#setup = setup;
    this.#onRestart = onRestart;
    this.#collectors = new Collectors(setup);
  }

  get collectors(): Collectors {
    return this.#collectors;
  }

  current(facts: RunFacts): Reports {
    return this.#failedJob ?? this.#collectors.report(facts);
  }

  /** Keeps what led up to a failed job on show, and starts afresh behind it. */
  showFailedJob(facts: RunFacts): void {
    const done = this.#restart();
    this.#failedJob = done.report(facts);
    done.dispose();
  }

  hideFailedJob(): void {
    this.#failedJob = undefined;
  }

  /** Takes over what the server of this run's request has gathered. */
  takeFrom(server: RunReports): void {
    this.#collectors.dispose();
    this.#collectors = server.#restart();
  }

  #restart(): Collectors {
    const taken = this.#collectors;
    this.#collectors = new Collectors(this.#setup);
    this.#onRestart(this.#collectors.prepare().catch(() => {}));
    return taken;
  }
}
