import type { Expression } from "../../php/source/expressions.ts";
import { isCompound, type Value } from "../../php/value.ts";
import { type Operands, operandsAt } from "../flow/operands.ts";
import { untracedChanges } from "../flow/property-changes.ts";
import type { Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import type { Searches } from "./searches.ts";

const MAX_TAKERS = 200;
/** These make an object without its constructor. */
const MAKES_BARE_OBJECT = /^(unserialize|ReflectionClass::newInstanceWithoutConstructor)$|::fetch/;

/** A plain property of `$this` that the one constructor call of its class set, and nothing since. */
export async function constructedValue(
  searches: Searches,
  operands: Operands,
  part: Expression,
): Promise<Value | undefined> {
  const { trace } = searches;
  const isOwn = part.kind === "member" && part.isProperty && part.of.code === "$this";
  const name = isOwn && operands.callOf(part) === undefined && operands.keyOf(part);
  const { file, before } = operands.body;
  const writes = name &&
    (await searches.writesNamed(name))?.filter(({ offset }) => offset < before);
  const [write, other] = writes || [];
  if (!name || !write || other || write.operator !== "=" || write.file !== file.path) {
    return undefined;
  }
  const constructor = trace.callee(write.frame);
  const value = parseTracedValue(write.traced);
  if (constructor.shortName !== "__construct" || isCompound(value)) return undefined;
  const start = `class ${constructor.name.split("::")[0]} `;
  const makers = trace.callsOf((callee) =>
    callee === constructor || MAKES_BARE_OBJECT.test(callee.name)
  );
  const hasOthers = makers.some((call) =>
    trace.callee(call) === constructor
      ? call !== write.frame
      : trace.tracedResult(call)?.includes(start)
  );
  if (hasOthers || await mayBeSetUnseen(trace, part, before)) return undefined;
  const changes = await untracedChanges(trace, { frame: 0, before }, name, write.offset);
  return changes.length > 0 ? undefined : value;
}

/** Reflection sets a property with no row, and so does a function that takes it by reference. */
async function mayBeSetUnseen(trace: Trace, part: Expression, before: number): Promise<boolean> {
  const isEarlier = (call: number): boolean => trace.start(call) < before;
  const isReflected = trace.callsNamed("ReflectionProperty::setValue")
    .some((call) => isEarlier(call) && trace.isFromProject(call));
  if (isReflected) return true;
  const takers = trace.callsOf((callee) =>
    trace.isProjectCallee(callee) && trace.mentions(callee, "&$")
  );
  for (const call of takers.filter(isEarlier).take(MAX_TAKERS)) {
    const given = (await operandsAt(trace, call))?.expressionOf(call)?.args;
    if (given?.some(({ code }) => code === part.code)) return true;
  }
  return false;
}
