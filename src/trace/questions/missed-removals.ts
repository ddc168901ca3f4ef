/** A callback is removed only by the priority with which it was added. By another it stays. */

import { textOf } from "../../php/value.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { callsMatching } from "./hook-names.ts";
import { authorOf, type CallbackRegistration, registrations } from "./hook-registrations.ts";
import { firstOfEach } from "./repeats.ts";

const MAX_HOOKS = 30;

export async function missedRemovals(trace: Trace): Promise<SilentFailure[]> {
  const dispatchers = trace.frameworks.dispatchers.filter(({ removes }) => removes?.priority);
  const isOwn = (call: number): boolean => trace.isFromProject(authorOf(trace, call));
  const hooks = [
    ...new Set(
      dispatchers.flatMap(({ removes }) =>
        [...callsMatching(trace, removes?.function)].filter(isOwn)
          .flatMap((call) => textOf(trace.argument(call, 0)) ?? [])
      ),
    ),
  ].slice(0, MAX_HOOKS);
  if (hooks.length === 0) return [];
  const added = await registrations(trace, hooks, dispatchers.map(({ adds }) => adds), []);
  const removed = await registrations(trace, hooks, dispatchers.map(({ removes }) => removes), []);
  const isOfSame = (a: CallbackRegistration, b: CallbackRegistration): boolean =>
    a.hook === b.hook && a.name !== undefined && a.name !== "{closure}" && a.name === b.name;
  const missed = removed.filter(({ call }) => isOwn(call)).flatMap((removal) => {
    const earlier = added.filter((each) => each.call < removal.call && isOfSame(each, removal));
    // Code that does not know the priority tries each that it may be.
    const wasRemoved = removed.some((other) =>
      earlier.some((each) => isOfSame(each, other) && each.priority === other.priority)
    );
    const kept = wasRemoved ? undefined : earlier.at(-1);
    return kept?.priority === undefined ? [] : { call: authorOf(trace, removal.call), kept };
  });
  return firstOfEach(missed, ({ kept }) => `${kept.hook} ${kept.name}`).map((
    { call, kept, count },
  ) => ({
    call: describeCall(trace, call),
    count,
    isGrave: true,
    fault: {
      kind: "missedRemoval",
      priority: kept.priority ?? 0,
      addedAt: trace.site(authorOf(trace, kept.call)),
    },
  }));
}
