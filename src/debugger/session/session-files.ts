import type { Bytes } from "../../bytes.ts";
import type { Engine } from "../../dbgp/engine.ts";
import type { EngineFrame, EnginePlace } from "../../dbgp/packets.ts";
import { PROCESS, TWIG_CACHE } from "../../php/facts.ts";
import { SourceText } from "../../php/source/source-text.ts";
import type { Codebase } from "../../project/codebase.ts";
import { type Mapping, pathFromUri, type PathMap, uriFromPath } from "../../project/paths.ts";
import { type Frame, type Place, showPlacesIn } from "../../project/place.ts";
import type { ServicePaths } from "../../project/service-paths.ts";
import type { SourceFiles } from "../../project/source.ts";
import { fileAt, placeIn, shownFunction, UNCACHED_TWIG } from "../../project/templates.ts";
import { TemplateFiles } from "./template-files.ts";

/** One session's view of the files: their names, and their text as it was when first needed. */
export class SessionFiles {
  readonly templates: TemplateFiles;
  #paths: PathMap;
  #service: ServicePaths | undefined;
  readonly #startedAt = Date.now();
  readonly #engine: Engine;
  readonly #sources: SourceFiles;
  /** By the engine's URI or PHP's path. */
  readonly #named = new Map<string, Omit<Place, "line">>();
  readonly #texts = new Map<string, Promise<SourceText | undefined>>();

  constructor(codebase: Codebase, engine: Engine) {
    this.#paths = codebase.paths;
    this.#sources = codebase.sources;
    this.#engine = engine;
    this.templates = new TemplateFiles(this);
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
    return this.#service && !path.startsWith(UNCACHED_TWIG) ? this.#service.fromCommon(path) : path;
  }

  /** The reverse of `enginePath`. */
  commonPath(enginePath: string): string {
    // Xdebug 3.0 takes the path of a stream for a relative one.
    const uncached = /\/twig:\/(\w+\.php)$/.exec(enginePath)?.[1];
    if (uncached || enginePath.startsWith(UNCACHED_TWIG)) {
      return uncached ? UNCACHED_TWIG + uncached : enginePath;
    }
    return this.#service?.toCommon(enginePath) ?? enginePath;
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
    if (!file) this.#named.set(uri, file = fileAt(this.commonPath(pathFromUri(uri)), this.#paths));
    return this.inTemplate({ ...file, line });
  }

  /** For a path that PHP gave, as in a backtrace. */
  placeOf(path: string, line: number): Place {
    let file = this.#named.get(path);
    if (!file) this.#named.set(path, file = fileAt(this.commonPath(path), this.#paths));
    return this.inTemplate({ ...file, line });
  }

  showPlacesIn(text: string): string {
    return showPlacesIn(text, this.enginePaths, (path, line) => this.placeOf(path, line));
  }

  frame(frame: EngineFrame): Frame {
    // Closures and trait methods carry the container's path in their names.
    const name = shownFunction(frame.name.replace(/\{closure:.*\}/s, "{closure}"));
    const closureEnd = Number(/-(\d+)\}$/.exec(frame.name)?.[1]) || undefined;
    return { ...this.place(frame), name, closureEnd };
  }

  /** Makes `place` know the templates at these places, where the host lacks their compiled files. */
  learnTemplates(places: readonly EnginePlace[], options: { mayEvaluate: boolean }): Promise<void> {
    const paths = new Set(
      places.map(({ uri }) => this.#named.get(uri)?.path ?? this.commonPath(pathFromUri(uri))),
    );
    return this.templates.learn([...paths], options);
  }

  /** Between two jobs of a worker, a Blade view may be edited and compiled anew under the same name. */
  forgetViews(): void {
    for (const path of this.templates.forgetViews()) this.#texts.delete(path);
  }

  /** The file has been edited since the session began. */
  isEdited(path: string): boolean {
    return this.#sources.isNewerThan(path, this.#paths, this.#startedAt);
  }

  onHost(path: string): SourceText | undefined {
    return this.#sources.onHost(path, this.#paths);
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

  /** Whether the host has a file for this class in the folder of the file at `path`. */
  hasSibling(path: string, className: string): boolean {
    const sibling = `${path.slice(0, path.lastIndexOf("/") + 1)}${className}.php`;
    return this.#sources.onHost(sibling, this.#paths) !== undefined;
  }

  /** A compiled template's line becomes the template's. */
  inTemplate(place: Place): Place {
    const template = this.templates.of(place.path);
    return template ? placeIn(template, place, this.#paths) : place;
  }

  async #fromEngine(path: string, mayEvaluate: boolean): Promise<SourceText | undefined> {
    if (path.startsWith(UNCACHED_TWIG)) {
      const code = mayEvaluate && await this.#engine.call<Bytes>(TWIG_CACHE.call("source", path));
      return code ? new SourceText(code) : undefined;
    }
    const bytes = /^dbgp:\/\/\d+$/.test(path)
      ? await this.#engine.source(uriFromPath(path))
      : mayEvaluate && /^(\/|[A-Z]:|phar:)/.test(path) &&
        await this.#engine.call<Bytes>(PROCESS.call("readFile", path));
    return typeof bytes === "string" ? new SourceText(bytes) : undefined;
  }
}
