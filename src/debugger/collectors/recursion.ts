import { sleep } from "../../deadline.ts";
import type { Container } from "../../host/container.ts";
import { PROCESS } from "../../php/facts.ts";
import type { DeepStack } from "../api.ts";
import type { SessionContext } from "../session/context.ts";
import type { Halt } from "../session/halt.ts";
import type { SessionObserver } from "../session/observer.ts";
import type { Collector, CollectorSetup } from "./collector.ts";

/** A script that ends sooner costs no watching process. Filling its stack takes ten times as long. */
const UNWATCHED_MS = 200;
/** A process in a container outlives its exec, so each one watches only this long. */
const WATCH_MS = 60_000;
/** Twice the usual stack, which is about 60,000 calls. */
const DEEP_KILOBYTES = 16 * 1024;

/**
 * Notes the stack of a command that recurses with nothing to end it but a crash, after which the
 * engine can tell nothing. So the stack's size is watched from outside, and PHP is halted once.
 */
export class RecursionCollector implements Collector<DeepStack | undefined> {
  readonly #container: Container;
  readonly #isWatching: boolean;
  readonly #observers = new Set<RecursionObserver>();
  #found: DeepStack | undefined;

  constructor({ launch, container, canSetEngine }: CollectorSetup) {
    this.#container = container;
    this.#isWatching = canSetEngine && !launch.isUndisturbed && !launch.profile;
  }

  observe(session: SessionContext): SessionObserver[] {
    if (!this.#isWatching) return [];
    const observer = new RecursionObserver(session, this.#container, (deep) => this.#found = deep);
    this.#observers.add(observer);
    session.engine.closed.then(() => observer.end()).then(() => this.#observers.delete(observer));
    return [observer];
  }

  report(): DeepStack | undefined {
    return this.#found;
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.#observers].map((observer) => observer.end()));
  }
}

class RecursionObserver implements SessionObserver {
  readonly #session: SessionContext;
  readonly #container: Container;
  readonly #onFound: (deep: DeepStack) => void;
  readonly #ended = new AbortController();
  #watching: Promise<void> | undefined;
  #hasInterrupted = false;

  constructor(session: SessionContext, container: Container, onFound: (deep: DeepStack) => void) {
    this.#session = session;
    this.#container = container;
    this.#onFound = onFound;
  }

  start(): Promise<void> {
    this.#watching = this.#watch().catch(() => {});
    return Promise.resolve();
  }

  async onHalt(halt: Halt): Promise<void> {
    const { callStack, engine } = this.#session;
    if (!callStack.mayBeHuge || halt.hit) return;
    this.#onFound({ depth: await engine.stackDepth(), frames: await halt.frames() });
    callStack.mayBeHuge = false;
    await engine.call(PROCESS.call("reduceStack"));
  }

  takeInterrupt(): boolean {
    const wasOurs = this.#hasInterrupted;
    this.#hasInterrupted = false;
    return wasOurs;
  }

  async end(): Promise<void> {
    this.#ended.abort();
    await this.#watching;
  }

  async #watch(): Promise<void> {
    const { engine, callStack, interrupt } = this.#session;
    if (!await engine.call<boolean>(PROCESS.call("lacksRecursionLimit"))) return;
    const { signal } = this.#ended;
    const { pid, cookie: token = "" } = engine.info;
    while (engine.runningMs < UNWATCHED_MS && !signal.aborted) {
      await sleep(UNWATCHED_MS / 2, signal);
    }
    for (let isDeep = false; !isDeep;) {
      const until = performance.now() + WATCH_MS / 2;
      const target = { pid, token, kilobytes: DEEP_KILOBYTES };
      isDeep = await this.#container.awaitDeepStack(target, { timeoutMs: WATCH_MS, signal });
      // A watch that ends early has lost its process, or cannot run at all.
      if (signal.aborted || (!isDeep && performance.now() < until)) return;
    }
    // The size is the greatest that the stack has had, and a paused script is past that.
    if (!engine.isRunning) return;
    this.#hasInterrupted = callStack.mayBeHuge = true;
    if (!await interrupt()) this.#hasInterrupted = callStack.mayBeHuge = false;
  }
}
