/**
 * Tells a worker's rounds of work from those in which it only polls. A round lasts from one wait to
 * the next. A poll has queries and output too, so work is a round with more than the quietest had.
 */
export class WorkerRounds {
  /** A round of work has ended, and the client has not seen that yet. */
  hasUntoldWork = false;
  readonly #activity: () => number;
  #atStart = 0;
  #quietest = Infinity;
  #isSkipped = false;

  /** `activity` counts all that the worker has been seen to do so far. */
  constructor(activity: () => number) {
    this.#activity = activity;
  }

  /** After a halt that `beginsWait`, the next comes as that wait returns, with no round between. */
  end({ beginsWait }: { beginsWait: boolean }): void {
    const now = this.#activity();
    if (!this.#isSkipped) {
      this.hasUntoldWork ||= this.#isWork();
      this.#quietest = Math.min(now - this.#atStart, this.#quietest);
    }
    [this.#atStart, this.#isSkipped] = [now, beginsWait];
  }

  /** Makes the work so far no news, with that of a job under way. `skipsRound` says that one is. */
  pass({ skipsRound }: { skipsRound: boolean }): void {
    this.hasUntoldWork = false;
    this.#isSkipped ||= skipsRound || this.#isWork();
  }

  #isWork(): boolean {
    return this.#activity() - this.#atStart > this.#quietest;
  }
}
