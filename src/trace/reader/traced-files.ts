import type { SourceText } from "../../php/source/source-text.ts";
import type { FrameworkCalls } from "../../project/framework-calls.ts";
import type { PathMap } from "../../project/paths.ts";
import type { SourceFiles } from "../../project/source.ts";
import { mayBeCompiled, readCompiled } from "../../project/templates.ts";
import type { Place } from "../../project/place.ts";

/** The code that a trace is about. */
export interface TracedCode {
  readonly paths: PathMap;
  readonly sources: SourceFiles;
  readonly frameworks: FrameworkCalls;
  /** Gives the template's line for a line of a compiled template. */
  placeOf(path: string, line: number): Place;
  /** The folders of published code that counts as vendor code in this trace. */
  readonly foldedFolders?: readonly string[];
  /** The text of a compiled template that only the container had. */
  compiledSource?(path: string): SourceText | undefined;
}

/** The names and the source of the files in a trace, for the length of one question. */
export class TracedFiles {
  /** The files whose source was asked for, and is newer than the trace. */
  readonly editedFiles: string[] = [];
  readonly #writtenAt: number;
  readonly #code: TracedCode;
  readonly #named = new Map<string, Omit<Place, "line">>();
  readonly #published = new Map<string, string | undefined>();
  readonly #templatePlaces = new Map<string, Place>();
  readonly #sources = new Map<string, SourceText | undefined>();

  constructor(code: TracedCode, writtenAt: number) {
    this.#code = code;
    this.#writtenAt = writtenAt;
  }

  get frameworks(): FrameworkCalls {
    return this.#code.frameworks;
  }

  get foldedFolders(): readonly string[] {
    return this.#code.foldedFolders ?? [];
  }

  /** In a compiled template it is the template's line, with `compiled` set. */
  place(path: string, line: number): Place {
    if (!mayBeCompiled(path)) return { ...this.file(path), line };
    const place = this.#templatePlaces.get(`${line} ${path}`) ?? this.#code.placeOf(path, line);
    this.#templatePlaces.set(`${line} ${path}`, place);
    return place;
  }

  /** The path of the template that a file was compiled from. */
  templateOf(path: string): string | undefined {
    const source = mayBeCompiled(path) ? this.source(path) : undefined;
    return source && readCompiled(source)?.path;
  }

  /** Undefined too for a file that was edited after the run, whose lines no longer fit the trace. */
  source(path: string): SourceText | undefined {
    if (!this.#sources.has(path)) {
      const { sources, paths } = this.#code;
      const isEdited = sources.isNewerThan(path, paths, this.#writtenAt);
      // A framework writes its proxies and caches anew by itself.
      const { shown, isProject } = this.file(path);
      if (isEdited && (isProject || !/\bcache\//.test(shown))) this.editedFiles.push(shown);
      const source = sources.onHost(path, paths) ?? this.#code.compiledSource?.(path);
      this.#sources.set(path, isEdited ? undefined : source);
    }
    return this.#sources.get(path);
  }

  /** The host's folder of the published plugin or theme that holds a file. */
  publishedFolderOf(path: string): string | undefined {
    if (!this.#published.has(path)) {
      this.#published.set(path, this.#code.paths.publishedFolderOf(path));
    }
    return this.#published.get(path);
  }

  file(path: string): Omit<Place, "line"> {
    let named = this.#named.get(path);
    if (!named) {
      const { paths } = this.#code;
      const isProject = mayBeCompiled(path)
        ? this.place(path, 0).isProject
        : paths.isProjectCode(path) &&
          !this.foldedFolders.includes(this.publishedFolderOf(path) ?? "");
      named = { path, shown: paths.show(path), isProject };
      this.#named.set(path, named);
    }
    return named;
  }
}
