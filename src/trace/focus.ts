import type { PathMap } from "../project/paths.ts";
import { mayBeCompiled, shownFunction } from "../project/templates.ts";
import type { CallSite } from "./profile.ts";
import { type TracedCode, TracedFiles } from "./reader/traced-files.ts";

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
  readonly #traced: TracedFiles;
  readonly #filter: string;
  readonly #files = new Map<string, { isProject: boolean; matches: boolean }>();

  constructor(code: TracedCode, filter = "") {
    this.#paths = code.paths;
    this.#traced = new TracedFiles(code, Infinity);
    this.#filter = fold(filter.trim()).replace(/^(\\|\.\/)|\(\)$/g, "");
    this.isFiltered = this.#filter !== "";
  }

  isProject(file: string): boolean {
    return this.#judge(file).isProject;
  }

  show(file: string): string {
    return this.#paths.show(file);
  }

  /** In a compiled template it is the template's line, where that is known. */
  siteOf(file: string, line: number): CallSite {
    const place = mayBeCompiled(file) ? this.#traced.place(file, line) : { path: file, line };
    return { file: place.path, line: place.line };
  }

  /** Xdebug puts paths into the names of includes, closures and anonymous classes. */
  showName(name: string, home = ""): string {
    const shown = shownFunction(name);
    if (shown !== name) return home ? `${shown} of ${this.show(this.sourceOf(home))}` : shown;
    return name
      .replace(
        /^((?:include|require)(?:_once)?)::(.+)$/,
        (_, how, file) => `${how} ${this.show(this.sourceOf(file))}`,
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

  /** The template of a compiled file, or else the file itself. */
  sourceOf(file: string): string {
    return this.#traced.templateOf(file) ?? file;
  }

  #judge(file: string): { isProject: boolean; matches: boolean } {
    let verdict = this.#files.get(file);
    if (!verdict) {
      const own = this.sourceOf(file);
      verdict = { isProject: this.#paths.isProjectCode(own), matches: this.#matchesPath(own) };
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
