import { toBytes } from "../../bytes.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import type { Trace } from "../reader/trace.ts";
import type { SeenWrite } from "./access-path.ts";
import { type Body, isAssignment, lineOfEvent, offsetOfEvent, spans } from "./body.ts";

/**
 * The `foreach` around `statement` that has given `root` a new item since `write`. A turn leaves no
 * row, so it shows only in the lines going back.
 */
export function loopTurnedSince(
  trace: Trace,
  { events }: Body,
  statement: RoutineStatement,
  root: string,
  write: SeenWrite,
): RoutineStatement | undefined {
  let loop = statement.parent;
  while (loop && !(loop.kind === "foreach" && loop.alters.some((name) => toBytes(name) === root))) {
    loop = loop.parent;
  }
  if (!loop) return undefined;
  const { line } = write.seenAs ?? write;
  const later = events.filter((event) => offsetOfEvent(trace, event) > write.offset);
  const hasTurned = line >= statement.line ||
    later.some((event, index) =>
      lineOfEvent(trace, event) < line || lineOfEvent(trace, event) > statement.endLine ||
      // A statement's assignment is its last row, so one with more after it ended an earlier run.
      isAssignment(event) && spans(statement, event.line) && index < later.length - 1
    );
  return hasTurned ? loop : undefined;
}
