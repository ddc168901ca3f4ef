import { type Expression, rootVariable } from "../../php/source/expressions.ts";
import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { entriesIn, type Value } from "../../php/value.ts";
import type { Pitfall } from "../answers/track.ts";
import { type Body, isAssignment } from "../flow/body.ts";
import { type Operands, operandsAt } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_CALLERS = 4;

/** For a method's write to its own object: a caller's clone that holds such an object, and shares it. */
export async function shallowCloneAbove(
  trace: Trace,
  { frame }: Body,
  { targets }: RoutineStatement,
): Promise<Pitfall | undefined> {
  const [className, method] = trace.callee(frame).name.split("::");
  const isOwn = targets.some((target) => rootVariable(target) === "$this");
  if (!className || !isOwn || method === "__construct") return undefined;
  for (
    const call of trace.stack(frame).filter((each) => trace.isFromProject(each)).take(MAX_CALLERS)
  ) {
    const operands = await operandsAt(trace, call);
    const hasCopier = operands?.body.events.some((event) =>
      !isAssignment(event) && trace.callee(event).shortName === "__clone"
    );
    if (!operands || hasCopier) continue;
    for (const part of partsRead(operands.statement)) {
      const [clone, value] = [cloneBehind(part, operands), operands.valueOf(part)?.value];
      if (!clone || value?.kind !== "object" || value.className === className) continue;
      if (!holdsInstance(value, className)) continue;
      const place = trace.place(operands.body.file.path, clone.line);
      return { kind: "shallowClone", code: clone.code, place, className };
    }
  }
  return undefined;
}

/** `part` itself, or what its variable was last assigned. */
function cloneBehind(part: Expression, { body, statement }: Operands): Expression | undefined {
  const made = part.kind !== "variable"
    ? part
    : body.routine.statements.findLast((other) =>
      other.line < statement.line && other.targets[0]?.code === part.name
    )?.reads[0];
  return made?.kind === "operation" && made.operator === "clone" ? made : undefined;
}

function holdsInstance(value: Value, className: string): boolean {
  return entriesIn(value).some(({ value: inner }) =>
    (inner.kind === "object" && inner.className === className) || holdsInstance(inner, className)
  );
}
