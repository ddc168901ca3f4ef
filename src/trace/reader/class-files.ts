import type { SourceText } from "../../php/source/source-text.ts";
import type { Trace } from "./trace.ts";

/** A project class's file, which an autoloader finds by the class's name. It is known only if PHP loaded it. */
export function fileOfClass(
  trace: Trace,
  className: string,
): { path: string; source: SourceText } | undefined {
  const name = `/${className.replace(/.*\\/, "")}.php`;
  const path = trace.filesRunOfProject.find((each) => each.endsWith(name));
  const source = path && trace.source(path);
  return path && source ? { path, source } : undefined;
}

/** The file of a class that PHP may not have loaded, by the folders in which a `loaded` one of its root namespace lies. */
export function fileBeside(trace: Trace, className: string, loaded: string): string | undefined {
  const [[root, ...wanted], [otherRoot, ...known]] = [className.split("\\"), loaded.split("\\")];
  const tail = `/${known.join("/")}.php`;
  const path = root === otherRoot && trace.filesRunOfProject.find((each) => each.endsWith(tail));
  return path ? `${path.slice(0, -tail.length)}/${wanted.join("/")}.php` : undefined;
}
