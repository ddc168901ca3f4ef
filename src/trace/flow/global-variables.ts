/** What the source tells of writes to global variables. */

import { routinesIn, type RoutineSummary } from "../../php/source/routines.ts";
import type { Assignment, Trace } from "../reader/trace.ts";

/** Most files have no such line, and need no parsing. */
const MAY_UPDATE = /\$GLOBALS\[.*([-+*/.%|&^]=|\+\+|--)|(\+\+|--)\$GLOBALS/;

/** Xdebug writes no name for what `$GLOBALS['total'] += 1` changes. A line with two such names stays nameless. */
export async function nameGlobalUpdates(trace: Trace): Promise<void> {
  for (const file of trace.filesRunOfProject) {
    await trace.giveWay();
    const source = trace.source(file);
    if (!source?.lines.some((line) => MAY_UPDATE.test(line))) continue;
    const writes = (await routinesIn(source)).flatMap(({ globalWrites }) => globalWrites);
    for (const [line, same] of Map.groupBy(writes, ({ line }) => line)) {
      const [name, other] = new Set(same.map(({ name }) => name));
      if (name && !other) trace.nameGlobalAt({ file, line }, name);
    }
  }
}

/** False for a write to a function's own variable of that name. `routine` is the one that made the write. */
export function mayWriteGlobal(
  trace: Trace,
  { frame, line }: Assignment,
  variable: string,
  routine: RoutineSummary | undefined,
): boolean {
  return !routine || trace.callee(frame).kind !== "function" ||
    namesGlobal(routine, variable, line);
}

/** Beside `$GLOBALS['total']`, a function may have a `$total` of its own. Without `line`, any line counts. */
export function namesGlobal(
  { globals, globalWrites }: RoutineSummary,
  variable: string,
  line?: number,
): boolean {
  return globals.includes(variable) ||
    globalWrites.some((write) => write.name === variable && write.line === (line ?? write.line));
}
