/** One folder as the host and the container each name it. */
export interface Mapping {
  readonly host: string;
  readonly container: string;
}

const DRIVE = /^[A-Za-z]:([\\/]|$)/;
const SCHEME = /^([a-z][a-z0-9+.-]+):\/\//;

function isWindowsPath(path: string): boolean {
  return DRIVE.test(path) || path.startsWith("\\\\");
}

export function isAbsolute(path: string): boolean {
  return path.startsWith("/") || isWindowsPath(path);
}

/** Forward slashes, no `.` or `..`, no trailing slash. Pure, so any platform's paths work anywhere. */
export function normalize(path: string): string {
  const slashed = isWindowsPath(path) ? path.replaceAll("\\", "/") : path;
  const drive = DRIVE.test(slashed) ? slashed.slice(0, 2).toUpperCase() : "";
  const kept: string[] = [];
  for (const segment of slashed.slice(drive.length).split("/")) {
    if (segment === "..") kept.pop();
    else if (segment !== "" && segment !== ".") kept.push(segment);
  }
  return `${/^\/\/[^/]/.test(slashed) ? "/" : drive}/${kept.join("/")}`;
}

function join(folder: string, rest: string): string {
  return rest === "" ? folder : `${folder.replace(/\/$/, "")}/${rest}`;
}

/** The part of `path` below `folder`, compared by whole segments. Both are normalized. */
export function below(folder: string, path: string): string | undefined {
  const fold = (text: string): string => DRIVE.test(folder) ? text.toLowerCase() : text;
  if (fold(path) === fold(folder)) return "";
  const prefix = folder.endsWith("/") ? folder : `${folder}/`;
  return fold(path).startsWith(fold(prefix)) ? path.slice(prefix.length) : undefined;
}

/** Says of a host path whether it is vendor code, or nothing where it has no opinion. */
export type VendorRule = (hostPath: string) => boolean | undefined;

/** What is known of who wrote the file at a host path. */
export interface Authorship {
  readonly isVendor: VendorRule;
  /** The folder of the published plugin or theme that holds the file. */
  publishedFolderOf(hostPath: string): string | undefined;
}

/** Translates between the host's and the container's paths. The longest match wins. */
export class PathMap {
  readonly root: string;
  readonly mappings: readonly Mapping[];
  readonly #showRelative: boolean;
  readonly #authorship: Authorship | undefined;
  #latest: { readonly container: string; readonly host: string | undefined } | undefined;

  /** Among equal matches the earlier mapping wins, so a later one can serve as an alias. */
  constructor(
    options: {
      root: string;
      mappings: readonly Mapping[];
      showRelative: boolean;
      authorship?: Authorship;
    },
  ) {
    this.root = normalize(options.root);
    this.mappings = options.mappings.map(({ host, container }) => ({
      host: normalize(host),
      container: normalize(container),
    }));
    this.#showRelative = options.showRelative;
    this.#authorship = options.authorship;
  }

  with(aliases: readonly Mapping[], authorship = this.#authorship): PathMap {
    const mappings = [...this.mappings, ...aliases];
    return new PathMap({ root: this.root, mappings, showRelative: this.#showRelative, authorship });
  }

  /** The same project as another container sees it. */
  replacing(mappings: readonly Mapping[]): PathMap {
    const [showRelative, authorship] = [this.#showRelative, this.#authorship];
    return new PathMap({ root: this.root, mappings, showRelative, authorship });
  }

  toHost(containerPath: string): string | undefined {
    // A stop asks several times for its own file.
    if (this.#latest?.container !== containerPath) {
      const host = this.#translate(containerPath, "container", "host");
      this.#latest = { container: containerPath, host };
    }
    return this.#latest.host;
  }

  toContainer(hostPath: string): string | undefined {
    return this.#translate(hostPath, "host", "container");
  }

  /** The container's name for a path given relative to the root, or absolute on either side. */
  resolve(given: string): string {
    const scheme = SCHEME.exec(given);
    if (scheme?.[1] === "file") return this.resolve(pathFromUri(given));
    if (scheme?.[1] === "phar") return `phar://${this.resolve(given.slice(scheme[0].length))}`;
    if (scheme) return given;
    const relative = isWindowsPath(this.root) ? given.replaceAll("\\", "/") : given;
    const absolute = normalize(isAbsolute(given) ? given : join(this.root, relative));
    return this.toContainer(absolute) ?? absolute;
  }

  /** How results name a file of the container: by its host path wherever it has one. */
  show(containerPath: string): string {
    if (containerPath.startsWith("phar://")) return `phar://${this.show(containerPath.slice(7))}`;
    const host = this.toHost(containerPath);
    if (host === undefined) return containerPath;
    return (this.#showRelative && below(this.root, host)) || host;
  }

  /** Project code lies under a mapped root, outside any `vendor/` and cache, unless a rule says otherwise. */
  isProjectCode(containerPath: string): boolean {
    const host = this.toHost(containerPath);
    if (host === undefined) return false;
    const isVendor = this.#authorship?.isVendor(host);
    if (isVendor !== undefined) return !isVendor;
    const folders = [this.root, ...this.mappings.map((mapping) => mapping.host)];
    const inside = folders.map((folder) => below(folder, host)).find((rest) => rest !== undefined);
    return !/(^|\/)(vendor|var\/cache|bootstrap\/cache)\//.test(inside ?? "");
  }

  /** The host's folder of the published plugin or theme that holds a file. */
  publishedFolderOf(containerPath: string): string | undefined {
    const host = this.toHost(containerPath);
    return host && this.#authorship?.publishedFolderOf(host);
  }

  #translate(path: string, from: keyof Mapping, to: keyof Mapping): string | undefined {
    if (!isAbsolute(path)) return undefined;
    const normalized = normalize(path);
    let best: { mapping: Mapping; rest: string } | undefined;
    for (const mapping of this.mappings) {
      const rest = below(mapping[from], normalized);
      if (rest !== undefined && (!best || rest.length < best.rest.length)) best = { mapping, rest };
    }
    return best && join(best.mapping[to], best.rest);
  }
}

/** Xdebug decodes `file://` URIs once, and takes other schemes as they are. */
export function uriFromPath(path: string): string {
  if (SCHEME.test(path)) return path;
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  return DRIVE.test(path) ? `file:///${encoded.replace("%3A", ":")}` : `file://${encoded}`;
}

export function pathFromUri(uri: string): string {
  const decoded = uri.replace(/(%[0-9a-f]{2})+/gi, (escapes) => {
    const bytes = Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16));
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  });
  if (!decoded.startsWith("file://")) return decoded;
  const path = decoded.slice("file://".length);
  return DRIVE.test(path.slice(1)) ? normalize(path.slice(1)) : path;
}
