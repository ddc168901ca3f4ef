import { sleep } from "../deadline.ts";
import { Failure, messageOf } from "../failure.ts";
import { SerialQueue } from "../serial-queue.ts";
import type { Platform } from "./shell.ts";

export interface DebugPortOptions {
  readonly host: string;
  /** 0 takes any free port, which is then kept. */
  readonly port: number;
  readonly onConnection: (conn: Deno.TcpConn) => void;
}

interface BoundListener {
  readonly listener: Deno.TcpListener;
  readonly closing: AbortController;
  readonly accepting: Promise<void>;
}

const ACCEPT_RETRY_MS = 20;

/** The port that Xdebug dials, borrowed and given back as often as needed. */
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

  /** False when another program holds the port. */
  tryBind(): Promise<boolean> {
    return this.#turns.take(() => this.isBound || this.#bind());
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

  #bind(): boolean {
    const { host } = this.#options;
    const port = this.#port;
    const rivals = port === 0 ? [] : rivalAddresses(host, Deno.build.os);
    if (rivals.some((address) => isHeld(address, port))) return false;
    try {
      const listener = Deno.listen({ hostname: host, port });
      const closing = new AbortController();
      this.#port = listener.addr.port;
      this.#binding = { listener, closing, accepting: this.#accept(listener, closing.signal) };
      return true;
    } catch (error) {
      if (error instanceof Deno.errors.AddrInUse) return false;
      throw new Failure(
        `Cannot listen on ${host}:${port}: ${messageOf(error)}. Check --dbg-host and --dbg-port.`,
      );
    }
  }

  async #accept(listener: Deno.TcpListener, closing: AbortSignal): Promise<void> {
    while (!closing.aborted) {
      let conn: Deno.TcpConn | undefined;
      try {
        conn = await listener.accept();
        conn.setNoDelay(true);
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

/**
 * macOS and Windows let two programs bind one port on overlapping addresses, and one of them then
 * takes the other's connections. Only the very same address is refused, so these are tried first.
 */
export function rivalAddresses(host: string, platform: Platform): string[] {
  if (platform === "linux") return [];
  const isWildcard = host === "0.0.0.0" || host === "::";
  return ["0.0.0.0", "::", ...(isWildcard ? ["127.0.0.1"] : [])].filter((rival) => rival !== host);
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
