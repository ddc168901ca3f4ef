import type { EngineBreak } from "../../dbgp/packets.ts";
import { PROCESS } from "../../php/facts.ts";
import type { Place } from "../../project/place.ts";
import type { LiftedTimeLimit } from "../api.ts";
import type { BindingRequest, FunctionHit } from "../session/bindings.ts";
import type { SessionContext } from "../session/context.ts";
import type { SessionObserver } from "../session/observer.ts";
import type { Collector, CollectorSetup } from "./collector.ts";

const SET_TIME_LIMIT = { type: "call", name: "set_time_limit", isQuiet: true } as const;
/** A loop may renew its limit at every turn. After this many calls we no longer know the limit. */
const MAX_CALLS = 100;

/** Finds the scripts that ran past a time limit that would have applied without a debugger. */
export class TimeLimitCollector implements Collector<LiftedTimeLimit | undefined> {
  readonly #isWatching: boolean;
  readonly #live = new Set<TimeLimitObserver>();
  #found: LiftedTimeLimit | undefined;

  constructor({ launch }: CollectorSetup) {
    // A trace or a profile makes a script many times slower, so its time says nothing.
    this.#isWatching = !launch.isUndisturbed && !launch.trace && !launch.track && !launch.profile;
  }

  observe(session: SessionContext): SessionObserver[] {
    if (!this.#isWatching) return [];
    const observer = new TimeLimitObserver(session);
    this.#live.add(observer);
    session.engine.closed.then(() => {
      this.#found ??= observer.excess();
      this.#live.delete(observer);
    });
    return [observer];
  }

  report(): LiftedTimeLimit | undefined {
    return this.#found ?? [...this.#live].map((observer) => observer.excess()).find(Boolean);
  }
}

class TimeLimitObserver implements SessionObserver {
  readonly #session: SessionContext;
  #limit: { seconds: number; place?: Place; fromMs: number } | undefined;
  #exceeded: LiftedTimeLimit | undefined;
  #calls = 0;

  constructor(session: SessionContext) {
    this.#session = session;
  }

  start(): Promise<void> {
    // Not awaited, so that it travels with the first resume.
    this.#session.engine.call<number>(PROCESS.call("configuredTimeLimit")).then(
      (seconds = 0) => this.#limit ??= { seconds, fromMs: 0 },
      () => {},
    );
    return Promise.resolve();
  }

  bindings(): BindingRequest[] {
    return this.#calls < MAX_CALLS ? [SET_TIME_LIMIT] : [];
  }

  async onFunctionHit(
    { name }: FunctionHit,
    engineBreak: EngineBreak,
  ): Promise<void> {
    if (name !== SET_TIME_LIMIT.name) return;
    const { engine, files } = this.#session;
    this.#exceeded = this.excess();
    const seconds = await engine.call<number>(PROCESS.call("askedTimeLimit")) ?? 0;
    this.#limit = {
      seconds: ++this.#calls < MAX_CALLS ? seconds : 0,
      place: files.place(engineBreak),
      fromMs: engine.runningMs,
    };
  }

  excess(): LiftedTimeLimit | undefined {
    if (this.#exceeded || !this.#limit) return this.#exceeded;
    const { seconds, place, fromMs } = this.#limit;
    const ranMs = this.#session.engine.runningMs - fromMs;
    return seconds > 0 && ranMs > seconds * 1000 ? { seconds, place, ranMs } : undefined;
  }
}
