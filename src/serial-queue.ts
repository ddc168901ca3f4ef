/** Runs work one piece at a time, in the order asked. A piece that fails holds up no other. */
export class SerialQueue {
  #last: Promise<unknown> = Promise.resolve();
  #open = 0;

  get isBusy(): boolean {
    return this.#open > 0;
  }

  take<T>(work: () => T | Promise<T>): Promise<T> {
    this.#open++;
    const result = this.#last.then(work).finally(() => this.#open--);
    this.#last = result.catch(() => {});
    return result;
  }
}
