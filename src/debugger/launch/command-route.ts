import type { WaitOptions } from "../../deadline.ts";
import { type ListenAddress, localClientHost, socketPathOf } from "../../host/address.ts";
import { bestOther, tryCallback } from "../../host/callback.ts";
import type { Container } from "../../host/container.ts";
import type { Codebase } from "../../project/codebase.ts";
import { socketNamesOf } from "../../project/socket-names.ts";
import type { EventQueue } from "../events.ts";

const CALLBACK_MS = 8000;

/** How a command's PHP reaches xdbg. */
export interface CommandRoute {
  /** The `client_host` to give it. Without one, it keeps its own. */
  readonly clientHost?: string;
  /** Another program gets what PHP sends to the usual port, as an IDE on Windows does under WSL2. */
  readonly isPortTaken?: boolean;
}

/** Finds out once for each container, since a command cannot be run again to try another address. */
export class CommandRoutes {
  readonly #known = new WeakMap<Container, CommandRoute>();
  readonly #events: EventQueue;

  constructor(events: EventQueue) {
    this.#events = events;
  }

  async find(
    { container, paths }: Pick<Codebase, "container" | "paths">,
    address: ListenAddress,
    { timeoutMs, signal }: WaitOptions,
  ): Promise<CommandRoute> {
    if (container.isLocal) return { clientHost: localClientHost(address.host) };
    const known = this.#known.get(container);
    if (known) return known;
    const order = { address, socketNames: socketNamesOf(address.host, paths) };
    const wait = { timeoutMs: Math.min(timeoutMs, CALLBACK_MS), signal };
    const callback = await tryCallback(container, order, wait);
    if (callback === undefined) return {};
    let route: CommandRoute = {};
    if (typeof callback !== "string") {
      const { host, isReached, error } = callback;
      const other = bestOther(callback);
      if (other) this.#events.notify({ kind: "otherClientHost", own: host, given: other });
      // The name of a private socket is made from that of the usual one.
      const own = isReached && socketPathOf(host) ? host : undefined;
      route = { clientHost: other ?? own, isPortTaken: !isReached && !other && !error };
    }
    this.#known.set(container, route);
    return route;
  }
}
