import { sleep, type WaitOptions } from "../../deadline.ts";
import { Failure } from "../../failure.ts";
import { describeAddress, type ListenAddress } from "../../host/address.ts";
import { describeHolder, findHolder } from "../../host/port-holder.ts";
import { DebugPort } from "../../host/port.ts";
import type { EventQueue } from "../events.ts";

/** A step resumes within this time, and so spares the port a rebind; a fork gets to connect. */
const LINGER_MS = 50;
/** Behind a relay each bind costs over a second, so the port is kept for the agent's next call. */
const RELAYED_LINGER_MS = 8000;
const TURN_WAIT_MS = 4000;
const RETRY_MS = 50;

/** `soon`: a session is paused, and may resume in a moment. */
export type PortNeed = "now" | "soon" | "never";

export interface LeasedPort {
  readonly port: number;
  readonly isPrivate: boolean;
  /** What a private socket adds to the usual one's name. */
  readonly socketSuffix: string;
}

/** Borrows the debug port while a run needs it, or a private one for commands when that is taken. */
export class PortLease {
  readonly #address: ListenAddress;
  readonly #shared: DebugPort;
  readonly #makePort: (port: number) => DebugPort;
  readonly #events: EventQueue;
  /** How long a port is kept once no run needs it. */
  readonly #keptMs: number;
  #private: DebugPort | undefined;
  /** `undefined` while a launch takes the port, so that the next `follow` acts whatever it asks for. */
  #need: PortNeed | undefined = "never";
  #timer: ReturnType<typeof setTimeout> | undefined;
  #privateTimer: ReturnType<typeof setTimeout> | undefined;
  #hasMissed = false;
  #hasToldOfHolder = false;

  constructor(
    address: ListenAddress,
    { onConnection, events }: { onConnection: (conn: Deno.Conn) => void; events: EventQueue },
  ) {
    this.#address = address;
    this.#makePort = (port) => new DebugPort({ ...address, port, onConnection });
    this.#shared = this.#makePort(address.port);
    this.#events = events;
    this.#keptMs = address.isRelayed ? RELAYED_LINGER_MS : 0;
  }

  /** Waits its turn, since a request or a browser can dial no other port. */
  async takeShared({ timeoutMs, signal }: WaitOptions): Promise<LeasedPort> {
    this.#forgetNeed();
    // The holder may be another xdbg, which keeps the port as long as this one would.
    const deadline = Date.now() + Math.min(timeoutMs, TURN_WAIT_MS + this.#keptMs);
    while (!await this.#shared.tryBind()) {
      if (Date.now() >= deadline || signal?.aborted) {
        const holder = describeHolder(await findHolder(this.#address));
        throw new Failure(
          `Cannot listen for Xdebug: ${describeAddress(this.#address)} is held by ${holder}. ` +
            "Stop its listening for debug connections and try again. Commands work regardless.",
        );
      }
      await sleep(RETRY_MS, signal);
    }
    return await this.#onceForwarded(this.#shared, signal);
  }

  async takeAny(wait: WaitOptions): Promise<LeasedPort> {
    this.#forgetNeed();
    if (await this.#shared.tryBind()) return await this.#onceForwarded(this.#shared, wait.signal);
    if (!this.#hasToldOfHolder) {
      this.#hasToldOfHolder = true;
      const address = this.#address;
      this.#events.notify({ kind: "privatePort", address, holder: await findHolder(address) });
    }
    return await this.takePrivate(wait);
  }

  async takePrivate({ signal }: WaitOptions): Promise<LeasedPort> {
    this.#keepPrivate();
    if (!this.#private || !await this.#private.tryBind()) {
      await (this.#private = this.#makePort(0)).tryBind();
    }
    return await this.#onceForwarded(this.#private, signal);
  }

  /** Behind a relay, a script that went on at once would find no port for its redirect or child. */
  async retakeForResume({ signal }: WaitOptions): Promise<void> {
    if (!this.#address.isRelayed || this.#need !== "soon") return;
    this.follow("now", this.#private?.isBound ?? false);
    if (await this.#shared.tryBind().catch(() => false)) await this.#shared.forwarded(signal);
  }

  /** Never waits and never fails: a resume must not depend on the port. */
  follow(shared: PortNeed, needsPrivate: boolean): void {
    if (needsPrivate) this.#keepPrivate();
    else if (this.#keptMs === 0) this.#private?.release();
    else if (this.#private?.isBound) {
      this.#privateTimer ??= setTimeout(() => this.#private?.release(), this.#keptMs);
    }
    if (shared === this.#need) return;
    this.#need = shared;
    clearTimeout(this.#timer);
    const lingerMs = Math.max(this.#keptMs, shared === "soon" ? LINGER_MS : 0);
    if (shared === "now") this.#rebind();
    else if (lingerMs === 0) this.#shared.release();
    else this.#timer = setTimeout(() => this.#shared.release(), lingerMs);
  }

  /** Frees a port that is only being kept for a later run. */
  async releaseKept(): Promise<void> {
    if (this.#need === "never" || this.#need === "soon") await this.#shared.release();
  }

  async close(): Promise<void> {
    this.#forgetNeed();
    clearTimeout(this.#privateTimer);
    await Promise.all([this.#shared.release(), this.#private?.release()]);
  }

  async #onceForwarded(taken: DebugPort, signal: AbortSignal | undefined): Promise<LeasedPort> {
    await taken.forwarded(signal);
    const { port, socketSuffix } = taken;
    return { port, socketSuffix, isPrivate: taken !== this.#shared };
  }

  #keepPrivate(): void {
    clearTimeout(this.#privateTimer);
    this.#privateTimer = undefined;
  }

  #forgetNeed(): void {
    clearTimeout(this.#timer);
    this.#need = undefined;
  }

  async #rebind(): Promise<void> {
    const isBound = await this.#shared.tryBind().catch(() => false);
    const isFirstMiss = !isBound && !this.#hasMissed;
    this.#hasMissed = !isBound;
    if (isBound) return;
    if (this.#need === "now") {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#rebind(), RETRY_MS);
    }
    if (isFirstMiss) this.#events.notify({ kind: "portMissed", address: this.#address });
  }
}
