/**
 * Tells a worker's rounds of work from those in which it only polls. A round lasts from one wait to
 * the next. A poll has queries and output too, so work is a round with more than the quietest had.
 */
export class WorkerRounds {
  /** A round of work has ended, and the client has not seen that yet. */
  hasUntoldWork = false;
  readonly #activity: () => number;
  #atStart = 0;
  /** What the client has moved on from. */
  #passed = 0;
  #quietest: number | undefined;
  #isSkipped = false;

  /** `activity` counts all that the worker has been seen to do so far. */
  constructor(activity: () => number) {
    this.#activity = activity;
  }

  /** After a halt that `beginsWait`, the next comes as that wait returns, with no round between. */
  end({ beginsWait }: { beginsWait: boolean }): void {
    const now = this.#activity();
    if (!this.#isSkipped) {
      this.#quietest = Math.min(now - this.#atStart, this.#quietest ?? Infinity);
      this.hasUntoldWork ||= now - this.#passed > this.#quietest;
    }
    [this.#atStart, this.#passed, this.#isSkipped] = [now, now, beginsWait];
  }

  /** Makes all that has been done so far no news, and with `skipsRound` the rest of this round too. */
  pass({ skipsRound }: { skipsRound: boolean }): void {
    [this.hasUntoldWork, this.#passed] = [false, this.#activity()];
    this.#isSkipped ||= skipsRound;
  }
}
