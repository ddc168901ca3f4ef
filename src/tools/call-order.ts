import { within } from "../deadline.ts";
import { Failure } from "../failure.ts";

/** Longer than any call's default, and shorter than the minute after which clients give up. */
const TURN_WAIT_MS = 45_000;
/** `detach` follows a step that was sent with it, but is also the way out of a long wait. */
const DETACH_WAIT_MS = 2000;
/** The tools that an agent reaches for while another call hangs. */
const NEVER_WAITING = ["status", "pause", "stop"];

/** Clients send a model's calls together, and the model means them one after the other. */
export class CallOrder {
  /** The ends of the calls that are under way or waiting, oldest first. */
  readonly #open = new Set<Promise<void>>();

  /** Does `work` once the earlier calls have ended. One that takes too long is passed. */
  async take<T>(name: string, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    if (NEVER_WAITING.includes(name)) return await work();
    const earlier = [...this.#open];
    const { promise: ended, resolve: end } = Promise.withResolvers<void>();
    const timeoutMs = name === "detach" ? DETACH_WAIT_MS : TURN_WAIT_MS;
    this.#open.add(ended);
    try {
      for (const other of earlier) await within(other, { timeoutMs, signal });
      if (signal?.aborted) throw new Failure(`Cannot call ${name}: the call was cancelled.`);
      return await work();
    } finally {
      this.#open.delete(ended);
      end();
    }
  }
}
