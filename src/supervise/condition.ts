/** A condition variable: whoever changes shared state calls `notify`, and waiters look again. */
export class ConditionVariable {
  readonly #waiters = new Set<() => void>();

  notify(): void {
    for (const look of this.#waiters) look();
  }

  /** Resolves with true once `holds` does, or with false when the time is up. */
  until(holds: () => unknown, timeoutMs = Infinity): Promise<boolean> {
    if (holds()) return Promise.resolve(true);
    return new Promise((resolve) => {
      const finish = (held: boolean): void => {
        clearTimeout(timer);
        this.#waiters.delete(look);
        resolve(held);
      };
      const look = (): void => {
        if (holds()) finish(true);
      };
      const timer = timeoutMs < Infinity ? setTimeout(() => finish(false), timeoutMs) : undefined;
      this.#waiters.add(look);
    });
  }
}
