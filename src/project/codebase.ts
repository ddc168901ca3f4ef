import { Failure } from "../failure.ts";
import { AppSecrets } from "../host/app-secrets.ts";
import type { Container } from "../host/container.ts";
import { statOf } from "../host/files.ts";
import type { SourceText } from "../php/source/source-text.ts";
import { nearest } from "../suggest.ts";
import type { Project } from "./detect/project.ts";
import { FunctionIndex } from "./functions/functions.ts";
import type { Layout } from "./layout.ts";
import type { PathMap } from "./paths.ts";
import type { Place } from "./place.ts";
import { withProjectCode } from "./project-code.ts";
import { foldersOfOthers, Services } from "./services.ts";
import { SourceFiles } from "./source.ts";
import { fileAt, mayBeCompiled, placeIn, templateOf } from "./templates.ts";

/** The project's code, and the container that runs it. */
export class Codebase {
  readonly paths: PathMap;
  readonly container: Container;
  readonly sources: SourceFiles;
  readonly functions: FunctionIndex;
  readonly secrets: AppSecrets;
  readonly services: Services;

  /** `layouts` tell the frameworks' own files from the user's. */
  constructor(
    project: Project,
    layouts: readonly Layout[] = [],
    secrets: AppSecrets = new AppSecrets(),
  ) {
    this.secrets = secrets;
    const { container, vendor } = project;
    const mapped = project.paths.with(foldersOfOthers(project));
    const paths = this.paths = withProjectCode(mapped, { layouts, vendor });
    this.services = new Services(project, paths);
    this.container = container;
    this.sources = new SourceFiles({ paths, container });
    const folders = [...new Set(paths.mappings.map(({ host }) => host))];
    this.functions = new FunctionIndex(folders, (file) => paths.toContainer(file));
  }

  /** A file that the user named, in any of the ways that paths may be given. */
  async open(given: string): Promise<{ file: Omit<Place, "line">; source: SourceText }> {
    const file = this.name(given);
    const source = file.path.startsWith("phar://")
      ? await this.sources.inArchive(file.path)
      : await this.sources.anywhere(file.path);
    if (source) return { file, source };
    const meant = this.#nearestFile(file.path);
    throw new Failure(
      `Cannot find the file ${file.shown}. ` +
        (meant
          ? `Did you mean ${meant}?`
          : `Give a path relative to ${this.paths.root}, or an absolute one.`),
    );
  }

  name(given: string): Omit<Place, "line"> {
    if (given.includes("\0")) {
      throw new Failure("Cannot use a path with a NUL byte. Remove the byte.");
    }
    return fileAt(this.paths.resolve(given), this.paths);
  }

  /** How results name a line that PHP named. A compiled template's is the template's own. */
  placeOf(path: string, line: number): Place {
    const place = { ...fileAt(path, this.paths), line };
    if (!mayBeCompiled(path)) return place;
    const compiled = this.sources.onHost(path);
    const template = compiled && templateOf(compiled, (file) => this.sources.onHost(file));
    return template ? placeIn(template, place, this.paths) : place;
  }

  /** The container root under which `script` would be one of the project's files. */
  containerRootFor(script: string): string | undefined {
    const segments = script.split("/");
    for (let start = 1; start < segments.length; start++) {
      const relative = segments.slice(start).join("/");
      if (statOf(`${this.paths.root}/${relative}`)?.isFile && !segments.includes("..")) {
        return segments.slice(0, start).join("/") || "/";
      }
    }
    return undefined;
  }

  #nearestFile(path: string): string | undefined {
    const folder = path.replace(/[^/]*$/, "");
    const onHost = this.paths.toHost(folder);
    try {
      const names = onHost ? [...Deno.readDirSync(onHost)].filter((entry) => entry.isFile) : [];
      const meant = nearest(path.slice(folder.length), names.map(({ name }) => name));
      return meant && this.paths.show(folder + meant);
    } catch {
      return undefined;
    }
  }
}
