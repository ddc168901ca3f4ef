import * as z from "zod";
import type { WaitOptions } from "../deadline.ts";
import CALLBACK_PHP from "../php/scripts/callback.php" with { type: "text" };
import { type ListenAddress, socketPathOf } from "./address.ts";
import type { Container } from "./container.ts";
import { DebugPort } from "./port.ts";
import { answerIn, complaintOf, probe, withQuestion } from "./probe.ts";

export const HOST_NAME = "host.docker.internal";
const CONNECT_MS = { least: 400, most: 2000 };

const Dialled = z.object({
  /** The `client_host` that was tried first. */
  host: z.string(),
  isReached: z.boolean(),
  /** Empty when the connection was accepted, by whoever it may be. */
  error: z.string(),
  gateway: z.string(),
  subnet: z.string(),
  /** The other addresses that reached us. */
  others: z.array(z.string()),
  isComplete: z.boolean().default(false),
});
export type Callback = z.infer<typeof Dialled> & { readonly port: number };

export interface CallbackOrder {
  readonly address: ListenAddress;
  /** What PHP is to dial. By default, its own `xdebug.client_host`. */
  readonly host?: string;
  readonly connectMs?: number;
  /** This process already listens at `address`, and greets nobody. */
  readonly isListening?: boolean;
  /** The names that our socket may have where PHP runs. */
  readonly socketNames: readonly string[];
}

/**
 * Has PHP dial us, and where that fails, try the host's other addresses. Gives PHP's complaint when
 * it could not try, and `undefined` when time ran out before anything was learnt.
 */
export async function tryCallback(
  container: Container,
  { address, host, connectMs = 0, isListening = false, socketNames }: CallbackOrder,
  wait: WaitOptions,
): Promise<Callback | string | undefined> {
  const greeting = isListening ? "" : crypto.randomUUID();
  const onConnection = (conn: Deno.Conn): void => {
    conn.write(new TextEncoder().encode(greeting)).catch(() => {}).finally(() => conn.close());
  };
  // The real port is used where it can be, since a firewall or a tunnel may know no other.
  let listener = new DebugPort({ ...address, onConnection });
  if (greeting && !await listener.tryBind()) {
    await (listener = new DebugPort({ ...address, port: 0, onConnection })).tryBind();
  }
  try {
    await listener.forwarded(wait.signal);
    const { port, socketSuffix } = listener;
    const isSocket = socketPathOf(address.host) !== undefined;
    const ask = {
      host,
      port,
      socketSuffix,
      greeting,
      connectMs: Math.min(Math.max(connectMs, CONNECT_MS.least), CONNECT_MS.most),
      others: isSocket ? socketNames : otherAddresses(container),
      // Outside a container the gateway is some router, and none of our business.
      triesGateway: container.isInEngine && !isSocket,
    };
    const finished = await probe({ container }, withQuestion(CALLBACK_PHP, ask), wait);
    const answer = answerIn(finished.stdout, Dialled);
    if (answer) return { ...answer, port };
    return finished.timedOut ? undefined : complaintOf(finished);
  } finally {
    await listener.release();
  }
}

/** A name outlasts an address, and the gateway is the nearest of those. */
export function bestOther({ others, gateway }: Callback): string | undefined {
  return others.find((one) => /^[a-z]/.test(one)) ??
    [gateway, "127.0.0.1"].find((one) => others.includes(one)) ?? others[0];
}

/** PHP on another machine is not led across the network, which DBGp would cross in the clear. */
function otherAddresses({ isInEngine, isInPodman }: Container): string[] {
  if (!isInEngine) return ["127.0.0.1"];
  const names = isInPodman ? ["host.containers.internal", HOST_NAME] : [HOST_NAME];
  return [...names, "127.0.0.1", ...ownAddresses()];
}

function ownAddresses(): string[] {
  try {
    return Deno.networkInterfaces().filter(({ family }) => family === "IPv4")
      .map(({ address }) => address).slice(0, 20);
  } catch {
    return []; // Some sandboxes forbid the listing.
  }
}
