/** A hook gives a callback only as many arguments as it was added for, and an optional one hides that. */

import { rootVariable } from "../../php/source/expressions.ts";
import { partsRead } from "../../php/source/routine-statements.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { routineOf } from "../flow/body.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { firingThatCalled } from "./hook-names.ts";
import { registrationOf } from "./hook-registrations.ts";
import { firstOfEach } from "./repeats.ts";

const MAX_CALLBACKS_READ = 5000;

export async function withheldArguments(trace: Trace): Promise<SilentFailure[]> {
  const counting = trace.frameworks.dispatchers.filter(({ countsArguments }) => countsArguments);
  const callbacks = trace.callsOf((callee) =>
    callee.kind === "function" && trace.isProjectCallee(callee) &&
    trace.publishedFolderOf(callee.definition?.file ?? "") === undefined
  ).filter((call) => !trace.isFromProject(call)).take(MAX_CALLBACKS_READ).map((call) => ({ call }));
  const found: SilentFailure[] = [];
  for (const { call } of firstOfEach(callbacks, ({ call }) => trace.callee(call))) {
    const firing = firingThatCalled(trace, call, counting);
    // The first is the hook's name.
    const offered = firing ? trace.tracedArguments(firing.call).length - 1 : 0;
    const given = offered > 1 ? trace.tracedArguments(call).length : offered;
    const routine = given < offered ? await routineOf(trace, call) : undefined;
    const missing = routine?.parameters.slice(given, offered).find((
      { name, default: fallback },
      at,
    ) =>
      fallback && firing &&
      fits(fallback.code, trace.tracedArguments(firing.call)[1 + given + at]) &&
      routine.statements.flatMap(partsRead).some((part) => rootVariable(part) === name)
    );
    const added = missing && await registrationOf(trace, call);
    if (!added) continue;
    const fault = {
      kind: "withheldArgument",
      parameter: missing.name,
      place: added.place,
    } as const;
    found.push({ call: describeCall(trace, call), count: 1, isGrave: true, fault, lines: [added] });
  }
  return found;
}

/** A switch that is off or on by default is not meant for an id or a text. */
function fits(code: string, traced: string | undefined): boolean {
  return !/^(true|false)$/i.test(code) || !/^['\d]/.test(traced ?? "");
}
