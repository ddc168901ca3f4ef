import { basename, dirname } from "node:path";
import type { WaitOptions } from "../deadline.ts";
import { isWsl2, listenAddressOf, SOCKET_SCHEME, socketPathOf } from "../host/address.ts";
import { bestOther, type Callback, HOST_NAME, tryCallback } from "../host/callback.ts";
import { joinWords } from "../project/detect/presets.ts";
import { socketNamesOf } from "../project/socket-names.ts";
import type { ExaminedPhp } from "./examined-php.ts";
import { failed, type Finding, ok, type Step } from "./finding.ts";
import { firewallStep, runtimeAdvice } from "./network.ts";
import type { PortState } from "./port.ts";

const LOOPBACK = /^(localhost|127\.[\d.]+|::1)$/;
const UNRESOLVED = /getaddrinfo|parse address/;
const SOCKET_FOLDER = "/run/xdbg";

export interface CallbackFinding {
  readonly finding: Finding;
  /** PHP's own `client_host` failed, but commands are given an address that got through. */
  readonly sparesCommands: boolean;
}

/**
 * Has PHP dial us at its `client_host`, or at `host`. Gives `undefined` when time ran out before
 * anything was learnt.
 */
export async function checkCallback(
  subject: ExaminedPhp,
  { state, host = subject.setup.get("client_host").value }: { state: PortState; host?: string },
  wait: WaitOptions,
): Promise<CallbackFinding | undefined> {
  const { setup, project, settings, remedy } = subject;
  const callback = await tryCallback(project.container, {
    address: listenAddressOf(settings, project.container),
    host,
    connectMs: Number(setup.get("connect_timeout_ms").value) || 0,
    isListening: state.kind === "ours",
    socketNames: socketNamesOf(settings.dbgHost, remedy.mounts),
  }, wait);
  if (!callback) return undefined;
  const check = setup.isServer ? "server" : "callback";
  const who = setup.isServer ? "The web server's PHP" : "PHP";
  if (typeof callback === "string") {
    const finding = failed(check, `${who} could not try a callback: ${callback}.`);
    return { finding, sparesCommands: false };
  }
  const where = socketPathOf(host) ? host : `${host}:${callback.port}`;
  if (callback.isReached) {
    return { finding: ok(check, `${who} reaches xdbg at ${where}`), sparesCommands: false };
  }
  const origin = remedy.describe(setup.get("client_host").origin, setup);
  const best = bestOther(callback);
  const isTcp = !socketPathOf(host) && !socketPathOf(settings.dbgHost);
  const sentences = [
    `${who} cannot reach xdbg at ${where} (xdebug.client_host, ${origin}): ` +
    `${symptomOf(callback, settings.dbgHost)}.`,
    project.service && LOOPBACK.test(host) && `In a container, ${host} is the container itself.`,
    discovers(subject) &&
    "xdebug.discover_client_host is no way round that: behind a proxy it finds the proxy, and a " +
      "command gives it nothing to go on.",
    best && `A callback to ${best} got through${setup.isServer ? "" : ", and commands use that"}.`,
    isTcp && (best || !/timed out/i.test(callback.error)) && await runtimeAdvice(project, wait),
  ];
  const fix = socketFix(callback, subject) ?? await portFix(callback, subject, wait);
  const finding = failed(check, sentences.filter(Boolean).join(" "), ...fix);
  return { finding, sparesCommands: best !== undefined || !callback.error };
}

function discovers({ setup }: ExaminedPhp): boolean {
  return /^(1|on|true|yes)$/i.test(setup.get("discover_client_host").value);
}

function symptomOf({ host, error }: Callback, dbgHost: string): string {
  if (!error) return "another program answers there";
  const [dialled, listened] = [socketPathOf(host), socketPathOf(dbgHost)];
  if (dialled && !listened) return "xdbg listens on a port, and not on that socket";
  if (listened && !dialled) return `xdbg listens on the socket ${listened} alone`;
  if (UNRESOLVED.test(error)) return "the name does not resolve";
  // The last try of a name is often its IPv6 address, which a container may lack.
  if (/refused|cannot assign/i.test(error)) return "the connection is refused";
  return /timed out/i.test(error) ? "the connection times out" : error.toLowerCase();
}

