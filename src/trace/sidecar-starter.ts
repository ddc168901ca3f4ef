import { EXPIRED, within } from "../deadline.ts";
import { Failure } from "../failure.ts";
import type { Container } from "../host/container.ts";
import type { RunningProcess } from "../host/process.ts";
import CONNECT from "../php/scripts/sidecar/connect.php" with { type: "text" };
import { Obstacle } from "./obstacle.ts";
import type { Probe } from "./probe.ts";
import { Sidecar } from "./sidecar.ts";

/** Most of it is for a slow exec prefix. */
const CALL_BACK = { timeoutMs: 10_000 };
const EXIT_WAIT = { timeoutMs: 1000 };
const CODE = CONNECT.replace("<?php", "");
/** The ini files stay, for `xdebug.client_host`. This line means the same to sh and cmd.exe. */
const COMMAND = "php -d auto_prepend_file= -d open_basedir= -d disable_functions= " +
  `-d opcache.enable_cli=0 -r "eval(getenv('XDBG_SIDECAR'));"`;

/** Where Xdebug reached us, and so where a sidecar can. */
export interface CallbackAddress {
  /** Our own address, or `unix://` and the path of our socket. */
  readonly host: string;
  readonly port: number;
  /** The `client_host` that the run's command was given in place of its PHP's own. */
  readonly clientHost: string | undefined;
}

export function randomName(): string {
  return `xdbg-${crypto.randomUUID().replaceAll("-", "").slice(0, 20)}`;
}

function hostAndPort({ host, port }: { host: string; port: number }): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Starts the sidecars of one run, and takes their calls on the debug port. */
export class SidecarStarter {
  readonly #container: Container;
  /** By the greeting that each will send. */
  readonly #awaited = new Map<string, (conn: Deno.Conn) => void>();
  readonly #sidecars: Sidecar[] = [];
  readonly #processes: RunningProcess[] = [];

  constructor(container: Container) {
    this.#container = container;
  }

  get isWaiting(): boolean {
    return this.#awaited.size > 0;
  }

  get sidecars(): readonly Sidecar[] {
    return this.#sidecars;
  }

  /** True if the connection's first bytes are those of one of our sidecars. */
  accept(greeting: string, conn: Deno.Conn): boolean {
    const take = this.#awaited.get(greeting);
    this.#awaited.delete(greeting);
    take?.(conn);
    return take !== undefined;
  }

  /** As a process of the debugged PHP's own. `reached` is where Xdebug reached us. */
  fromScript(probe: Probe, reached: CallbackAddress, endsWithRequest: boolean): Promise<Sidecar> {
    return this.#start(async (env) => {
      // A client_host such as xdebug://gateway means nothing to PHP itself.
      const addresses = [...(await probe.facts()).addresses, hostAndPort(reached)];
      await probe.startSidecar({ ...env, XDBG_ADDRESSES: addresses.join(" ") }, endsWithRequest);
      return undefined;
    });
  }

  /**
   * Through the exec prefix. This process may have more rights than the debugged one, which
   * therefore has no say in whom it calls.
   */
  throughPrefix(reached: CallbackAddress): Promise<Sidecar> {
    const { port } = reached;
    const host = this.#container.isLocal ? reached.host : reached.clientHost;
    const addresses = host ? hostAndPort({ host, port }) : "";
    return this.#start(async (more) => {
      const env = { ...more, XDEBUG_MODE: "off", XDBG_ADDRESSES: addresses, XDBG_PORT: `${port}` };
      const process = this.#container.start({ command: COMMAND, env, xdebugConfig: "" });
      this.#processes.push(process);
      const { code } = await process.exited;
      const said = process.stdout.text().trim() || process.stderr.text().trim();
      return `php failed behind the exec prefix: ${said || `exit code ${code}`}`;
    });
  }

  /** A sidecar may still have a request to see through, so its process is left to end by itself. */
  async close(): Promise<void> {
    await Promise.all(this.#sidecars.splice(0).map((sidecar) => sidecar.close()));
    for (const process of this.#processes) process.disown();
  }

  /** A process outlives its closed connection by a moment, in which it removes its folder. */
  async awaitExits(): Promise<void> {
    await within(Promise.all(this.#processes.map(({ exited }) => exited)), EXIT_WAIT);
  }

  /** `launch` may end in the reason why no call will come. */
  async #start(
    launch: (env: Record<string, string>) => Promise<string | undefined>,
  ): Promise<Sidecar> {
    const greeting = randomName();
    const call = Promise.withResolvers<Deno.Conn>();
    this.#awaited.set(greeting, call.resolve);
    launch({ XDBG_SIDECAR: CODE, XDBG_GREETING: greeting }).then(
      (reason) => reason && call.reject(new Obstacle("failed", reason)),
      (error) => call.reject(error),
    );
    try {
      const conn = await within(call.promise, CALL_BACK);
      if (conn === EXPIRED) throw new Failure("xdbg's process beside PHP did not call back");
      const sidecar = await Sidecar.boot(conn);
      this.#sidecars.push(sidecar);
      return sidecar;
    } finally {
      this.#awaited.delete(greeting);
    }
  }
}
