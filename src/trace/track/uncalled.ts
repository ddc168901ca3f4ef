/** Project functions that did not run where a reader would take it that they did. */

import { toBytes } from "../../bytes.ts";
import type { Expression } from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { routinesIn } from "../../php/source/routines.ts";
import type { Place } from "../../project/place.ts";
import { spans } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";
import type { Needle } from "./needle.ts";

/** A vendor call was given a closure in its own brackets, and ran none of that file's. A cache does so. */
export function skipsCallback(trace: Trace, part: Expression, call: number): boolean {
  if (part.kind !== "call" || trace.isProject(call)) return false;
  const hasClosure = part.args.some((argument) =>
    argument.kind === "literal" && argument.closureOffset !== undefined
  );
  if (!hasClosure || trace.site(call).compiled) return false;
  const { path } = trace.site(call);
  return trace.callsOf(
    ({ shortName, definition }) => shortName === "{closure}" && definition?.file === path,
    { from: call + 1, to: trace.after(call) },
  ).next().done === true;
}

/** The function or block in which the text stands on this line, if the trace has no call of it. */
export async function uncalledFunctionAt(
  trace: Trace,
  { path, line }: Place,
  needle: Needle,
): Promise<string | undefined> {
  const compiled = trace.filesRun.find((file) => trace.templateOf(file) === path);
  if (compiled) return await unrenderedBlockIn(trace, compiled, needle);
  const source = trace.filesRun.includes(path) && trace.source(path);
  const routine = source && (await routinesIn(source)).slice(1).findLast((one) => spans(one, line));
  // A line that a function begins or ends on also holds code from around it.
  const holdsText = (statement: RoutineStatement): boolean =>
    spans(statement, line) && statement.reads.some(({ code }) => needle.isIn(toBytes(code)));
  if (!routine || !routine.statements.some(holdsText)) return undefined;
  const wasCalled = trace.callees.some(({ kind, shortName, definition }) =>
    kind === "function" &&
    (definition
      ? definition.file === path && definition.line >= routine.line && definition.line <= line
      : shortName === routine.name.toLowerCase())
  );
  return wasCalled ? undefined : `${routine.isClosure ? "{closure}" : routine.name}()`;
}

/** Twig compiles each block to a method, which only a layout that has the block calls. */
async function unrenderedBlockIn(
  trace: Trace,
  compiled: string,
  needle: Needle,
): Promise<string | undefined> {
  const source = trace.source(compiled);
  const [block, other] = (source ? await routinesIn(source) : []).filter(({ name, statements }) =>
    name.toLowerCase() !== "getsourcecontext" &&
    statements.some(({ code }) => needle.isIn(toBytes(code)))
  );
  const wasCalled = trace.callees.some(({ shortName, definition }) =>
    shortName === block?.name.toLowerCase() && (definition?.file ?? compiled) === compiled
  );
  return other || wasCalled || !block?.name.startsWith("block_")
    ? undefined
    : `block ${block.name.slice("block_".length)}`;
}
