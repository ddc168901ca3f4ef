/** The published plugins and themes whose calls would bury those of the user's own code. */

import type { Callee } from "../reader/call-index.ts";
import type { Trace } from "../reader/trace.ts";

/** A plugin that makes fewer calls than this leaves room for the others. */
const MANY_CALLS = 5000;

export function publishedFolderOf(
  trace: Trace,
  { definition, seenAt }: Callee,
): string | undefined {
  const file = (definition ?? seenAt)?.file;
  return file && trace.publishedFolderOf(file);
}

/** The number of calls by folder. It is empty if they leave no project function to tell of. */
export function busyPlugins(trace: Trace): Map<string, number> {
  const counts = new Map<string, number>();
  const published = trace.callsOf((callee) =>
    trace.isProjectCallee(callee) && publishedFolderOf(trace, callee) !== undefined
  );
  for (const call of published) {
    const folder = publishedFolderOf(trace, trace.callee(call)) ?? "";
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  const busy = new Map([...counts].filter(([, count]) => count >= MANY_CALLS));
  const hasOthers = trace.callees.some((callee) =>
    callee.kind === "function" && trace.isProjectCallee(callee) &&
    !busy.has(publishedFolderOf(trace, callee) ?? "")
  );
  return hasOthers ? busy : new Map();
}
