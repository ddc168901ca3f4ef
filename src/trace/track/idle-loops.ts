import { rootVariable } from "../../php/source/expressions.ts";
import { rewoundTo } from "../flow/body.ts";
import type { Operands } from "../flow/operands.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import type { Lead } from "./leads.ts";

/** For a variable that still has its first value, such as 0 or `[]`: the loop that was to add to it. */
export function leadsOfIdleLoop(
  trace: Trace,
  { body, statement }: Operands,
  { target, traced, line }: Assignment,
): Lead[] {
  if (!/^(0|''|\[\])$/.test(traced) || trace.templateOf(body.file.path)) return [];
  let loop = body.routine.statements.find((each) =>
    each.line > line && each.endLine < statement.line && each.parent &&
    each.targets.some((part) => rootVariable(part) === target)
  )?.parent;
  while (loop && loop.kind !== "foreach") loop = loop.parent;
  if (!loop || loop.line <= line) return [];
  const pitfall = { kind: "idleLoop", variable: target } as const;
  return [{ kind: "statement", body: rewoundTo(trace, body, loop), statement: loop, pitfall }];
}
