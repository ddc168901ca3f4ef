import { rootVariable } from "../../php/source/expressions.ts";
import { rewoundTo } from "../flow/body.ts";
import type { Operands } from "../flow/operands.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import type { Lead } from "./leads.ts";
import { skippedTurnsOf } from "./skipped-turns.ts";

/** For a variable that still has its first value, such as 0 or `[]`: the loop that was to add to it. */
export async function leadsOfIdleLoop(
  trace: Trace,
  { body, statement }: Operands,
  { target, traced, line }: Assignment,
): Promise<Lead[]> {
  if (!/^(0|''|\[\])$/.test(traced) || trace.templateOf(body.file.path)) return [];
  const adder = body.routine.statements.find((each) =>
    each.line > line && each.endLine < statement.line && each.parent &&
    each.targets.some((part) => rootVariable(part) === target)
  );
  let loop = adder?.parent;
  while (loop && loop.kind !== "foreach") loop = loop.parent;
  if (!adder || !loop || loop.line <= line) return [];
  const skipped = await skippedTurnsOf(trace, body, adder);
  const pitfall = { kind: "idleLoop", variable: target, skipped } as const;
  return [{ kind: "statement", body: rewoundTo(trace, body, loop), statement: loop, pitfall }];
}
