import { PROCESS } from "../../php/facts.ts";
import type { BindingRequest, FunctionHit } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import type { SessionObserver } from "./observer.ts";

const NAMES = ["pcntl_signal", "pcntl_async_signals"];
const REQUESTS = NAMES.map((name): BindingRequest => ({ type: "call", name, isQuiet: true }));

/**
 * A pause by signal needs asynchronous signals, under which a script's own handlers would interrupt
 * it anywhere. So the script gets that setting back as soon as it deals with signals itself.
 */
export class SignalObserver implements SessionObserver {
  readonly #engine: SessionContext["engine"];
  #isWatching: boolean;

  constructor({ engine }: SessionContext, isOurCommand: boolean) {
    this.#engine = engine;
    this.#isWatching = isOurCommand && engine.info.controlSocket === undefined;
  }

  bindings(): readonly BindingRequest[] {
    return this.#isWatching ? REQUESTS : [];
  }

  async onFunctionHit({ name }: FunctionHit): Promise<void> {
    if (!this.#isWatching || !NAMES.includes(name)) return;
    this.#isWatching = await this.#engine.call<boolean>(PROCESS.call("returnSignals")) === false;
  }
}
