import type { PathMap } from "../project/paths.ts";
import { declarationsIn, type Span } from "../php/source/declarations.ts";
import { type Focus, isOurs } from "./focus.ts";
import type { CoverageProfile, FileCoverage } from "./profile.ts";

/** For each file, whether each of its lines with code ran. */
export type LineHits = ReadonlyMap<string, ReadonlyMap<number, boolean>>;

/** The project's files, or else the files and the project's functions that the filter matches. */
export async function coverageOf(
  hits: LineHits,
  focus: Focus,
  paths: PathMap,
): Promise<CoverageProfile> {
  const files: FileCoverage[] = [];
  for (const [file, ran] of inTemplates(hits, focus)) {
    if (isOurs(file) || file.endsWith("eval()'d code")) continue;
    if (!focus.isProject(file) && !focus.matchesFile(file)) continue;
    const hostFile = paths.toHost(file);
    const source = hostFile && await Deno.readTextFile(hostFile).catch(() => undefined);
    const isWhole = !focus.isFiltered || focus.matchesFile(file);
    const spans = isWhole ? undefined : await matchingSpans(source ?? "", focus);
    const text = source?.split("\n");
    const lines = [...ran].map(([line, ran]) => ({ line, ran }))
      // PHP puts a file's implicit return on the line after its last.
      .filter(({ line }) => !text || (text[line - 1] ?? "").trim() !== "")
      .filter(({ line }) =>
        spans?.some((span) => span.line <= line && line <= span.endLine) ?? true
      )
      .sort((a, b) => a.line - b.line);
    if (lines.length > 0) files.push({ file: focus.show(file), lines });
  }
  return { kind: "coverage", files };
}

/** A template's line ran if any of its compiled lines did. Code that the engine adds is left out. */
function inTemplates(hits: LineHits, focus: Focus): LineHits {
  const mapped = new Map<string, Map<number, boolean>>();
  for (const [compiled, lines] of hits) {
    const sites = [...lines].map(([line, ran]) => ({ ...focus.siteOf(compiled, line), ran }));
    const known = sites.filter(({ file }) => file !== compiled);
    for (const { file, line, ran } of known.length > 0 ? known : sites) {
      const ofFile = mapped.get(file) ?? new Map<number, boolean>();
      mapped.set(file, ofFile.set(line, ran || ofFile.get(line) === true));
    }
  }
  return mapped;
}

async function matchingSpans(source: string, focus: Focus): Promise<Span[]> {
  const { classes, functions } = await declarationsIn(source, "");
  const methods = classes.flatMap((holder) =>
    holder.methods.map(({ name, span }) => ({ name: `${holder.name}::${name}`, span }))
  );
  return [...functions, ...methods].filter(({ name }) => focus.matchesName(name))
    .map(({ span }) => span);
}
