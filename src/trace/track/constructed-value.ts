import type { Expression } from "../../php/source/expressions.ts";
import { isCompound, type Value } from "../../php/value.ts";
import type { Operands } from "../flow/operands.ts";
import { untracedChanges } from "../flow/property-changes.ts";
import { parseTracedValue } from "../reader/values.ts";
import type { Searches } from "./leads.ts";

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
  const changes = hasOthers ? [] : await untracedChanges(trace, operands.body, name, write.offset);
  return hasOthers || changes.length > 0 ? undefined : value;
}
