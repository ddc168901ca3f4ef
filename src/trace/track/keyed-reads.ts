/** What the trace tells of a read by a key or a field's name, beyond its value. */

import type { Bytes } from "../../bytes.ts";
import type { Expression, MemberExpression } from "../../php/source/expressions.ts";
import { entryNamed, leafText, type Value } from "../../php/value.ts";
import { isAssignment, spans } from "../flow/body.ts";
import type { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import { listIn } from "../reader/values.ts";
import type { Sought } from "./leads.ts";
import { leadOfComputedProperty } from "./stored-values.ts";

/** A library's `__get` gave a field that the variable's record already had, so that record is its source. */
export function wasLoadedWith(
  trace: Trace,
  operands: Operands,
  part: MemberExpression,
  { needle, key }: Sought,
): boolean {
  const call = operands.callOf(part);
  if (call === undefined || part.of.kind !== "variable") return false;
  const holding = needle?.find(operands.valueOf(part.of)?.value);
  return holding !== undefined && holding.keys.at(-1) === key &&
    !leadOfComputedProperty(trace, call, {}) &&
    trace.callsOf((callee) => trace.isProjectCallee(callee), { from: call, to: trace.after(call) })
      .every((own) => own !== call && !needle?.findTraced(trace.tracedResult(own)));
}

/** Before `??` PHP asks a model whether it has the attribute. */
export function wasFoundUnset(trace: Trace, { body, statement }: Operands, name: Bytes): boolean {
  const asked = body.events.findLast((event) =>
    typeof event === "number" && spans(statement, trace.line(event)) &&
    trace.callee(event).shortName === "__isset" && leafText(trace.argument(event, 0)) === name
  );
  return typeof asked === "number" && trace.tracedResult(asked) === "FALSE";
}

/** The right side of a `??=` that assigned, after which its left side reads as if it had been there. */
export function fillingOf({ body, statement }: Operands, part: Expression): Expression | undefined {
  const last = body.events.at(-1);
  const hasAssigned = last !== undefined && isAssignment(last) && spans(statement, last.line);
  return part.kind === "choice" && part.isMemo && hasAssigned ? part.options[1] : undefined;
}

/** The collection or array in which a library's `get` did not find its key, and so gave the default. */
export function holderWithoutKey(
  trace: Trace,
  operands: Operands,
  part: Expression,
): { part: Expression; value: Value } | undefined {
  const call = operands.callOf(part);
  if (part.kind !== "call" || !/^(data_)?get$/.test(part.name)) return undefined;
  const [holder, key] = part.receiver ? [part.receiver, ...part.args] : part.args;
  if (call === undefined || trace.isProject(call) || !holder || !key) return undefined;
  const value = operands.valueOf(holder)?.value;
  const [list, name] = [listIn(value), leafText(operands.valueOf(key)?.value)];
  if (!value || !list || list.isSizeUnknown || name === undefined) return undefined;
  // A dotted key is a path, of which a trace holds only the start.
  const isThere = [name, ...name.split(".").slice(0, 1)].some((each) =>
    entryNamed(list.entries, each)
  );
  return isThere ? undefined : { part: holder, value };
}
