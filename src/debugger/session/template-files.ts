import type { SourceText } from "../../php/source/source-text.ts";
import { startsFrom, type TemplateLanguage } from "../../php/templates/line-map.ts";
import type { PathMap } from "../../project/paths.ts";
import type { Place } from "../../project/place.ts";
import {
  fileAt,
  mayBeCompiled,
  readCompiled,
  type Template,
  templateOf,
} from "../../project/templates.ts";

/** Where a session's template files come from. */
export interface TemplateSources {
  readonly paths: PathMap;
  commonPath(enginePath: string): string;
  onHost(path: string): SourceText | undefined;
  source(path: string, options: { mayEvaluate: boolean }): Promise<SourceText | undefined>;
}

/** The compiled templates that one session has met, each as it was at that time. */
export class TemplateFiles {
  readonly #sources: TemplateSources;
  /** By the compiled file's path. A file that turned out to be no template has no value. */
  readonly #known = new Map<string, Template | undefined>();

  constructor(sources: TemplateSources) {
    this.#sources = sources;
  }

  /** The template of a compiled file that the host has, or that `learn` has read. */
  of(compiledPath: string): Template | undefined {
    if (!mayBeCompiled(compiledPath)) return undefined;
    if (!this.#known.has(compiledPath)) {
      const compiled = this.#sources.onHost(compiledPath);
      const path = compiled && this.#templatePath(compiled);
      const source = path === undefined ? undefined : this.#sources.onHost(path);
      if (compiled && source) this.#note(compiledPath, templateOf(compiled, () => source));
    }
    return this.#known.get(compiledPath);
  }

  /** Reads through the engine, which must be waiting, the files that only the container has. */
  async learn(paths: readonly string[], options = { mayEvaluate: true }): Promise<void> {
    for (const compiledPath of paths.filter(mayBeCompiled)) {
      if (this.of(compiledPath) || this.#known.has(compiledPath)) continue;
      const compiled = await this.#sources.source(compiledPath, options);
      if (!compiled) continue;
      const path = this.#templatePath(compiled);
      const source = path === undefined ? undefined : await this.#sources.source(path, options);
      this.#note(compiledPath, templateOf(compiled, () => source));
    }
  }

  languageAt({ compiled }: Place): TemplateLanguage | undefined {
    return compiled && this.of(compiled.path)?.language;
  }

  /** Why the engine cannot halt for a template's line, although the template was loaded. */
  obstacleAt(place: Place): "outdatedTemplate" | "unmappedLine" | undefined {
    const loaded = this.compiledFrom(place.path);
    if (loaded.length === 0 || this.startsOf(place).length > 0) return undefined;
    return loaded.some(([, { isOutdated }]) => isOutdated) ? "outdatedTemplate" : "unmappedLine";
  }

  /** Forgets the Blade views, and gives the paths of their files. */
  forgetViews(): string[] {
    return [...this.#known].flatMap(([compiledPath, template]) => {
      if (template?.language !== "blade") return [];
      this.#known.delete(compiledPath);
      return [compiledPath, template.path];
    });
  }

  /** Whether two paths name one template. A root that is a symlink has two names. */
  isSame(a: string, b: string): boolean {
    const { paths } = this.#sources;
    return (paths.toHost(a) ?? a) === (paths.toHost(b) ?? b);
  }

  /** The known compiled files of the template at `path`. */
  compiledFrom(path: string): [compiledPath: string, Template][] {
    return [...this.#known].flatMap(([compiledPath, template]) =>
      template && this.isSame(template.path, path) ? [[compiledPath, template]] : []
    );
  }

  /** Where the engine must halt for a template's line. Empty until the template is loaded. */
  startsOf({ path, line }: Place): Place[] {
    return this.compiledFrom(path).flatMap(([compiledPath, { map }]) => {
      const file = fileAt(compiledPath, this.#sources.paths);
      return (map ? startsFrom(map, line) : []).map((line) => ({ ...file, line }));
    });
  }

  #templatePath(compiled: SourceText): string | undefined {
    const path = readCompiled(compiled)?.path;
    return path && this.#sources.commonPath(path);
  }

  #note(compiledPath: string, read: Template | undefined): void {
    const template = read && { ...read, path: this.#sources.commonPath(read.path) };
    this.#known.set(compiledPath, template);
  }
}
