import type { PostMortem, ThrowsReport } from "../../api.ts";
import type { SessionContext } from "../../session/context.ts";
import type { SessionObserver } from "../../session/observer.ts";
import type { Collector, CollectorSetup, RunFacts } from "../collector.ts";
import { reachedHandler } from "./fate.ts";
import { postMortemOf } from "./post-mortem.ts";
import { ThrowLog } from "./throw-log.ts";
import { ThrowObserver } from "./throw-observer.ts";

/** Follows every exception and fatal error, and chooses the one that made the run fail. */
export class ThrowCollector implements Collector<ThrowsReport> {
  readonly #isWatching: boolean;
  #log = new ThrowLog();
  #final: PostMortem | undefined;

  constructor({ launch }: CollectorSetup) {
    this.#isWatching = !launch.isUndisturbed;
  }

  get hasFindings(): boolean {
    return this.#log.records().some(({ endedTheScript }) => endedTheScript);
  }

  observe(session: SessionContext): SessionObserver[] {
    return this.#isWatching ? [new ThrowObserver(this.#log, session)] : [];
  }

  report(facts: RunFacts): ThrowsReport {
    const records = this.#log.records();
    return {
      records,
      handled: records.filter(reachedHandler),
      postMortem: this.#final ?? postMortemOf(this.#log, facts),
    };
  }

  finish(facts: RunFacts): void {
    this.#final = postMortemOf(this.#log, facts);
  }

  shrink(): void {
    this.#log = new ThrowLog();
  }
}
