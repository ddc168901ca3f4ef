/** Symfony finds listeners by an event's exact class, so those of its parent do not get it. */

import type { SilentFailure } from "../answers/failures.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { callbacksOf } from "./hook-callbacks.ts";
import { callsMatching, mayBeCallback, namesOfFiring } from "./hook-names.ts";
import { registrations } from "./hook-registrations.ts";

const MAX_EXAMINED = 200;

export async function unreachedParentListeners(trace: Trace): Promise<SilentFailure[]> {
  const found = new Map<string, SilentFailure | undefined>();
  for (const dispatcher of trace.frameworks.dispatchers.filter(({ passesEvent }) => passesEvent)) {
    const calls = callsMatching(trace, dispatcher.fires).filter((call) =>
      trace.isFromProject(call)
    );
    for (const call of calls.take(MAX_EXAMINED)) {
      const [name = ""] = namesOfFiring(trace, call, dispatcher);
      const parent = trace.files[0]?.parents.get(name);
      if (!parent || found.has(name)) continue;
      // The project may send the same event again, under its parent's name.
      const again = callsMatching(trace, dispatcher.fires).filter((other) =>
        other > call && trace.parent(other) === trace.parent(call) &&
        namesOfFiring(trace, other, dispatcher)[0] === parent
      );
      const ran = [call, ...again].flatMap((each) =>
        callbacksOf(trace, { call: each, name, dispatcher })
      );
      const listeners = (await registrations(trace, [parent], [dispatcher.adds], []))
        .filter((added) => !ran.some((each) => mayBeCallback(trace, added, trace.callee(each))))
        .flatMap((added) => added.name ?? []);
      const fault = { kind: "parentListeners", event: name, parent, listeners } as const;
      const failure = { call: describeCall(trace, call), count: 1, isGrave: true, fault };
      found.set(name, listeners.length > 0 ? failure : undefined);
    }
  }
  return [...found.values()].flatMap((failure) => failure ?? []);
}
