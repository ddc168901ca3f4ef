/** A callback that is added to a hook whose turn for it has passed never runs. */

import { leafText, textOf } from "../../php/value.ts";
import type { HookDispatcher } from "../../project/dispatcher.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { callsMatching, namesOfFiring } from "./hook-names.ts";
import { authorOf } from "./hook-registrations.ts";
import { hook } from "./hook.ts";
import { quotedCall } from "./quoted-statements.ts";
import { firstOfEach } from "./repeats.ts";

/** Each hook's firings and callbacks are searched for in the whole trace. */
const MAX_HOOKS = 3;

export async function lateCallbacks(trace: Trace): Promise<SilentFailure[]> {
  if (!trace.isWhole) return [];
  const found: SilentFailure[] = [];
  const suspects = trace.frameworks.dispatchers.flatMap((each) => addedAfterFiring(trace, each));
  for (const [name, same] of [...Map.groupBy(suspects, ({ name }) => name)].slice(0, MAX_HOOKS)) {
    const { idle } = await hook(trace, { name });
    for (
      const { asked, isRunning, priority } of firstOfEach(
        same,
        ({ asked }) => trace.site(asked).path + trace.line(asked),
      )
    ) {
      const site = trace.site(asked);
      const callback = idle.find(({ place, reason }) =>
        reason === "late" && place.line === site.line && place.path === site.path
      );
      if (!callback) continue;
      found.push({
        call: describeCall(trace, asked),
        count: 1,
        isGrave: true,
        isAside: !hasFileRunSince(trace, asked),
        fault: {
          kind: "lateCallback",
          hook: name,
          callback: callback.name,
          passed: isRunning ? priority : undefined,
        },
        lines: [await quotedCall(trace, asked)],
      });
    }
  }
  return found;
}

/** The slip is made in every run, and bears on those that use other code of its file. */
function hasFileRunSince(trace: Trace, asked: number): boolean {
  const [{ path }, adder] = [trace.site(asked), trace.parent(asked)];
  return !trace.callsOf(({ definition }) => definition?.file === path, { from: trace.after(adder) })
    .next().done;
}

/** The project's additions to a hook that fires once in every run, from the start of that firing on. */
function addedAfterFiring(
  trace: Trace,
  dispatcher: HookDispatcher,
): { name: string; asked: number; isRunning: boolean; priority: number | undefined }[] {
  const { adds, fires, startUpHooks = [] } = dispatcher;
  const additions = callsMatching(trace, startUpHooks.length > 0 ? adds?.function : undefined)
    .filter((call) => startUpHooks.includes(textOf(trace.argument(call, 0)) ?? "")).toArray();
  const firings = new Map(
    callsMatching(trace, additions.length > 0 ? fires : undefined)
      .map((call) => [namesOfFiring(trace, call, dispatcher)[0], call]),
  );
  return additions.flatMap((call) => {
    const [name = "", asked] = [textOf(trace.argument(call, 0)), authorOf(trace, call)];
    const firing = firings.get(name) ?? Infinity;
    const isOwn = trace.isFromProject(asked) &&
      trace.publishedFolderOf(trace.site(asked).path) === undefined;
    const given = adds?.priority && leafText(trace.argument(call, adds.priority.at));
    const priority = given === undefined ? adds?.priority?.usual : Number(given);
    return isOwn && firing < call
      ? { name, asked, isRunning: trace.contains(firing, call), priority }
      : [];
  });
}
