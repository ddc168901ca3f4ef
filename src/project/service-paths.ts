import type { Mapping, PathMap } from "./paths.ts";

/**
 * Two containers may hold different files under one path. So xdbg names every file by a common
 * path, the main container's or else the host's, and this translates another service's own paths.
 */
export class ServicePaths {
  /** Between the host and this service, by the service's own mounts. */
  readonly own: PathMap;
  readonly #common: PathMap;
  readonly #name: string;

  constructor(name: string, own: PathMap, common: PathMap) {
    this.own = own;
    this.#common = common;
    this.#name = name;
  }

  with(aliases: readonly Mapping[]): ServicePaths {
    return new ServicePaths(this.#name, this.own.with(aliases), this.#common);
  }

  toCommon(path: string): string {
    const host = this.own.toHost(path);
    const common = host === undefined ? path : this.#common.toContainer(host) ?? host;
    // The service's name keeps a file that only it has from being taken for one of the host's.
    const isAmbiguous = host === undefined && this.#common.toHost(path) !== undefined;
    return isAmbiguous ? `${this.#name}:${path}` : common;
  }

  /** Nothing for a file of the project that this service does not have. */
  fromCommon(path: string): string | undefined {
    if (path.startsWith(`${this.#name}:/`)) return path.slice(this.#name.length + 1);
    const host = this.#common.toHost(path);
    return this.own.toContainer(host ?? path) ?? (host === undefined ? path : undefined);
  }
}
