import { messageOf } from "../failure.ts";
import { CatalogWatcher } from "./catalog.ts";
import type { ChildExit } from "./child.ts";
import { Client, isRequest } from "./client.ts";
import { ConditionVariable } from "./condition.ts";
import { Handshake } from "./handshake.ts";
import type { ServerCommand } from "./server-command.ts";
import { type ClientState, ServerRelay } from "./server-relay.ts";
import { INTERNAL_ERROR, type RpcError } from "./message.ts";
import { Subscriptions } from "./subscriptions.ts";

/** `Infinity` means never. */
export interface Timing {
  readonly restartEveryMs: number;
  readonly graceMs: number;
  readonly startTimeoutMs: number;
}

const FIRST_BACK_OFF_MS = 250;
const MAX_BACK_OFF_MS = 5000;
/** A server that lived this long ends a row of crashes, even if nobody called it. */
const HEALTHY_AFTER_MS = 10_000;
const FLUSH_MS = 500;

/** Why a server's life ended. */
interface ServerEnding {
  readonly reason: string;
  /** When new requests began to wait. */
  readonly since: number;
  readonly crashed: boolean;
  readonly exit?: ChildExit;
}

/** Decides when a server starts and ends. One runs at a time, as it may hold a lock or a port. */
export class Supervisor {
  readonly #launch: ServerCommand;
  readonly #timing: Timing;
  readonly #changes = new ConditionVariable();
  readonly #client = new Client(this.#changes);
  readonly #subscriptions = new Subscriptions();
  readonly #clientState: ClientState = {
    changes: this.#changes,
    client: this.#client,
    handshake: new Handshake(),
    subscriptions: this.#subscriptions,
    catalog: new CatalogWatcher((text) => this.#client.send(text), this.#subscriptions),
  };
  #crashesInARow = 0;
  #changedFile: string | undefined;
  #stopReason: string | undefined;

  constructor(launch: ServerCommand, timing: Timing) {
    this.#launch = launch;
    this.#timing = timing;
  }

  sourceChanged(path: string): void {
    this.#changedFile = path;
    this.#changes.notify();
  }

  stop(reason: string): void {
    this.#stopReason ??= reason;
    this.#changes.notify();
  }

