/** An entity that a query loaded with only some of its fields stays so for the rest of the run. */

import { toText } from "../../bytes.ts";
import { leafText, textOf } from "../../php/value.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { authorsOf, fragmentsOfQuery } from "./query-fragments.ts";

const MAX_QUERIES = 300;
const PARTIAL = /\bpartial\s+\w+\.\{([^}]*)\}/i;

export async function partialEntities(trace: Trace): Promise<SilentFailure[]> {
  const found = new Map<string, SilentFailure>();
  for (const { query, entityMaker, forgetters } of trace.frameworks.fetchJoins) {
    for (const call of trace.callsNamed(query).take(MAX_QUERIES)) {
      const dql = textOf(trace.argument(call, 0)) ?? "";
      const fields = PARTIAL.exec(dql)?.[1]?.split(/\W+/);
      const frame = trace.stack(call).find((each) => trace.isProject(each));
      if (!fields || frame === undefined) continue;
      const later = { from: trace.after(frame) };
      const [to = Infinity] = trace.callsNamed(forgetters, later);
      const [made = 0] = trace.callsNamed(entityMaker, {
        from: call,
        to: trace.after(frame),
      });
      const entity = trace.result(made);
      if (entity?.kind !== "object") continue;
      const { className, entries } = entity;
      const unloaded = entries.filter(({ name, value }) =>
        !fields.includes(name) && leafText(value) === "null"
      );
      for (const field of unloaded.map(({ name }) => toText(name))) {
        const [reader] = trace.callsOf(
          (callee) =>
            callee.name.startsWith(`${className}::`) && !/^(set|__)/.test(callee.shortName) &&
            trace.mentions(callee, new RegExp(`\\$this->${RegExp.escape(field)}\\b`)),
          { ...later, to },
        );
        if (reader === undefined || found.has(className)) continue;
        const fragments = fragmentsOfQuery(trace, call, dql);
        found.set(className, {
          call: describeCall(
            trace,
            trace.stack(made).find((each) => trace.isFromProject(each)) ?? made,
          ),
          count: 1,
          isGrave: true,
          fault: {
            kind: "partialEntity",
            className,
            field,
            readAt: trace.site(leadingCall(trace, reader) || reader),
          },
          lines: await authorsOf(trace, fragments, (words) => words.includes("partial")),
        });
      }
    }
  }
  return [...found.values()];
}
