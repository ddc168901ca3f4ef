import { sleep } from "../deadline.ts";
import { Failure, messageOf } from "../failure.ts";
import { SerialQueue } from "../serial-queue.ts";
import { type ListenAddress, socketPathOf } from "./address.ts";
import type { Platform } from "./shell.ts";
import { listenOnSocket } from "./unix-socket.ts";

export interface DebugPortOptions extends ListenAddress {
  readonly onConnection: (conn: Deno.Conn) => void;
}

interface BoundListener {
  readonly listener: Deno.Listener;
  readonly boundAt: number;
  readonly closing: AbortController;
  readonly accepting: Promise<void>;
}

const ACCEPT_RETRY_MS = 20;
/** WSL2's relay sleeps for a second between its scans, and then has to bind the port on Windows. */
const FORWARDING_MS = 1300;

/** The port or Unix socket that Xdebug dials, borrowed and given back as often as needed. */
export class DebugPort {
  readonly #options: DebugPortOptions;
  #port: number;
  #binding: BoundListener | undefined;
  /** Binding and releasing take turns, so the last call wins. */
  readonly #turns = new SerialQueue();

  constructor(options: DebugPortOptions) {
    this.#options = options;
    this.#port = options.port;
  }

  get port(): number {
    return this.#port;
  }

  get isBound(): boolean {
    return this.#binding !== undefined;
  }

  /** What a socket that was asked for with port 0 adds to the path in `host`. */
  get socketSuffix(): string {
    const { host, port } = this.#options;
    return port === 0 && socketPathOf(host) !== undefined ? `.${this.#port}` : "";
  }

  /** Resolves once PHP can reach the bound port: at once, unless a relay must first notice it. */
  async forwarded(signal?: AbortSignal): Promise<void> {
    if (!this.#options.isRelayed || !this.#binding) return;
    const left = this.#binding.boundAt + FORWARDING_MS - performance.now();
    if (left > 0) await sleep(left, signal);
  }

  /** False when another program holds the port. */
  tryBind(): Promise<boolean> {
    return this.#turns.take(async () => this.isBound || await this.#bind());
  }

  /** Frees the port. Connections that were accepted stay open. */
  release(): Promise<void> {
    return this.#turns.take(async () => {
      const binding = this.#binding;
      this.#binding = undefined;
      binding?.closing.abort();
      binding?.listener.close();
      // The system keeps the port until the pending accept has failed.
      await binding?.accepting;
    });
  }

  async #bind(): Promise<boolean> {
    const { host } = this.#options;
    const path = socketPathOf(host);
    try {
      const listener = path === undefined ? this.#listenOnPort() : await this.#listenOnSocket(path);
      if (!listener) return false;
      const closing = new AbortController();
      const accepting = this.#accept(listener, closing.signal);
      this.#binding = { listener, closing, accepting, boundAt: performance.now() };
      return true;
    } catch (error) {
      if (error instanceof Deno.errors.AddrInUse) return false;
      if (error instanceof Failure) throw error;
      const [where, flags] = path ? [path, ""] : [`${host}:${this.#port}`, " and --dbg-port"];
      throw new Failure(
        `Cannot listen on ${where}: ${messageOf(error)}. Check --dbg-host${flags}.`,
      );
    }
  }

  #listenOnPort(): Deno.Listener | undefined {
    const port = this.#port;
    const rivals = port === 0 ? [] : rivalAddresses(this.#options, Deno.build.os);
    if (rivals.some((address) => isHeld(address, port))) return undefined;
    const listener = Deno.listen({ hostname: this.#options.host, port });
    this.#port = listener.addr.port;
    return listener;
  }

  #listenOnSocket(path: string): Promise<Deno.Listener | undefined> {
    // Xdebug ignores the port of a socket, so any number can stand for a private one.
    this.#port ||= 1024 + Math.floor(Math.random() * 60_000);
    return listenOnSocket(path + this.socketSuffix);
  }

  async #accept(listener: Deno.Listener, closing: AbortSignal): Promise<void> {
    while (!closing.aborted) {
      let conn: Deno.Conn | undefined;
      try {
        conn = await listener.accept();
        if (isTcp(conn)) conn.setNoDelay(true);
        this.#options.onConnection(conn);
      } catch {
        // An open connection that nobody serves would block PHP.
        conn?.[Symbol.dispose]();
        // Out of descriptors, say: retrying at once would spin.
        if (!conn && !closing.aborted) await sleep(ACCEPT_RETRY_MS, closing);
      }
    }
  }
}

export function isTcp(conn: Deno.Conn): conn is Deno.TcpConn {
  return conn.localAddr.transport === "tcp";
}

/**
 * macOS and Windows let two programs bind one port on overlapping addresses, and one of them then
 * takes the other's connections. Only the very same address is refused, so these are tried first.
 * On any system, a listener on `::1` takes what PHP sends to `localhost`.
 */
export function rivalAddresses(
  { host, sharesLoopback }: Pick<ListenAddress, "host" | "sharesLoopback">,
  platform: Platform,
): string[] {
  const isWildcard = host === "0.0.0.0" || host === "::";
  return [
    ...platform === "linux" ? [] : ["0.0.0.0", "::", ...isWildcard ? ["127.0.0.1"] : []],
    ...sharesLoopback && (isWildcard || host === "127.0.0.1") ? ["::1"] : [],
  ].filter((rival) => rival !== host);
}

/** Asks by binding: a connection would show up in the holder's IDE as a broken session. */
function isHeld(hostname: string, port: number): boolean {
  try {
    Deno.listen({ hostname, port }).close();
    return false;
  } catch (error) {
    return error instanceof Deno.errors.AddrInUse;
  }
}
