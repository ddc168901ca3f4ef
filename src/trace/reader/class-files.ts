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
