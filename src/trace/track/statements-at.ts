import type { Bytes } from "../../bytes.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { routinesIn } from "../../php/source/routines.ts";
import type { Place } from "../../project/place.ts";
import { type Body, bodyOf, isAssignment, rewoundTo } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead } from "./leads.ts";
import type { Needle } from "./needle.ts";

const MAX_CALLS_EXAMINED = 200;

/**
 * The wanted statements at a place, in the last call of their function that had the `sought` value, or
 * else in its last. None if that never ran.
 */
export async function statementsRunAt(
  trace: Trace,
  place: Place,
  isWanted: (statement: RoutineStatement) => boolean,
  sought?: Needle,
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
  const frames = [...calls].slice(-MAX_CALLS_EXAMINED);
  const frame = sought && frames.findLast((call) => hadValue(trace, call, sought)) || frames.at(-1);
  const body = frame && await bodyOf(trace, frame);
  return body
    ? body.routine.statements.filter(isMeant).map((statement) => ({ body, statement }))
    : [];
}

function hadValue(trace: Trace, call: number, needle: Needle): boolean {
  const holds = (traced: Bytes | undefined): boolean => needle.findTraced(traced) !== undefined;
  return trace.tracedArguments(call).some(holds) ||
    trace.body(call).take(MAX_CALLS_EXAMINED).some((event) =>
      holds(isAssignment(event) ? event.traced : trace.tracedResult(event))
    );
}

export function leadAtStatement(trace: Trace, body: Body, statement: RoutineStatement): Lead {
  return { kind: "statement", body: rewoundTo(trace, body, statement), statement };
}