  /** Resolves when the last server has ended and every request has had its answer. */
  async run(): Promise<void> {
    const client = this.#client;
    this.#stopWhenClientLeaves();
    let last: ServerEnding | undefined;
    do {
      last = await this.#runServer(last);
      if (last.crashed) await this.#backOff(last);
    } while (!this.#isFinished());
    client.refuseHeldRequests({
      code: INTERNAL_ERROR,
      message: "Cannot answer: xdbg supervise is shutting down. Connect again.",
    });
    for (const reply of this.#subscriptions.closingReplies()) client.send(reply);
    client.log(`shut down (${this.#stopReason ?? "end of input"})`);
    await this.#changes.until(() => client.stdout.flushed || this.#stopReason);
    await this.#changes.until(() => client.stdout.flushed && client.stderr.flushed, FLUSH_MS);
  }

  async #stopWhenClientLeaves(): Promise<void> {
    this.#changes.until(() => this.#client.stdout.broken).then(() => this.stop("stdout closed"));
    await this.#client.read();
    setTimeout(() => this.stop("end of input, grace time over"), this.#timing.graceMs);
  }

  #isFinished(): boolean {
    const { inputEnded, pending } = this.#client;
    return this.#stopReason !== undefined || (inputEnded && pending.empty);
  }

  async #runServer(previous: ServerEnding | undefined): Promise<ServerEnding> {
    const startedAt = performance.now();
    this.#changedFile = undefined;
    let relay: ServerRelay;
    try {
      relay = new ServerRelay(this.#launch, this.#clientState);
    } catch (error) {
      return { reason: `could not start (${messageOf(error)})`, since: startedAt, crashed: true };
    }

    const defect = await this.#replayHandshake(relay);
    let plan: string | undefined;
    if (!defect && !relay.gone && !this.#stopReason) {
      this.#logStart(relay, previous);
      plan = await this.#serve(relay);
    }
    const since = performance.now();
    if (plan) await this.#finishCalls(relay, plan);
    const crashed = defect !== undefined || relay.gone;
    if (!crashed || relay.hasAnswered || (!defect && since - startedAt > HEALTHY_AFTER_MS)) {
      this.#crashesInARow = 0;
    }

    const exit = await relay.end();
    const reason = crashed
      ? defect ?? `crashed with ${statusOf(exit)}`
      : this.#stopReason ?? plan ?? "end of input";
    const event = crashed ? reason : `was stopped (${reason}) and ended with ${statusOf(exit)}`;
    const advice = plan && !crashed ? " Raise --grace for calls that take this long." : "";
    relay.abandonCalls(
      errorOf(
        `Cannot finish this request: the server ${event}. ` +
          `It is not sent again, and may have had effects.${advice}`,
        exit,
      ),
      { crashed },
    );
    return { reason, since, crashed, exit };
  }

  /** Returns what is wrong with a server that lives but does not get ready. */
  async #replayHandshake(relay: ServerRelay): Promise<string | undefined> {
    const { startTimeoutMs } = this.#timing;
    let outcome: { defect: string | undefined } | undefined;
    relay.replayHandshake().then((defect) => {
      outcome = { defect };
      this.#changes.notify();
    });
    const inTime = await this.#changes.until(
      () => outcome || relay.gone || this.#stopReason,
      startTimeoutMs,
    );
    if (inTime) return outcome?.defect;
    return `did not answer the handshake within the --start-timeout of ${startTimeoutMs / 1000} s`;
  }

  #logStart({ pid }: ServerRelay, previous: ServerEnding | undefined): void {
    const { program, args, cwd } = this.#launch;
    this.#client.log(
      previous
        ? `restarted (${previous.reason}) in ${Math.round(performance.now() - previous.since)} ms` +
          `: pid ${pid}, buffer ${this.#client.pending.use}`
        : `started ${[program, ...args].join(" ")} in ${cwd}: pid ${pid}`,
    );
  }

  /** Returns the reason for a planned restart, if that is what ends the service. */
  async #serve(relay: ServerRelay): Promise<string | undefined> {
    relay.open();
    // Once stdin has ended, a server that waits for the client would wait for ever.
    const isOver = (): unknown =>
      relay.gone || this.#stopReason || (this.#isFinished() && (relay.idle || relay.awaitsClient));
    await this.#changes.until(() => isOver() || this.#changedFile, this.#timing.restartEveryMs);
    if (isOver()) return undefined;
    return this.#changedFile ? `${this.#changedFile} changed` : "scheduled";
  }

  async #finishCalls(relay: ServerRelay, plan: string): Promise<void> {
    const { graceMs } = this.#timing;
    relay.hold();
    if (relay.idle) return;
    this.#client.log(`restarting (${plan}): waiting up to ${graceMs / 1000} s for calls in flight`);
    await this.#changes.until(() => relay.idle || relay.gone || this.#stopReason, graceMs);
  }

  /** Returns at once after a single crash, so that new requests only wait for the restart. */
  async #backOff({ reason, exit }: ServerEnding): Promise<void> {
    const client = this.#client;
    const count = ++this.#crashesInARow;
    if (count === 1) return client.log(`the server ${reason}`);
    const delayMs = Math.min(FIRST_BACK_OFF_MS * 2 ** (count - 2), MAX_BACK_OFF_MS);
    client.log(`the server ${reason}; ${count} failures in a row, next try in ${delayMs} ms`);
    const refusal = errorOf(
      `Cannot run this request: the server ${reason}, and has failed ${count} times in a row. ` +
        "It is being restarted; fix the cause and call again.",
      exit,
    );
    const retryAt = performance.now() + delayMs;
    const isCutShort = (): unknown => this.#changedFile || this.#isFinished();
    client.refuseHeldRequests(refusal);
    while (!isCutShort() && performance.now() < retryAt) {
      await this.#changes.until(
        () => client.pending.has(isRequest) || isCutShort(),
        retryAt - performance.now(),
      );
      if (!this.#changedFile) client.refuseHeldRequests(refusal);
    }
  }
}

function statusOf({ exitCode, signal }: ChildExit): string {
  return signal ? `signal ${signal}` : `exit code ${exitCode}`;
}

function errorOf(message: string, exit?: ChildExit): RpcError {
  const stderr = exit?.stderr ? `\nThe end of its stderr:\n${exit.stderr}` : "";
  return { code: INTERNAL_ERROR, message: message + stderr, data: exit };
}
