import { SOCKET_SCHEME, socketPathOf } from "../host/address.ts";
import type { PathMap } from "./paths.ts";

/** The values of `xdebug.client_host` that may lead to the socket on which xdbg listens. */
export function socketNamesOf(dbgHost: string, paths: PathMap): string[] {
  const path = socketPathOf(dbgHost);
  if (path === undefined) return [];
  return [...new Set([paths.toContainer(path) ?? path, path])].map((one) => SOCKET_SCHEME + one);
}
