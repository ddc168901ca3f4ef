import type { Engine } from "../../dbgp/engine.ts";
import type { EngineFrame, EnginePlace } from "../../dbgp/packets.ts";
import { PROCESS } from "../../php/facts.ts";
import type { UserCode } from "../../php/snippets.ts";
import { defused } from "../../php/source/compile-guard.ts";
import { withImports } from "../../php/source/imports.ts";
import { SourceText } from "../../php/source/source-text.ts";
import { type Mapping, pathFromUri, type PathMap, uriFromPath } from "../../project/paths.ts";
import type { Frame, Place } from "../../project/place.ts";
import type { ServicePaths } from "../../project/service-paths.ts";
import type { SourceFiles } from "../../project/source.ts";

/** One session's view of the files: their names, and their text as it was when first needed. */
export class SessionFiles {
  #paths: PathMap;
  #service: ServicePaths | undefined;
  readonly #engine: Engine;
  readonly #sources: SourceFiles;
  readonly #named = new Map<string, Omit<Place, "line">>();
  readonly #texts = new Map<string, Promise<SourceText | undefined>>();

  constructor({ paths, sources }: { paths: PathMap; sources: SourceFiles }, engine: Engine) {
    this.#paths = paths;
    this.#sources = sources;
    this.#engine = engine;
  }

  /** For the paths of places. */
  get paths(): PathMap {
    return this.#paths;
  }

  /** For paths as this PHP writes them, such as in a message. They differ in another service. */
  get enginePaths(): PathMap {
    return this.#service?.own ?? this.#paths;
  }

  /** The session turns out to come from a container that has its own names for files. */
  enter(service: ServicePaths | undefined): void {
    this.#service = service;
    this.#named.clear();
  }

  /** This PHP's name for the file of a place, if it has that file. */
  enginePath(path: string): string | undefined {
    return this.#service ? this.#service.fromCommon(path) : path;
  }

  /** PHP reports real paths, so a root that is a symlink has a second name. */
  addAliases(aliases: readonly Mapping[]): void {
    if (aliases.length === 0) return;
    if (this.#service) this.#service = this.#service.with(aliases);
    else this.#paths = this.#paths.with(aliases);
    this.#named.clear();
  }

  place({ uri, line }: EnginePlace): Place {
    let file = this.#named.get(uri);
    if (!file) {
      const path = this.#service?.toCommon(pathFromUri(uri)) ?? pathFromUri(uri);
      file = { path, shown: this.#paths.show(path), isProject: this.#paths.isProjectCode(path) };
      this.#named.set(uri, file);
    }
    return { ...file, line };
  }

  frame(frame: EngineFrame): Frame {
    // Closures and trait methods carry the container's path in their names.
    const name = frame.name.replace(/\{closure:.*\}/s, "{closure}");
    return { ...this.place(frame), name };
  }

  /** A host file may have two names too, when the root is a symlink there. */
  isSameHostFile(hostFile: string, path: string): boolean {
    return this.#paths.toHost(this.#paths.resolve(hostFile)) === this.#paths.toHost(path);
  }

  /** Asks the engine, which must be waiting for us, for what the host does not have. */
  source(path: string, { mayEvaluate = true } = {}): Promise<SourceText | undefined> {
    let text = this.#texts.get(path);
    if (!text) {
      const onHost = this.#sources.onHost(path, this.#paths);
      text = onHost
        ? Promise.resolve(onHost)
        : this.#fromEngine(this.enginePath(path) ?? "", mayEvaluate);
      this.#texts.set(path, text);
    }
    return text;
  }

  /** Code that the user wrote with the file at `path` in mind. */
  userCode(code: string, path: string): UserCode {
    const onHost = (file: string): SourceText | undefined =>
      this.#sources.onHost(file, this.#paths);
    const hasSibling = (name: string): boolean => !!onHost(path.replace(/[^/]*$/, `${name}.php`));
    return withImports(defused(code), /[A-Z]/.test(code) ? onHost(path) : undefined, hasSibling);
  }

  async #fromEngine(path: string, mayEvaluate: boolean): Promise<SourceText | undefined> {
    const isEvaluatedCode = /^dbgp:\/\/\d+$/.test(path);
    if (!isEvaluatedCode) {
      if (!mayEvaluate || !/^(\/|[A-Z]:|phar:)/.test(path)) return undefined;
      if (!await this.#engine.call(PROCESS.call("isReadableFile", path))) return undefined;
    }
    const bytes = await this.#engine.source(uriFromPath(path));
    if (bytes === undefined) return undefined;
    return new SourceText(bytes);
  }
}
