import { rootVariable } from "../../php/source/expressions.ts";
import { referenceLoopBefore, writesIntoLoopCopy } from "../../php/source/loop-items.ts";
import type { RoutineStatement } from "../../php/source/routines.ts";
import type { Pitfall } from "../answers/track.ts";
import { type Body, lineOfEvent, spans } from "../flow/body.ts";
import { isInLoop } from "../flow/returns.ts";
import type { Trace } from "../reader/trace.ts";

export function pitfallOf(
  trace: Trace,
  body: Body,
  statement: RoutineStatement,
): Pitfall | undefined {
  const { kind, branch, targets } = statement;
  if (writesIntoLoopCopy(statement)) return { kind: "copy", of: "loop" };
  const writesCopy = targets.some((target) =>
    !(target.kind === "member" && target.code.includes("->")) &&
    body.routine.copies.includes(rootVariable(target) ?? "")
  );
  if (writesCopy) return { kind: "copy", of: "closure" };
  if (kind === "return" && branch === "finally") return { kind: "finallyReturn" };
  const loop = referenceLoopBefore(body.routine, statement);
  if (loop) return { kind: "reference", line: trace.place(body.file.path, loop.line).line };
  const from = caseRunBefore(trace, body, statement);
  return from === undefined ? undefined : { kind: "fallThrough", from };
}

/** Another case of the statement's `switch` that left a row, where that `switch` ran only once. */
function caseRunBefore(
  trace: Trace,
  { routine, events }: Body,
  { parent, branch, line }: RoutineStatement,
): string | undefined {
  if (parent?.construct !== "switch" || isInLoop(parent)) return undefined;
  return routine.statements.find((other) =>
    other.parent === parent && other.branch !== branch && other.endLine < line &&
    other.line > parent.endLine && /^(case|default)/.test(other.branch ?? "") &&
    /^(case|default)/.test(branch ?? "") &&
    events.some((event) => spans(other, lineOfEvent(trace, event)))
  )?.branch;
}
