/** Published plugins and themes whose calls would bury the user's own are read as vendor code. */

import type { Callee } from "./call-index.ts";
import type { Trace } from "./trace.ts";

/** Below so many calls, published code leaves room for the rest. */
const MANY_CALLS = 5000;

export function publishedFolderOf(
  trace: Trace,
  { definition, seenAt }: Callee,
): string | undefined {
  const file = (definition ?? seenAt)?.file;
  return file && trace.publishedFolderOf(file);
}

/** The folders of all published code that ran, if it made many calls and other project functions ran too. */
export function buryingFolders(trace: Trace): string[] {
  const functions = trace.callees.filter((callee) =>
    callee.kind === "function" && trace.isProjectCallee(callee)
  );
  const published = new Set(functions.filter((callee) => publishedFolderOf(trace, callee)));
  const hasMany = !trace.callsOf((callee) => published.has(callee)).drop(MANY_CALLS - 1).next()
    .done;
  return hasMany && published.size < functions.length
    ? [...new Set(published.values().flatMap((callee) => [publishedFolderOf(trace, callee) ?? ""]))]
    : [];
}
