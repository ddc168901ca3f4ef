import type { Bytes } from "../../bytes.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { routinesIn } from "../../php/source/routines.ts";
import type { Place } from "../../project/place.ts";
import { type Body, bodyOf, isAssignment, rewoundTo } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead } from "./leads.ts";
import type { Needle } from "./needle.ts";

const MAX_CALLS_EXAMINED = 200;
const MAX_CALLS_READ = 40;

/** A statement, in a call that has reached the end of one of its runs or its own end. */
export interface StatementRun {
  readonly body: Body;
  readonly statement: RoutineStatement;
}

/** Gives the call at the end of the statement's run that is meant, if it has one. */
export type TurnPicker = (
  trace: Trace,
  body: Body,
  statement: RoutineStatement,
) => Body | undefined;

/**
 * The wanted statements at a place, in the last call of their function that had the `sought` value, or
 * else in its last. None if that never ran.
 */
export async function statementsRunAt(
  trace: Trace,
  place: Place,
  isWanted: (statement: RoutineStatement) => boolean,
  sought?: Needle,
): Promise<StatementRun[]> {
  const { frames, statements } = await wantedAt(trace, place, isWanted);
  const frame = sought && frames.findLast((call) => hadValue(trace, call, sought)) || frames.at(-1);
  const body = frame && await bodyOf(trace, frame);
  return body ? statements(body).map((statement) => ({ body, statement })) : [];
}

/** The first wanted statement at a project's place, in the last call in which `pick` finds a turn. */
export async function latestRunAt(
  trace: Trace,
  place: Place,
  isWanted: (statement: RoutineStatement) => boolean,
  pick: TurnPicker = (_, body) => body,
): Promise<StatementRun | undefined> {
  if (!place.isProject) return undefined;
  const { frames, statements } = await wantedAt(trace, place, isWanted);
  for (const frame of frames.slice(-MAX_CALLS_READ).toReversed()) {
    const whole = await bodyOf(trace, frame);
    const [statement] = whole ? statements(whole) : [];
    const body = whole && statement && pick(trace, whole, statement);
    if (body) return { body, statement };
  }
  return undefined;
}

async function wantedAt(
  trace: Trace,
  place: Place,
  isWanted: (statement: RoutineStatement) => boolean,
): Promise<{ frames: number[]; statements: (body: Body) => RoutineStatement[] }> {
  const path = trace.filesRun.findLast((file) => trace.templateOf(file) === place.path) ??
    place.path;
  const source = trace.source(path);
  const isMeant = (statement: RoutineStatement): boolean =>
    trace.place(path, statement.line).line <= place.line &&
    place.line <= trace.place(path, statement.endLine).line && isWanted(statement);
  const routine = source &&
    (await routinesIn(source)).findLast(({ statements }) => statements.some(isMeant));
  const calls = trace.callsOf(({ definition, startOffset = routine?.startOffset }) =>
    definition?.file === path && routine !== undefined &&
    (routine.isClosure
      ? definition.line === routine.line && definition.endLine >= routine.endLine
      : definition.endLine === routine.endLine) &&
    startOffset === routine.startOffset
  );
  return {
    frames: [...calls].slice(-MAX_CALLS_EXAMINED),
    statements: (body) => body.routine.statements.filter(isMeant),
  };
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
