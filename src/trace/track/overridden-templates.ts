/** A theme or a project may have its own copy of a template, which lacks what the original prints. */

import { posix } from "node:path";
import type { OverriddenTemplate } from "../answers/source-lines.ts";
import type { Trace } from "../reader/trace.ts";
import { isComment, quotedLine, templatesRun } from "./literals.ts";

const MAX_TEMPLATES = 60;
/** A template's name has up to this many folders. */
const MAX_FOLDERS = 3;
/** A shorter line, such as a closing tag, stands in any template. */
const TELLING_LENGTH = 16;

/** The first line that `isWanted` accepts in a file that did not run, while one of its name in another folder did. */
export function overriddenTemplateWith(
  trace: Trace,
  isWanted: (line: string) => boolean,
): OverriddenTemplate | undefined {
  const templates = [...new Set([...templatesRun(trace), ...includedByFunctions(trace)])]
    .slice(-MAX_TEMPLATES);
  const hasRun = new Set([...trace.filesRun, ...templates]);
  // The original's folder is known by the other templates that came from it.
  const folders = new Set(templates.flatMap((path) => splitsOf(path).map(([folder]) => folder)));
  for (const ran of templates.filter((path) => trace.place(path, 0).isProject)) {
    const own = trace.source(ran)?.lines ?? [];
    if (own.some(isWanted)) continue;
    for (const [, name] of splitsOf(ran).toReversed()) {
      for (const path of folders.values().map((folder) => posix.join(folder, name))) {
        const lines = hasRun.has(path) ? [] : trace.source(path)?.lines ?? [];
        const at = lines.findIndex((line) => isWanted(line) && !isComment(line));
        if (at >= 0 && isCopy(own, lines)) {
          return { ...quotedLine(trace, trace.place(path, at + 1)), ran: trace.file(ran).shown };
        }
      }
    }
  }
  return undefined;
}

/** Each folder may have its own `show` or `index`, which share few lines. */
function isCopy(copy: readonly string[], original: readonly string[]): boolean {
  const known = new Set(original.map((line) => line.trim()));
  const telling = copy.map((line) => line.trim()).filter(({ length }) => length >= TELLING_LENGTH);
  return 2 * telling.filter((line) => known.has(line)).length > telling.length;
}

function includedByFunctions(trace: Trace): string[] {
  const includes = trace.callsOf(({ kind }) => kind === "include").filter((call) =>
    /template/.test(trace.callee(trace.parent(call)).shortName)
  );
  return includes.flatMap((call) => [trace.callee(call).definition?.file ?? ""]).toArray();
}

/** Each way to read a path as a folder of templates and a name in it, the shortest name first. */
function splitsOf(path: string): [folder: string, name: string][] {
  const parts = path.split("/");
  return Array.from({ length: MAX_FOLDERS + 1 }, (_, depth) => [
    parts.slice(0, -depth - 1).join("/"),
    parts.slice(-depth - 1).join("/"),
  ]);
}
