import type { Engine } from "../../dbgp/engine.ts";
import { PROCESS } from "../../php/facts.ts";
import type { BindingRequest, FunctionHit } from "./bindings.ts";
import type { SessionObserver } from "./observer.ts";

const HANDLING = ["pcntl_signal", "pcntl_async_signals"];
const ALARM = "pcntl_alarm";

/**
 * Keeps a script's signals as they would be without a debugger. A pause by signal needs asynchronous
 * signals, so the script gets that setting back as soon as it deals with signals itself. Its alarm
 * stands still during a stop, since a queue worker kills itself when the alarm of a job rings.
 */
export class SignalObserver implements SessionObserver {
  readonly #engine: Engine;
  #requests: readonly (BindingRequest & { readonly name: string })[];
  #usesAlarm = false;
  #holdsAlarm = false;

  constructor(engine: Engine, isOurCommand: boolean) {
    this.#engine = engine;
    const pausesBySignal = isOurCommand && engine.info.controlSocket === undefined;
    this.#requests = [ALARM, ...pausesBySignal ? HANDLING : []]
      .map((name) => ({ type: "call", name, isQuiet: true }));
  }

  bindings(): readonly BindingRequest[] {
    return this.#requests;
  }

  async onFunctionHit({ name }: FunctionHit): Promise<void> {
    if (!this.#requests.some((request) => request.name === name)) return;
    if (name === ALARM) this.#usesAlarm = true;
    else if (await this.#engine.call<boolean>(PROCESS.call("returnSignals")) === false) return;
    const settled = name === ALARM ? [ALARM] : HANDLING;
    this.#requests = this.#requests.filter((request) => !settled.includes(request.name));
  }

  async onStop(): Promise<void> {
    if (!this.#usesAlarm) return;
    this.#holdsAlarm = await this.#engine.call<boolean>(PROCESS.call("holdAlarm")) === true;
  }

  /** Commands run in order, so the reply need not be awaited. */
  onResume(): void {
    if (this.#holdsAlarm) this.#engine.call(PROCESS.call("releaseAlarm")).catch(() => {});
    this.#holdsAlarm = false;
  }
}
