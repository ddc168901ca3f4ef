import type { SourceText } from "../php/source/source-text.ts";
import { tokensOf } from "../php/source/tokens.ts";
import { readBlade } from "../php/templates/blade.ts";
import type { CompiledTemplate, LineMap, TemplateLanguage } from "../php/templates/line-map.ts";
import { readTwig } from "../php/templates/twig.ts";
import { normalize, type PathMap } from "./paths.ts";
import type { Place } from "./place.ts";

/** Blade and Twig name their files by a hash, and Drupal has a layout of its own. */
const COMPILED_NAME = /\/[0-9a-f]{32,64}\.php$|\/twig\/[^/]+\.twig_[^/]+\/[^/]+\.php$/;

/** How the paths begin that `twig-cache.php` gives to the templates of a Twig without a cache. */
export const UNCACHED_TWIG = "twig://";

/** A compiled file, and the template that it was made from. */
export interface Template {
  readonly language: TemplateLanguage;
  /** The template's path, as the container names it. */
  readonly path: string;
  readonly compiledSource: SourceText;
  readonly map: LineMap | undefined;
  /** The compiled file was made from an earlier version of the template. */
  readonly isOutdated: boolean;
}

const compiledTemplates = new WeakMap<SourceText, CompiledTemplate | undefined>();
const templates = new WeakMap<CompiledTemplate, { source?: SourceText; template: Template }>();

export function mayBeCompiled(path: string): boolean {
  return COMPILED_NAME.test(path);
}

/** Twig names a template's class by a hash, so its methods are named by what they render. */
export function shownFunction(name: string): string {
  return name.replace(
    /^__TwigTemplate_\w+->(?:(block|macro)_|doDisplay$)?/,
    (start, kind) => kind ? `${kind} ` : start.endsWith("doDisplay") ? "template" : "",
  );
}

export function readCompiled(source: SourceText): CompiledTemplate | undefined {
  if (!compiledTemplates.has(source)) {
    const text = source.lines.join("\n");
    const tokens = /ENDPATH|__TwigTemplate_/.test(text) ? tokensOf(text) : [];
    const read = readBlade(tokens) ?? readTwig(tokens);
    compiledTemplates.set(source, read && { ...read, path: normalize(read.path) });
  }
  return compiledTemplates.get(source);
}

/** `sourceOf` gives the template's text, where there is one. */
export function templateOf(
  compiledSource: SourceText,
  sourceOf: (path: string) => SourceText | undefined,
): Template | undefined {
  const compiled = readCompiled(compiledSource);
  if (!compiled) return undefined;
  const source = sourceOf(compiled.path);
  const known = templates.get(compiled);
  if (known && known.source === source) return known.template;
  const { modifiedAt } = compiledSource;
  const isEdited = source !== undefined && modifiedAt > 0 && modifiedAt < source.modifiedAt &&
    source.modifiedAt <= Date.now();
  const map = isEdited && !compiled.holdsSource ? undefined : compiled.mapTo(source?.lines);
  const isOutdated = !map && (isEdited || compiled.language === "twig");
  const template = {
    language: compiled.language,
    path: compiled.path,
    compiledSource,
    map,
    isOutdated,
  };
  templates.set(compiled, { source, template });
  return template;
}

export function fileAt(path: string, paths: PathMap): Omit<Place, "line"> {
  const file = { path, shown: paths.show(path), isProject: paths.isProjectCode(path) };
  return file.isProject && paths.publishedFolderOf(path) ? { ...file, isPublished: true } : file;
}

/** The template's place for a line of its compiled file. With no such place, it says so. */
export function placeIn(template: Template, compiled: Place, paths: PathMap): Place {
  const file = fileAt(template.path, paths);
  const line = template.map?.lines.get(compiled.line);
  if (line !== undefined) return { ...file, line, compiled };
  const why = template.isOutdated ? "edited since it was compiled" : "line unknown";
  const shown = `${file.shown} (${why}), compiled to ${compiled.shown}`;
  return { ...compiled, shown, isProject: file.isProject, compiled };
}
