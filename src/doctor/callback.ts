import * as z from "zod";
import type { WaitOptions } from "../deadline.ts";
import { DebugPort } from "../host/port.ts";
import { failed, type Finding, ok, type Step } from "./finding.ts";
import { firewallStep, runtimeAdvice } from "./network.ts";
import CALLBACK_PHP from "./php/callback.php" with { type: "text" };
import type { PortState } from "./port.ts";
import { answerIn, complaintOf, probe, withQuestion } from "./probe.ts";
import type { ExaminedPhp } from "./examined-php.ts";

const HOST_NAME = "host.docker.internal";
const LOOPBACK = /^(localhost|127\.[\d.]+|::1)$/;
const UNRESOLVED = /getaddrinfo|parse address/;
const CONNECT_MS = { least: 400, most: 2000 };

const DialResult = z.object({
  isReached: z.boolean(),
  /** Empty when the connection was accepted, by whoever it may be. */
  error: z.string(),
  gateway: z.string(),
  subnet: z.string(),
  /** The other addresses that reached us. */
  others: z.array(z.string()),
  isComplete: z.boolean().default(false),
});
type DialResult = z.infer<typeof DialResult> & { readonly host: string; readonly port: number };

/**
 * Has PHP dial us at its `client_host`, or at `host`. Gives `undefined` when time ran out before
 * anything was learnt.
 */
export async function checkCallback(
  subject: ExaminedPhp,
  { state, host = subject.setup.get("client_host").value }: { state: PortState; host?: string },
  wait: WaitOptions,
): Promise<Finding | undefined> {
  const { setup, project, settings, remedy } = subject;
  const dialled = await dial(subject, state, host, wait);
  if (!dialled) return undefined;
  const check = setup.isServer ? "server" : "callback";
  const who = setup.isServer ? "The web server's PHP" : "PHP";
  if (typeof dialled === "string") {
    return failed(check, `${who} could not try a callback: ${dialled}.`);
  }
  if (dialled.isReached) return ok(check, `${who} reaches xdbg at ${host}:${dialled.port}`);
  const origin = remedy.describe(setup.get("client_host").origin, setup);
  const discovers = /^(1|on|true|yes)$/i.test(setup.get("discover_client_host").value);
  const sentences = [
    `${who} cannot reach xdbg at ${host}:${dialled.port} (xdebug.client_host, ${origin}): ` +
    `${symptomOf(dialled)}.`,
    project.service && LOOPBACK.test(host) && `In a container, ${host} is the container itself.`,
    discovers &&
    "xdebug.discover_client_host is no way round that: behind a proxy it finds the proxy, and a " +
      "command gives it nothing to go on.",
    dialled.others.length > 0 && `A callback to ${bestOf(dialled)} got through.`,
    (dialled.others.length > 0 || !/timed out/i.test(dialled.error)) &&
    await runtimeAdvice(project, wait),
  ];
  const isShutOut = LOOPBACK.test(settings.dbgHost) && project.service &&
    dialled.others.length === 0;
  const fix = isShutOut
    ? [{ text: `xdbg listens on ${settings.dbgHost} alone: start it with --dbg-host 0.0.0.0` }]
    : await fixFor(dialled, subject, discovers, wait);
  return failed(check, sentences.filter(Boolean).join(" "), ...fix);
}

/** Uses the real port where it can, since a firewall or a tunnel may know no other. */
async function dial(
  { setup, project, settings }: ExaminedPhp,
  state: PortState,
  host: string,
  wait: WaitOptions,
): Promise<DialResult | string | undefined> {
  const greeting = state.kind === "ours" ? "" : crypto.randomUUID();
  const greet = (conn: Deno.TcpConn): void => {
    conn.write(new TextEncoder().encode(greeting)).catch(() => {}).finally(() => conn.close());
  };
  const open = (port: number): DebugPort =>
    new DebugPort({ host: settings.dbgHost, port, onConnection: greet });
  let listener = open(settings.dbgPort);
  if (greeting && !await listener.tryBind()) await (listener = open(0)).tryBind();
  try {
    const { port } = listener;
    const names = project.runtime === "podman" ? ["host.containers.internal"] : [];
    const allowed = Number(setup.get("connect_timeout_ms").value) || 0;
    const ask = {
      host,
      port,
      greeting,
      connectMs: Math.min(Math.max(allowed, CONNECT_MS.least), CONNECT_MS.most),
      others: [...project.service ? [...names, HOST_NAME] : [], "127.0.0.1", ...ownAddresses()],
      // Outside a container the gateway is some router, and none of our business.
      triesGateway: project.service !== undefined,
    };
    const finished = await probe(project, withQuestion(CALLBACK_PHP, ask), wait);
    const answer = answerIn(finished.stdout, DialResult);
    if (answer) return { ...answer, host, port };
    return finished.timedOut ? undefined : complaintOf(finished);
  } finally {
    await listener.release();
  }
}

function ownAddresses(): string[] {
  try {
    return Deno.networkInterfaces().filter(({ family }) => family === "IPv4")
      .map(({ address }) => address).slice(0, 20);
  } catch {
    return []; // Some sandboxes forbid the listing.
  }
}

function symptomOf({ error }: DialResult): string {
  if (!error) return "another program answers there";
  if (UNRESOLVED.test(error)) return "the name does not resolve";
  // The last try of a name is often its IPv6 address, which a container may lack.
  if (/refused|cannot assign/i.test(error)) return "the connection is refused";
  return /timed out/i.test(error) ? "the connection times out" : error.toLowerCase();
}

/** A name outlasts an address, and the gateway is the nearest of those. */
function bestOf({ others, gateway }: DialResult): string | undefined {
  return others.find((one) => /^[a-z]/.test(one)) ??
    [gateway, "127.0.0.1"].find((one) => others.includes(one)) ?? others[0];
}

async function fixFor(
  dialled: DialResult,
  { setup, project, remedy }: ExaminedPhp,
  discovers: boolean,
  wait: WaitOptions,
): Promise<Step[]> {
  const { host, port, gateway, subnet, error, isComplete } = dialled;
  const best = bestOf(dialled);
  const pointAt = (client_host: string, before: Step[] = []): Step[] =>
    remedy.change(setup, {
      ...client_host !== host && { client_host },
      ...discovers && { discover_client_host: "0" },
    }, before);
  const isUnknown = UNRESOLVED.test(error) || LOOPBACK.test(host);
  // The gateway's address changes with the network, so it goes by the name that Docker keeps true.
  if (project.service && (best ? best === gateway : isUnknown)) {
    const entry = `${HOST_NAME}:host-gateway`;
    if (remedy.hasCompose) {
      return pointAt(HOST_NAME, [remedy.addToService("extra_hosts", [`- "${entry}"`])]);
    }
    if (host === HOST_NAME) return [{ text: `Recreate the container with --add-host ${entry}` }];
  }
  if (best) return pointAt(best);
  if (project.service && subnet && isComplete) return [await firewallStep(subnet, port, wait)];
  return [{
    text: `Let port ${port} through any firewall. If PHP runs on another machine, set ` +
      "xdebug.client_host=127.0.0.1 there and open a reverse tunnel: " +
      `ssh -N -R ${port}:127.0.0.1:${port} HOST`,
  }];
}
