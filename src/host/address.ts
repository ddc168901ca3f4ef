import type { Container } from "./container.ts";

export const SOCKET_SCHEME = "unix://";

/** Where xdbg listens, and what lies between there and PHP. */
export interface ListenAddress {
  /** An address, or `unix://` and the path of a socket, as in `xdebug.client_host`. */
  readonly host: string;
  /** 0 takes any free port, or a socket beside the named one. That choice is then kept. */
  readonly port: number;
  /** Connections may come through WSL2's relay, which forwards a port only once it has seen it. */
  readonly isRelayed?: boolean;
  /** PHP may dial `localhost`, which leads to whoever listens on `::1` first. */
  readonly sharesLoopback?: boolean;
}

export function listenAddressOf(
  { dbgHost: host, dbgPort: port }: { dbgHost: string; dbgPort: number },
  { isLocal, isInEngine }: Container,
): ListenAddress {
  const isRelayed = !isLocal && socketPathOf(host) === undefined && isWsl2();
  return { host, port, isRelayed, sharesLoopback: !isInEngine };
}

/** Some clients drop the variable, and a custom kernel has another name. */
export function isWsl2(): boolean {
  return Deno.build.os === "linux" &&
    (Deno.env.has("WSL_DISTRO_NAME") || /microsoft/i.test(Deno.osRelease()));
}

export function socketPathOf(host: string): string | undefined {
  return host.startsWith(SOCKET_SCHEME) ? host.slice(SOCKET_SCHEME.length) : undefined;
}

/** "port 9003", or "socket /run/xdebug.sock". */
export function describeAddress({ host, port }: ListenAddress): string {
  const path = socketPathOf(host);
  return path === undefined ? `port ${port}` : `socket ${path}`;
}

/** As `describeAddress`, to begin a sentence. */
export function addressAsSubject(address: ListenAddress): string {
  return describeAddress(address).replace(/^./, (first) => first.toUpperCase());
}

/** The `xdebug.client_host` with which PHP on this machine reaches a listener on `host`. */
export function localClientHost(host: string): string {
  return host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
}
