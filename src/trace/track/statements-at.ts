import { routinesIn, type RoutineStatement } from "../../php/source/routines.ts";
import type { Place } from "../../project/place.ts";
import { type Body, bodyOf, rewoundTo } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead } from "./leads.ts";

/** The wanted statements at a place, in the last call of their function. None if that never ran. */
export async function statementsRunAt(
  trace: Trace,
  place: Place,
  isWanted: (statement: RoutineStatement) => boolean,
): Promise<{ body: Body; statement: RoutineStatement }[]> {
  const path = trace.filesRun.findLast((file) => trace.templateOf(file) === place.path) ??
    place.path;
  const source = trace.source(path);
  const isMeant = (statement: RoutineStatement): boolean =>
    trace.place(path, statement.line).line <= place.line &&
    place.line <= trace.place(path, statement.endLine).line && isWanted(statement);
  const routine = source &&
    (await routinesIn(source)).findLast(({ statements }) => statements.some(isMeant));
  const calls = trace.callsOf(({ definition, startOffset = routine?.startOffset }) =>
    definition?.file === path && definition.endLine === routine?.endLine &&
    startOffset === routine.startOffset
  );
  const frame = [...calls].at(-1);
  const body = frame && await bodyOf(trace, frame);
  return body
    ? body.routine.statements.filter(isMeant).map((statement) => ({ body, statement }))
    : [];
}

export function leadAtStatement(trace: Trace, body: Body, statement: RoutineStatement): Lead {
  return { kind: "statement", body: rewoundTo(trace, body, statement), statement };
}
