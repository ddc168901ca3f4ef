import type { Capture } from "./capture.ts";
import type { Exchange, ResponseHead } from "./http.ts";

/** An exchange whose first response may be thrown away, for that of the same request sent again. */
export class ResendableExchange implements Exchange {
  readonly finished: Promise<{ error?: string }>;
  #current: Exchange;
  #state: "first" | "discarded" | "last" = "first";

  constructor(send: () => Exchange) {
    this.#current = send();
    this.finished = this.#current.finished.then((ending) => {
      const isDiscarded = this.#state === "discarded";
      this.#state = "last";
      return isDiscarded ? (this.#current = send()).finished : ending;
    });
  }

  get head(): ResponseHead | undefined {
    return this.#state === "discarded" ? undefined : this.#current.head;
  }

  get body(): Capture {
    return this.#current.body;
  }

  /** False if it is too late for that, or if this is the second try. */
  discard(): boolean {
    if (this.#state !== "first") return false;
    this.#state = "discarded";
    return true;
  }

  abort(): void {
    this.#state = "last";
    this.#current.abort();
  }
}
