import { rootVariable } from "../../php/source/expressions.ts";
import {
  loopItemAround,
  referenceLoopBefore,
  writesIntoLoopCopy,
} from "../../php/source/loop-items.ts";
import { isInLoop, partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { entriesIn } from "../../php/value.ts";
import type { Pitfall } from "../answers/track.ts";
import { type Body, isAssignment, lineOfEvent, spans } from "../flow/body.ts";
import { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import { twinKeyAt } from "./twin-keys.ts";

export function pitfallOf(
  trace: Trace,
  body: Body,
  statement: RoutineStatement,
): Pitfall | undefined {
  const { kind, branch, targets } = statement;
  // An object that takes `[]` is shared. Only a built-in one does so without a call.
  const writesObject = body.events.some((event) =>
    !isAssignment(event) && spans(statement, trace.line(event)) &&
    trace.callee(event).shortName === "offsetset"
  );
  if (!writesObject && writesIntoLoopCopy(statement) && !isReadInSameTurn(body, statement)) {
    return { kind: "copy", of: "loop" };
  }
  // Twig's arrow functions keep their parameters in a copy of the context, as they are meant to.
  const copy = writesObject ||
      trace.templateOf(body.file.path) !== undefined && body.routine.copies.includes("$context")
    ? undefined
    : targets.find((target) =>
      !(target.kind === "member" && target.code.includes("->")) &&
      body.routine.copies.includes(rootVariable(target) ?? "")
    );
  if (copy) return { kind: "copy", of: "closure", mayBeObject: copy.kind === "member" };
  if (kind === "return" && branch === "finally") return { kind: "finallyReturn" };
  const loop = referenceLoopBefore(body.routine, statement);
  if (loop) return { kind: "reference", line: trace.place(body.file.path, loop.line).line };
  const spread = renumberingSpread(trace, body, statement);
  if (spread) return spread;
  const from = caseRunBefore(trace, body, statement);
  return from === undefined ? twinKeyAt(trace, body, statement) : { kind: "fallThrough", from };
}

/** `...` numbers the integer keys anew, which matters for an array that is no list. */
function renumberingSpread(
  trace: Trace,
  body: Body,
  statement: RoutineStatement,
): Pitfall | undefined {
  const spread = partsRead(statement)
    .flatMap((part) => part.kind === "array" && part.items.length > 1 ? part.items : [])
    .filter(({ isSpread }) => isSpread);
  const operands = spread.length > 0 ? new Operands(trace, body, statement) : undefined;
  const lost = spread.map(({ value }) =>
    entriesIn(operands?.valueOf(value)?.value).map(({ name }) => name)
      .filter((name) => /^\d+$/.test(name))
  ).find((keys) => keys.some((key, at) => Number(key) !== at));
  if (lost) return { kind: "renumbered", keys: lost };
  // The trace may have cut the operands. Positions among names then show what became of their keys.
  const result = statement.kind === "return" && spread.length > 1
    ? trace.result(body.frame)
    : undefined;
  const keys = entriesIn(result).map(({ name }) => name);
  const numbers = keys.filter((name) => /^\d+$/.test(name));
  return numbers.length > 0 && numbers.length < keys.length
    ? { kind: "renumbered", keys: numbers, areNew: true }
    : undefined;
}

/** A loop that goes on to print or keep its changed item meant to change only that. */
function isReadInSameTurn({ routine: { statements } }: Body, write: RoutineStatement): boolean {
  const variable = write.targets[0] && rootVariable(write.targets[0]) || "";
  const item = loopItemAround(write, variable);
  return statements.slice(statements.indexOf(write) + 1).some((later) =>
    loopItemAround(later, variable) === item &&
    (later.kind === "echo"
      ? partsRead(later).some(({ code }) => code === write.targets[0]?.code)
      : later.kind !== "condition" && later.reads[0]?.code === variable)
  );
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
