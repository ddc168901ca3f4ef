import type { PathMap } from "../project/paths.ts";

/** The file name of the code that the debugger evaluates. */
const OUR_CODE = "xdebug://debug-eval";

export function isOurs(fileOrName: string): boolean {
  return fileOrName.includes(OUR_CODE);
}

/** The file of a closure or an anonymous class, which Xdebug puts into its name. */
export function fileInName(name: string): string | undefined {
  return /\{[\w-]+:(.+):\d+-\d+\}/.exec(name)?.[1];
}

function fold(text: string): string {
  return text.toLowerCase().replaceAll("->", "::").replace(/\\+/g, "\\");
}

/** What a profile is about: project code, or else what the filter matches. */
export class Focus {
  readonly isFiltered: boolean;
  readonly #paths: PathMap;
  readonly #filter: string;
  readonly #files = new Map<string, { isProject: boolean; matches: boolean }>();

  constructor(paths: PathMap, filter = "") {
    this.#paths = paths;
    this.#filter = fold(filter.trim()).replace(/^(\\|\.\/)|\(\)$/g, "");
    this.isFiltered = this.#filter !== "";
  }

  isProject(file: string): boolean {
    return this.#judge(file).isProject;
  }

  show(file: string): string {
    return this.#paths.show(file);
  }

  /** Xdebug puts paths into the names of includes, closures and anonymous classes. */
  showName(name: string): string {
    return name
      .replace(
        /^((?:include|require)(?:_once)?)::(.+)$/,
        (_, how, file) => `${how} ${this.show(file)}`,
      )
      .replace(
        /^.*?\{([\w-]+):(.+):(\d+)-\d+\}/,
        (_, kind, file, line) => `{${kind} ${this.show(file)}:${line}}`,
      );
  }

  matchesFile(file: string): boolean {
    return this.#judge(file).matches;
  }

  matchesName(name: string): boolean {
    return this.isFiltered && fold(name.replace(/:.+:\d+-\d+\}/, "}")).includes(this.#filter);
  }

  #judge(file: string): { isProject: boolean; matches: boolean } {
    let verdict = this.#files.get(file);
    if (!verdict) {
      verdict = { isProject: this.#paths.isProjectCode(file), matches: this.#matchesPath(file) };
      this.#files.set(file, verdict);
    }
    return verdict;
  }

  /** The folders above the project count only for an absolute filter, or `app` would match all. */
  #matchesPath(file: string): boolean {
    if (!this.isFiltered) return false;
    const host = this.#paths.toHost(file) ?? file;
    const { root } = this.#paths;
    const inside = host.startsWith(`${root}/`) ? host.slice(root.length) : host;
    return fold(inside).includes(this.#filter) ||
      this.#filter.includes("/") &&
        [host, file].some((path) => fold(path).startsWith(this.#filter));
  }
}
