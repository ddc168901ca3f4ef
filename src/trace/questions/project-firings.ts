/** The actions and events that project code fired itself. */

import { calledName } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";
import type { Firing } from "./hook-callbacks.ts";
import { callsMatching, namesOfFiring } from "./hook-names.ts";
import { authorOf } from "./hook-registrations.ts";
import { firstOfEach } from "./repeats.ts";

const MAX_EXAMINED = 500;

/** `asked` is the project's call, which may be that of a helper such as `event()`. */
export interface ProjectFiring extends Firing {
  readonly asked: number;
}

/** The first firing of each name. */
export function projectFirings(trace: Trace): ProjectFiring[] {
  const firings = trace.frameworks.dispatchers.flatMap((dispatcher) =>
    dispatcher.adds && dispatcher.kind !== "filter"
      ? callsMatching(trace, dispatcher.fires).flatMap((call) => {
        const asked = authorOf(trace, call);
        const isOwn = trace.isFromProject(asked) &&
          trace.publishedFolderOf(trace.site(asked).path) === undefined;
        const [name] = isOwn ? namesOfFiring(trace, call, dispatcher) : [];
        return name && (asked === call || handsOn(trace, asked, call))
          ? [{ call, asked, name, dispatcher }]
          : [];
      }).take(MAX_EXAMINED).toArray()
      : []
  );
  return firstOfEach(firings, ({ name }) => name);
}

/** A model's `save()` also fires events, and those are the framework's. */
function handsOn(trace: Trace, asked: number, firing: number): boolean {
  const name = trace.callee(firing).shortName;
  return ["event", name].includes(calledName(trace, asked));
}
