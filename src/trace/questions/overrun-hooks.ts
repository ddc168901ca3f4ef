/** A hook loses its place when the only callback of a priority removes itself as it runs. */

import { textOf } from "../../php/value.ts";
import { isSamePlace } from "../../project/place.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { callsMatching, hookThatCalled } from "./hook-names.ts";
import { authorOf } from "./hook-registrations.ts";
import { hook } from "./hook.ts";
import { firstOfEach } from "./repeats.ts";

/** Each hook's firings and callbacks are searched for in the whole trace. */
const MAX_HOOKS = 3;

export async function overrunHooks(trace: Trace): Promise<SilentFailure[]> {
  const removals = trace.frameworks.dispatchers.flatMap(({ removes }) =>
    removes?.priority ? [...callsMatching(trace, removes.function)] : []
  ).flatMap((removal) => {
    const call = authorOf(trace, removal);
    const name = trace.isFromProject(call) && textOf(trace.argument(removal, 0));
    const isRunning = name && trace.stack(trace.parent(call))
      .some((frame) => trace.isProject(frame) && hookThatCalled(trace, frame) === name);
    return isRunning ? { call, name } : [];
  });
  const found: SilentFailure[] = [];
  for (const { call, name } of firstOfEach(removals, ({ name }) => name).slice(0, MAX_HOOKS)) {
    const skipped = (await hook(trace, { name })).idle.filter(({ reason, removedAt }) =>
      reason === "overrun" && removedAt && isSamePlace(removedAt.place, trace.site(call))
    );
    if (skipped.length === 0) continue;
    const fault = { kind: "overrun", hook: name, skipped } as const;
    found.push({ call: describeCall(trace, call), count: 1, isGrave: true, fault });
  }
  return found;
}