function pointAt(client_host: string, subject: ExaminedPhp, before: Step[] = []): Step[] {
  const { setup, remedy } = subject;
  return remedy.change(setup, {
    ...client_host !== setup.get("client_host").value && { client_host },
    ...discovers(subject) && { discover_client_host: "0" },
  }, before);
}

/** The fix where PHP or xdbg uses a Unix socket, unless PHP's is one that the host cannot have. */
function socketFix(callback: Callback, subject: ExaminedPhp): Step[] | undefined {
  const { project, settings, remedy } = subject;
  const [dialled, listened] = [socketPathOf(callback.host), socketPathOf(settings.dbgHost)];
  const best = bestOther(callback);
  if (listened && best) return pointAt(best, subject);
  const onHost = dialled &&
    (project.container.isInEngine ? remedy.mounts.toHost(dialled) : dialled);
  if (onHost && onHost !== listened) {
    return [{ text: `Start xdbg with ${joinWords(["--dbg-host", SOCKET_SCHEME + onHost])}` }];
  }
  if (!listened) return undefined;
  if (onHost || !remedy.hasCompose) {
    return [{
      text:
        `Make ${dirname(listened)} a folder that PHP may enter, and set xdebug.client_host to ` +
        "the socket in it. A socket crosses no virtual machine, such as Docker Desktop's: there, " +
        "start xdbg without --dbg-host",
    }];
  }
  const volume = `- ${JSON.stringify(`${dirname(listened)}:${SOCKET_FOLDER}`)}`;
  const inside = `${SOCKET_SCHEME}${SOCKET_FOLDER}/${basename(listened)}`;
  return pointAt(inside, subject, [remedy.addToService("volumes", [volume])]);
}

async function portFix(
  callback: Callback,
  subject: ExaminedPhp,
  wait: WaitOptions,
): Promise<Step[]> {
  const { project, settings: { dbgHost }, remedy } = subject;
  const { service, kind } = project;
  const { host, port, gateway, subnet, error, isComplete } = callback;
  const best = bestOther(callback);
  if (LOOPBACK.test(dbgHost) && service && !best) {
    return [{ text: `xdbg listens on ${dbgHost} alone: start it with --dbg-host 0.0.0.0` }];
  }
  // With a Docker of its own in WSL2, DDEV points the host's name at Windows.
  if (kind === "ddev" && isWsl2() && best === gateway && host === HOST_NAME) {
    return remedy.applied([{
      text: "Tell DDEV that the debugger is in WSL2. An IDE on Windows then gets no connections",
      command: "ddev config global --xdebug-ide-location=wsl2",
    }]);
  }
  if (!error && isWsl2() && !project.container.isLocal) {
    return [{ text: `Have the IDE on Windows stop listening on port ${port}` }];
  }
  const isUnknown = UNRESOLVED.test(error) || LOOPBACK.test(host);
  // The gateway's address changes with the network, so it goes by the name that Docker keeps true.
  if (service && (best ? best === gateway : isUnknown)) {
    const entry = `${HOST_NAME}:host-gateway`;
    if (remedy.hasCompose) {
      return pointAt(HOST_NAME, subject, [remedy.addToService("extra_hosts", [`- "${entry}"`])]);
    }
    // DDEV and its like create their containers themselves.
    if (host === HOST_NAME && kind === "container") {
      return [{ text: `Recreate the container with --add-host ${entry}` }];
    }
  }
  if (best) return pointAt(best, subject);
  if (service && subnet && isComplete) return [await firewallStep(subnet, port, wait)];
  return [{
    text: `Let port ${port} through any firewall. If PHP runs on another machine, set ` +
      "xdebug.client_host=127.0.0.1 there and open a reverse tunnel: " +
      `ssh -N -R ${port}:127.0.0.1:${port} HOST`,
  }];
}
