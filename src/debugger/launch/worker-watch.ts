import type { ThrowRecord } from "../api.ts";
import type { WorkerWait } from "../collectors/collector.ts";
import type { BindingRequest } from "../session/bindings.ts";
import type { Halt } from "../session/halt.ts";
import type { SessionObserver } from "../session/observer.ts";
import { WorkerRounds } from "./worker-rounds.ts";

const LISTENS = ["stream_socket_server", "socket_listen"];
const ACCEPTS = ["stream_socket_accept", "stream_select", "socket_accept", "socket_select"];
const SLEEPS = [
  "sleep",
  "usleep",
  "time_nanosleep",
  "time_sleep_until",
  "Redis::blPop",
  "Redis::brPop",
];
/** A framework catches and throws again on the way up, so a failure is told once that has ceased. */
const UNWINDING_MS = 250;

interface WorkerWatchOptions {
  /** Unless the launch declared a worker, the waits are watched only once a socket listens. */
  readonly isDeclared: boolean;
  readonly onIdle: () => void;
  readonly onCatch: () => void;
  readonly onWait: (wait: WorkerWait) => void;
  readonly throws: () => readonly ThrowRecord[];
  readonly activity: () => number;
}

/**
 * Follows a long-lived process through the built-ins in which it waits for work. A running engine
 * reads no commands, and a signal would cut its wait short. So it is made to halt as each wait
 * returns, and takes up new breakpoints there, before the work begins.
 */
export class WorkerWatch {
  /** A job has failed, and the client has not seen that yet. */
  hasUntoldFailure = false;
  readonly rounds: WorkerRounds;
  readonly #options: WorkerWatchOptions;
  #hasWaited = false;
  #hasCaught = false;
  #failure: ThrowRecord | undefined;
  #isServer = false;
  #isIdle = false;
  #acceptedAt = -Infinity;
  /** The stack's height in the loop that waits for work. */
  #loopHeight: number | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(options: WorkerWatchOptions) {
    this.#options = options;
    this.rounds = new WorkerRounds(options.activity);
  }

  get isServer(): boolean {
    return this.#isServer;
  }

  /** The process has gone back to waiting since its last stop, and no failure is about to be told. */
  get isIdle(): boolean {
    return this.#isIdle && (this.#timer === undefined || !this.latestFailure());
  }

  /** When the process last woke for a connection, by `performance.now()`. */
  get acceptedAt(): number {
    return this.#acceptedAt;
  }

  observe(): SessionObserver {
    // Before Xdebug 3.2 a function has a call or a return breakpoint, so the two take turns.
    let type: "call" | "return" = "call";
    return {
      bindings: () =>
        this.#options.isDeclared || this.#isServer
          ? [...bindingsOf("call", LISTENS), ...bindingsOf(type, [...ACCEPTS, ...SLEEPS])]
          : bindingsOf("call", LISTENS),
      onHalt: async (halt) => {
        if (!await this.#isLoopWait(halt)) return;
        this.#noteWait();
        const beginsWait = type === "call";
        if (!this.#isServer) this.rounds.end({ beginsWait });
        [type, this.#isIdle] = ["return", true];
        if (beginsWait || this.rounds.hasUntoldWork) this.#options.onIdle();
      },
      onStop: () => {
        type = "call";
        this.#isIdle = false;
        return Promise.resolve();
      },
    };
  }

  latestFailure(): ThrowRecord | undefined {
    return this.#options.throws().findLast((record) => this.#endedAJob(record));
  }

  /** Whether the queue said so, or the exception came out of project code to a library or to the loop. */
  #endedAJob({ frames, caught, failedJob }: ThrowRecord): boolean {
    if (failedJob || !caught) return failedJob !== undefined;
    const unwound = frames.slice(0, Math.max(0, frames.length - caught.height));
    return unwound.some(({ isProject }) => isProject) &&
      (!caught.frame.isProject || caught.height <= (this.#loopHeight ?? 1) + 1);
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  /** Notes what the halt shows. A wait higher on the stack than the loop's is part of a job. */
  async #isLoopWait(halt: Halt): Promise<boolean> {
    const mayHaveFailed = halt.arrivedBy !== undefined || halt.hasFailedJob;
    if (mayHaveFailed && (this.#options.isDeclared || this.#isServer)) this.#noteCatch();
    const { name = "", type } = halt.hit ?? {};
    this.#isServer ||= LISTENS.includes(name);
    if (!ACCEPTS.includes(name) && !SLEEPS.includes(name)) return false;
    if (type === "return" && ACCEPTS.includes(name)) this.#acceptedAt = performance.now();
    const { length: height } = await halt.frames();
    this.#loopHeight = Math.min(height, this.#loopHeight ?? height);
    return height === this.#loopHeight;
  }

  /** A server may wait several times within one request, so only its first wait is told. */
  #noteWait(): void {
    // A poll may throw and catch by itself, as Laravel's does for a key that its cache lacks.
    const earlier = this.#failure;
    if (this.#hasCaught) this.#failure = this.latestFailure();
    const wait = {
      isServer: this.#isServer,
      hasFailed: this.#failure !== undefined && this.#failure !== earlier,
      mayHaveFailed: this.#timer !== undefined || this.hasUntoldFailure,
    };
    if (!this.#isServer || !this.#hasWaited) this.#options.onWait(wait);
    [this.#hasWaited, this.#hasCaught] = [true, false];
  }

  #noteCatch(): void {
    this.#hasCaught = true;
    this.close();
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.#options.onCatch();
    }, UNWINDING_MS);
  }
}

function bindingsOf(type: "call" | "return", names: readonly string[]): BindingRequest[] {
  return names.map((name) => ({ type, name }));
}
