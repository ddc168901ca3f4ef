import type { AccessRefusal, Effect } from "../../api.ts";
import type { BindingRequest, FunctionHit } from "../../session/bindings.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { readRefusal } from "../refusal.ts";
import { withRole } from "./origin.ts";
import type { EffectSetup } from "./setup.ts";

const DENIALS = withRole("denials");
const REQUESTS = DENIALS.map((name): BindingRequest => ({ type: "call", name }));
/** A list may ask about each of its rows. */
const MAX_DENIALS = 50;

/** Keeps the last check of access that said no, since code often answers that with a bare 403. */
export class DenialObserver implements SessionObserver {
  readonly #setup: EffectSetup;
  #count = 0;
  #last: { refusal: AccessRefusal | undefined; query: Effect | undefined } | undefined;

  constructor(setup: EffectSetup) {
    this.#setup = setup;
  }

  /** The last denial, unless the script has gone on to another query since. */
  get latest(): AccessRefusal | undefined {
    const { refusal, query } = this.#last ?? {};
    const isFresh = this.#count < MAX_DENIALS && query === this.#setup.log.latestQuery;
    return refusal && isFresh ? { ...refusal, isEarlier: true } : undefined;
  }

  /** A server's next request has nothing to do with the checks of one that succeeded. */
  forget(): void {
    this.#last = undefined;
  }

  bindings(): readonly BindingRequest[] {
    return this.#count < MAX_DENIALS ? REQUESTS : [];
  }

  async onFunctionHit({ type, name }: FunctionHit): Promise<void> {
    if (type !== "call" || !DENIALS.includes(name) || this.#count++ >= MAX_DENIALS) return;
    const refusal = await readRefusal(name, this.#setup.session);
    this.#last = { refusal, query: this.#setup.log.latestQuery };
  }
}
