import { Disconnected } from "../dbgp/connection.ts";
import { Failure, messageOf } from "../failure.ts";
import type { OutputMode } from "./obstacle.ts";
import type { Probe, ServerFacts } from "./probe.ts";
import { type CallbackAddress, randomName, type SidecarStarter } from "./sidecar-starter.ts";
import type { Sidecar } from "./sidecar.ts";

/** How a request that ran in a private server differed from one in the real server. */
export interface ServerDifference {
  /** `php-fpm`, `Apache` or `php -S`. */
  readonly kind: string;
  /** The real server's `PHP_SAPI`, if the private one's was another. */
  readonly replacedSapi: string | undefined;
  /** The caches in shared memory, which started empty. */
  readonly caches: readonly string[];
  readonly missingExtensions: readonly string[];
}

export interface ServerOrder {
  readonly probe: Probe;
  /** Where Xdebug reached us. */
  readonly address: CallbackAddress;
  readonly mode: OutputMode;
  readonly starter: SidecarStarter;
}

/** A copy of the real server with one more Xdebug mode, for one request. A sidecar runs it. */
export class PrivateServer {
  readonly #name: string;
  readonly #real: ServerFacts;
  #sidecar: Sidecar | undefined;
  #kind = "";
  #own: ServerFacts | undefined;

  constructor(name: string, real: ServerFacts) {
    this.#name = name;
    this.#real = real;
  }

  get sidecar(): Sidecar | undefined {
    return this.#sidecar;
  }

  get difference(): ServerDifference {
    const [real, own] = [this.#real, this.#own ?? this.#real];
    return {
      kind: this.#kind,
      replacedSapi: own.sapi === real.sapi ? undefined : real.sapi,
      caches: real.caches,
      missingExtensions: real.extensions.filter((name) => !own.extensions.includes(name)),
    };
  }

  /** Afterwards it listens, and has the request, but waits for `go`. */
  async start(order: ServerOrder): Promise<void> {
    const { starter, probe, address } = order;
    let sidecar: Sidecar;
    try {
      sidecar = await starter.fromScript(probe, address, true);
    } catch (first) {
      if (first instanceof Disconnected) throw first;
      return await starter.throughPrefix(address).then((other) => this.#serve(other, order, true))
        .catch((second) => {
          if (second instanceof Disconnected) throw second;
          throw new Failure(`${messageOf(first)}, and ${messageOf(second)}`);
        });
    }
    await this.#serve(sidecar, order, false);
  }

  go(): void {
    this.#sidecar?.go();
  }

  /** True if the script with these facts runs in this server. */
  claims(facts: ServerFacts): boolean {
    if (!facts.privateFolder.endsWith(this.#name)) return false;
    this.#own = facts;
    return true;
  }

  async #serve(sidecar: Sidecar, order: ServerOrder, changesUser: boolean): Promise<void> {
    const key = randomName();
    const serving = { name: this.#name, key, changesUser, settings: this.#settings(order) };
    try {
      this.#kind = await sidecar.serve(serving, (address) => order.probe.handOver(address, key));
      this.#sidecar = sidecar;
    } catch (error) {
      // The real worker's shutdown function waits for the sidecar.
      await sidecar.close();
      throw error;
    }
  }

  #settings({ mode }: ServerOrder): Record<string, string> {
    const { modes, triggers } = this.#real;
    const isTriggered = triggers.includes(mode === "profile" ? "XDEBUG_TRIGGER" : "XDEBUG_SESSION");
    // The application sees the difference that `develop` and `coverage` make.
    const kept = modes.filter((name) => name === "develop" || name === "coverage");
    return {
      "xdebug.mode": [...new Set(["debug", mode, ...kept])].join(),
      // With `yes`, a preload script connects and is traced too.
      "xdebug.start_with_request": isTriggered ? "trigger" : "yes",
      "xdebug.trigger_value": "",
      // A request that does not connect would run with nothing to show for it.
      "xdebug.connect_timeout_ms": "5000",
      "xdebug.profiler_output_name": "profile",
      "xdebug.collect_assignments": "0",
      "xdebug.use_compression": "0",
      // The real server's compiled scripts are not to be read or written.
      "opcache.file_cache": "",
      "opcache.file_cache_only": "0",
    };
  }
}
