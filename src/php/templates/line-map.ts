export type TemplateLanguage = "blade" | "twig";

/** How the lines of a compiled template relate to those of its template. */
export interface LineMap {
  /** The template's line for each compiled line of which it is certain. */
  readonly lines: ReadonlyMap<number, number>;
  /** For each template line, the compiled lines on which a pass through it begins. */
  readonly starts: ReadonlyMap<number, readonly number[]>;
  /** The compiled lines on which a step may end. */
  readonly stepLines: ReadonlySet<number>;
  /** Template lines that do run, but whose compiled lines are not known. */
  readonly lostLines: ReadonlySet<number>;
}

/** A compiled template, read by itself. */
export interface CompiledTemplate {
  readonly language: TemplateLanguage;
  /** The template's path, as PHP names it. */
  readonly path: string;
  /** It holds a copy of its template, so `mapTo` notices any edit. */
  readonly holdsSource: boolean;
  /** `undefined` if this was compiled from another text than `template`. */
  mapTo(template: readonly string[] | undefined): LineMap | undefined;
}

export function languageOf(path: string): TemplateLanguage | undefined {
  return path.endsWith(".blade.php") ? "blade" : path.endsWith(".twig") ? "twig" : undefined;
}

/** Makes the later lines of a tag of several lines stand for its first, unless they begin something. */
export function withInnerLines(
  map: LineMap,
  tags: readonly { readonly line: number; readonly lastLine?: number }[],
): LineMap {
  const starts = new Map(map.starts);
  for (const { line, lastLine = line } of tags) {
    const first = starts.get(line);
    for (let inner = line + 1; first && inner <= lastLine; inner++) {
      if (!starts.has(inner) && !map.lostLines.has(inner)) starts.set(inner, first);
    }
  }
  return { ...map, starts };
}

/** The compiled lines that stand for `line`, or for the next line on which something runs. */
export function startsFrom({ starts, lostLines }: LineMap, line: number): readonly number[] {
  const next = Math.min(...[...starts.keys(), ...lostLines].filter((each) => each >= line));
  return starts.get(next) ?? [];
}
