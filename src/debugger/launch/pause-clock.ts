/** Tells whether a run has spent most of its time with a script paused. */
export class PauseClock {
  readonly #begunAt = performance.now();
  #pausedMs = 0;
  #pausedSince: number | undefined;

  get isMostlyPaused(): boolean {
    return this.#pausedMs > (performance.now() - this.#begunAt) / 2;
  }

  note(isPaused: boolean): void {
    const now = performance.now();
    this.#pausedMs += now - (this.#pausedSince ?? now);
    this.#pausedSince = isPaused ? now : undefined;
  }
}
