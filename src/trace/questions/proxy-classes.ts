/** An ORM stands a subclass in for an entity that is not loaded yet, so its class has another name. */

import { partsRead } from "../../php/source/routine-statements.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { routineOf } from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { classInTraced } from "../reader/values.ts";
import { firstFailureOfEach } from "./function-faults.ts";

const MAX_CALLS_EACH = 50;
const ASKS_CLASS = /\$\w+::class\b|\bget_class\s*\(/;
/** Code that names these knows of proxies. */
const UNWRAPS =
  /Prox(y|ies)|ClassUtils|getClassMetadata|is_a\(|is_subclass_of|class_parents|class_implements/;

export function proxyClasses(trace: Trace): Promise<SilentFailure[]> {
  const callees = trace.callees.filter((callee) =>
    trace.frameworks.proxyPrefixes.length > 0 && trace.isProjectCallee(callee) &&
    callee.kind === "function" && trace.mentions(callee, ASKS_CLASS) &&
    !trace.mentions(callee, UNWRAPS)
  );
  return firstFailureOfEach(trace, callees, MAX_CALLS_EACH, askedOfProxy);
}

async function askedOfProxy(trace: Trace, call: number): Promise<SilentFailure | undefined> {
  const classes = trace.tracedArguments(call).map((traced) => classInTraced(traced) ?? "");
  const position = classes.findIndex((name) =>
    trace.frameworks.proxyPrefixes.some((prefix) => prefix.test(name))
  );
  const routine = position < 0 ? undefined : await routineOf(trace, call);
  const variable = routine?.parameters[position]?.name;
  const asking = routine?.statements.flatMap((statement) =>
    statement.kind === "throw" ? [] : partsRead(statement)
  ).find((part) =>
    part.code === `${variable}::class` ||
    part.kind === "call" && part.name === "get_class" && part.args[0]?.code === variable
  );
  const file = trace.callee(call).definition?.file;
  if (!asking || !file) return undefined;
  const place = trace.place(file, asking.line);
  const fault = {
    kind: "proxyClass",
    code: asking.code,
    className: classes[position] ?? "",
    place,
  } as const;
  return { call: describeCall(trace, call), count: 1, isGrave: true, fault };
}
