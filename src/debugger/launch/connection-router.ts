import { Disconnected } from "../../dbgp/connection.ts";
import { Engine } from "../../dbgp/engine.ts";
import { EXPIRED, within } from "../../deadline.ts";
import type { Log } from "../../host/log.ts";
import { requestHeader } from "../../php/snippets.ts";
import { textOf } from "../../php/value.ts";
import { pathFromUri } from "../../project/paths.ts";
import type { Notice } from "../run/notice.ts";
import { MAX_SESSIONS, type Run } from "./run.ts";
import { TOKEN_HEADER } from "./trigger.ts";

/** Past this many connections that have not yet said who they are, the oldest is closed. */
export const MAX_UNIDENTIFIED = 128;
const TOKEN_PATIENCE = { timeoutMs: 2000 };
// By eval: property_get can crash an FPM worker that was debugged before.
const READ_TOKEN = requestHeader(TOKEN_HEADER);

export interface DoormanOptions {
  readonly openRuns: () => readonly Run[];
  readonly isAllowed: (address: string) => boolean;
  readonly notify: (notice: Notice) => void;
  readonly log: Log;
  readonly trace: ((line: string) => void) | undefined;
}

/** Serves every connection at once: hands ours to their run, and lets all others go on. */
export class ConnectionRouter {
  readonly #options: DoormanOptions;
  readonly #waiting = new Set<Deno.TcpConn>();

  constructor(options: DoormanOptions) {
    this.#options = options;
  }

  async admit(conn: Deno.TcpConn): Promise<void> {
    this.#waiting.add(conn);
    if (this.#waiting.size > MAX_UNIDENTIFIED) this.#turnAway([...this.#waiting].slice(0, 1));
    const address = conn.remoteAddr.hostname;
    try {
      const socket = {
        read: conn.read.bind(conn),
        write: conn.write.bind(conn),
        close: () => conn[Symbol.dispose](),
      };
      const engine = await Engine.greet(socket, this.#options.trace);
      const run = await this.#ownerOf(engine, address);
      if (run?.isOpen && run.live.length < MAX_SESSIONS) {
        return run.adopt(engine, { isOurCommand: engine.info.cookie === run.token });
      }
      const script = pathFromUri(engine.info.fileUri).slice(0, 300);
      for (const open of this.#options.openRuns()) {
        open.noteStranger(open.codebase.paths.show(script));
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
    this.#turnAway([...this.#waiting]);
  }

  #turnAway(conns: readonly Deno.TcpConn[]): void {
    for (const conn of conns) {
      this.#waiting.delete(conn);
      conn[Symbol.dispose]();
    }
  }

  async #ownerOf(engine: Engine, address: string): Promise<Run | undefined> {
    const { openRuns, isAllowed, notify } = this.#options;
    const byCookie = openRuns().find(({ token }) => token === engine.info.cookie);
    if (byCookie) return byCookie;
    if (openRuns().some(({ plan }) => plan.trigger.kind === "request")) {
      const reading = engine.evaluate(READ_TOKEN);
      const value = await within(reading, TOKEN_PATIENCE);
      const byHeader = openRuns().find(({ token }) => value !== EXPIRED && token === textOf(value));
      if (byHeader) return byHeader;
    }
    const adopting = openRuns().findLast(({ adoptsAny }) => adoptsAny);
    if (!adopting || isAllowed(address)) return adopting;
    notify({ kind: "peerRefused", address });
    return undefined;
  }
}
