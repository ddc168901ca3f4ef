/** A template's loop whose variable is a framework's global, which later code then goes by. */

import type { StateSwitch } from "../../project/framework-calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { routineOf } from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_TEMPLATES = 200;

export async function overwrittenGlobals(trace: Trace): Promise<SilentFailure[]> {
  const found = new Map<string, SilentFailure>();
  for (const rule of trace.frameworks.switches) {
    if (!rule.global) continue;
    const { variable, includer } = rule.global;
    const templates = trace.callsOf((callee) =>
      callee.kind === "include" && trace.isProjectCallee(callee)
    ).filter((call) => trace.callee(trace.parent(call)).name === includer).take(MAX_TEMPLATES);
    for (const template of templates) {
      const file = trace.home(template);
      const statements = (await routineOf(trace, template))?.statements ?? [];
      const loop = statements.findLast((head) =>
        head.item?.name === variable &&
        statements.some(({ parent, line }) =>
          parent === head && line > head.line &&
          trace.children(template).some((call) => trace.line(call) === line)
        )
      );
      if (!file || !loop || !isReadUnrestored(trace, template, rule)) continue;
      const place = trace.place(file.path, loop.line);
      const fault = { kind: "overwrittenGlobal", variable, place } as const;
      found.set(file.path, { call: describeCall(trace, template), count: 1, isGrave: true, fault });
    }
  }
  return [...found.values()];
}

/** From the template's start on, nothing set the state anew before project code after it went by that. */
function isReadUnrestored(
  trace: Trace,
  template: number,
  { switchers, restorers, readers }: StateSwitch,
): boolean {
  const turns = [...switchers, ...restorers];
  const [next = Infinity] = trace.callsNamed(turns, {
    from: template,
  });
  return trace.callsOf(({ name }) => readers?.test(name) === true, {
    from: trace.after(template),
    to: next,
  })
    .some((reader) => trace.isFromProject(reader) && trace.tracedArguments(reader).length === 0);
}
