import { Disconnected, type Socket } from "../../dbgp/connection.ts";
import { Engine } from "../../dbgp/engine.ts";
import { EXPIRED, within } from "../../deadline.ts";
import { SOCKET_SCHEME } from "../../host/address.ts";
import type { Log } from "../../host/log.ts";
import { isTcp } from "../../host/port.ts";
import { requestHeader } from "../../php/facts.ts";
import { textOf } from "../../php/value.ts";
import { pathFromUri } from "../../project/paths.ts";
import type { CallbackAddress } from "../../trace/sidecar-starter.ts";
import type { EventQueue } from "../events.ts";
import { keepOutOfCoverage } from "./coverage-filter.ts";
import { peek, socketOf } from "./first-bytes.ts";
import { TOKEN_HEADER } from "./request-trigger.ts";
import type { RunRegistry } from "./run-registry.ts";
import { MAX_SESSIONS, type Run } from "./run.ts";

/** Past this many connections that have not yet said who they are, the oldest is closed. */
export const MAX_UNIDENTIFIED = 128;
const TOKEN_WAIT = { timeoutMs: 2000 };
// The token is read by eval, since property_get can crash an FPM worker that was debugged before.
const READ_TOKEN = requestHeader(TOKEN_HEADER);

export interface RouterOptions {
  readonly registry: RunRegistry;
  readonly isAllowed: (address: string) => boolean;
  readonly events: EventQueue;
  readonly log: Log;
  readonly trace: ((line: string) => void) | undefined;
}

/** Serves every connection at once: hands ours to their run, and lets all others go on. */
export class ConnectionRouter {
  readonly #options: RouterOptions;
  readonly #waiting = new Set<Deno.Conn>();
  #lastSession = 0;

  constructor(options: RouterOptions) {
    this.#options = options;
  }

  async admit(conn: Deno.Conn): Promise<void> {
    this.#waiting.add(conn);
    if (this.#waiting.size > MAX_UNIDENTIFIED) this.#closeAll([...this.#waiting].slice(0, 1));
    // Whoever can open a Unix socket is on this machine.
    const address = isTcp(conn) ? conn.remoteAddr.hostname : "127.0.0.1";
    try {
      const socket = await this.#unlessSidecar(conn);
      if (!socket) return;
      const engine = await Engine.greet(socket, this.#options.trace);
      const run = await this.#ownerOf(engine, address);
      if (run && run.trigger.tokenCarrier !== "header") keepOutOfCoverage(engine);
      if (run?.isOpen) await engine.useRealPaths();
      if (run?.isOpen && await run.freshness.refresh(engine)) return;
      // A private server may take the request over, and then connects in this one's place.
      if (run?.isOpen && await run.collectors.instrument?.intercept(engine, addressOf(conn, run))) {
        return;
      }
      if (run?.isOpen && run.live.length < MAX_SESSIONS) {
        return run.adopt(engine, ++this.#lastSession);
      }
      const script = pathFromUri(engine.info.fileUri).slice(0, 300);
      for (const open of this.#options.registry.open) {
        open.sessions.noteStranger(open.codebase.paths.show(script));
      }
      // Never `stop`: that would abort somebody's request.
      await engine.leave("detach");
    } catch (error) {
      conn[Symbol.dispose]();
      if (!(error instanceof Disconnected)) throw error;
      this.#options.log.info(`Dropped a connection from ${address}: ${error.message}.`);
    } finally {
      this.#waiting.delete(conn);
    }
  }

  close(): void {
    this.#closeAll([...this.#waiting]);
  }

  #closeAll(conns: readonly Deno.Conn[]): void {
    for (const conn of conns) {
      this.#waiting.delete(conn);
      conn[Symbol.dispose]();
    }
  }

  /** Sidecars call back on this port, since it is the one that PHP is known to reach. */
  async #unlessSidecar(conn: Deno.Conn): Promise<Socket | undefined> {
    const starters = this.#options.registry.runs
      .flatMap(({ collectors }) => collectors.instrument?.callers ?? [])
      .filter(({ isWaiting }) => isWaiting);
    if (starters.length === 0) return socketOf(conn);
    const { first, socket } = await peek(conn);
    return starters.some((starter) => starter.accept(first, conn)) ? undefined : socket;
  }

  async #ownerOf(engine: Engine, address: string): Promise<Run | undefined> {
    const { registry, isAllowed, events } = this.#options;
    const byCookie = registry.open.find(({ token }) => token === engine.info.cookie);
    // A server in the background, such as `php -S`, gives its own cookie to our requests too.
    if (byCookie && !byCookie.persists) return byCookie;
    if (registry.open.some(({ trigger }) => trigger.tokenCarrier === "header")) {
      const reading = engine.evaluate(READ_TOKEN);
      const value = await within(reading, TOKEN_WAIT);
      const byHeader = registry.open.find(({ token }) =>
        value !== EXPIRED && token === textOf(value)
      );
      if (byHeader) return byHeader;
    }
    if (byCookie) return byCookie;
    // Xdebug cannot stop in `php -r`, so a health check must not use a listen up.
    if (engine.info.fileUri === "dbgp://stdin") return undefined;
    const adopting = registry.open.findLast(({ launch, trigger }) =>
      launch.others || !trigger.tokenCarrier
    );
    if (!adopting || isAllowed(address)) return adopting;
    events.notify({ kind: "peerRefused", address });
    return undefined;
  }
}

function addressOf({ localAddr }: Deno.Conn, { target }: Run): CallbackAddress {
  const clientHost = target?.clientHost;
  if ("hostname" in localAddr) {
    return { host: localAddr.hostname, port: localAddr.port, clientHost };
  }
  return { host: SOCKET_SCHEME + ("path" in localAddr ? localAddr.path : ""), port: 0, clientHost };
}
