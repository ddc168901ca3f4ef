import { sleep, type WaitOptions } from "../../deadline.ts";
import { Failure } from "../../failure.ts";
import { describeHolder, findPortHolder } from "../../host/port-holder.ts";
import { DebugPort } from "../../host/port.ts";
import type { EventQueue } from "../events.ts";

/** A step resumes within this time, and so spares the port a rebind; a fork gets to connect. */
const LINGER_MS = 50;
const TURN_WAIT_MS = 4000;
const RETRY_MS = 50;

/** `soon`: a session is paused, and may resume in a moment. */
export type PortNeed = "now" | "soon" | "never";

/** Borrows the debug port while a run needs it, or a private one for commands when that is taken. */
export class PortLease {
  readonly #shared: DebugPort;
  readonly #makePort: (port: number) => DebugPort;
  readonly #events: EventQueue;
  #private: DebugPort | undefined;
  #need: PortNeed = "never";
  #timer: ReturnType<typeof setTimeout> | undefined;
  #hasMissed = false;
  #hasToldOfHolder = false;

  constructor(options: {
    host: string;
    port: number;
    onConnection: (conn: Deno.TcpConn) => void;
    events: EventQueue;
  }) {
    this.#makePort = (port) => new DebugPort({ ...options, port });
    this.#shared = this.#makePort(options.port);
    this.#events = options.events;
  }

  /** Waits its turn, since a request or a browser can dial no other port. */
  async takeShared({ timeoutMs, signal }: WaitOptions): Promise<number> {
    this.#forgetNeed();
    const deadline = Date.now() + Math.min(timeoutMs, TURN_WAIT_MS);
    while (!await this.#shared.tryBind()) {
      if (Date.now() >= deadline || signal?.aborted) {
        const { port } = this.#shared;
        throw new Failure(
          `Cannot listen for Xdebug: port ${port} is held by ${
            describeHolder(await findPortHolder(port))
          }. ` +
            "Stop its listening for debug connections and try again. Commands work regardless.",
        );
      }
      await sleep(RETRY_MS, signal);
    }
    return this.#shared.port;
  }

  async takeAny(): Promise<{ port: number; isPrivate: boolean }> {
    this.#forgetNeed();
    if (await this.#shared.tryBind()) return { port: this.#shared.port, isPrivate: false };
    const { port } = this.#shared;
    if (!this.#hasToldOfHolder) {
      this.#hasToldOfHolder = true;
      this.#events.notify({ kind: "privatePort", port, holder: await findPortHolder(port) });
    }
    return { port: await this.takePrivate(), isPrivate: true };
  }

  async takePrivate(): Promise<number> {
    if (this.#private && await this.#private.tryBind()) return this.#private.port;
    await (this.#private = this.#makePort(0)).tryBind();
    return this.#private.port;
  }

  /** Never waits and never fails: a resume must not depend on the port. */
  follow(shared: PortNeed, needsPrivate: boolean): void {
    if (!needsPrivate) this.#private?.release();
    if (shared === this.#need && shared !== "never") return;
    this.#need = shared;
    clearTimeout(this.#timer);
    if (shared === "now") this.#rebind();
    else if (shared === "soon") this.#timer = setTimeout(() => this.#shared.release(), LINGER_MS);
    else this.#shared.release();
  }

  async close(): Promise<void> {
    this.follow("never", false);
    await Promise.all([this.#shared.release(), this.#private?.release()]);
  }

  /** Cancels a pending release, so that the next `follow` acts whatever it asks for. */
  #forgetNeed(): void {
    clearTimeout(this.#timer);
    this.#need = "never";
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
    if (isFirstMiss) this.#events.notify({ kind: "portMissed", port: this.#shared.port });
  }
}
