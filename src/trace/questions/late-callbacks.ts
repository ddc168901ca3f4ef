/** A callback that is added to a hook whose turn for it has passed never runs. */

import type { HookDispatcher } from "../../project/dispatcher.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import type { Firing } from "./hook-callbacks.ts";
import { callsMatching, mayBeCallback } from "./hook-names.ts";
import { authorOf, registrations } from "./hook-registrations.ts";
import { quotedCall } from "./quoted-statements.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

const MAX_CALLBACKS = 5;

export async function lateCallbacks(trace: Trace): Promise<SilentFailure[]> {
  const found: SilentFailure[] = [];
  for (const dispatcher of trace.isWhole ? trace.frameworks.dispatchers : []) {
    const additions = addedAfterFiring(trace, dispatcher).slice(0, MAX_CALLBACKS)
      .filter(({ call, firing }) =>
        !isFiredByConstructor(trace, firing.call) || hasOwnerRunSince(trace, firing.call, call)
      );
    const hooks = additions.map(({ firing }) => firing.name);
    const all = hooks.length > 0 ? await registrations(trace, hooks, [dispatcher.adds], []) : [];
    for (const { call, asked, firing } of additions) {
      const isKeptByObject = isFiredByConstructor(trace, firing.call);
      const added = all.find((each) => each.call === call);
      // Any class may have a method of the name in `$this->load(...)`.
      const isOwnMethod = added?.label?.startsWith("$this->") === true;
      // Code that adds a callback late often also calls it at once, or adds it to a later hook.
      const ran = added &&
        trace.callsOf(
          (callee) =>
            mayBeCallback(trace, added, callee) &&
            (!isOwnMethod || callee.definition?.file === trace.site(asked).path),
          { from: firing.call },
        );
      if (!added || !ran?.next().done) continue;
      const passed = trace.contains(firing.call, call) ? added.priority : undefined;
      found.push({
        call: describeCall(trace, asked),
        count: 1,
        isGrave: true,
        isAside: !isKeptByObject && !hasOwnerRunSince(trace, asked),
        fault: {
          kind: "lateCallback",
          hook: firing.name,
          callback: added.label ?? "{closure}",
          passed,
        },
        lines: await Promise.all(
          [asked, ...isKeptByObject ? [firing.call] : []]
            .map((each) => quotedCall(trace, each)),
        ),
      });
    }
  }
  return found;
}

/** The slip is made in every run, and bears on those that use other code of its class or its file. */
function hasOwnerRunSince(trace: Trace, asked: number, since = 0): boolean {
  const [{ path }, adder] = [trace.site(asked), trace.parent(asked)];
  const owner = /^.*::/.exec(trace.callee(adder).name)?.[0] ?? "";
  return !trace.callsOf(
    ({ name, definition }) => definition?.file === path && name.startsWith(owner),
    { from: Math.max(trace.after(adder), since) },
  ).next().done;
}

/** An object keeps what its constructor got from a filter, and so misses all later callbacks. */
function isFiredByConstructor(trace: Trace, firing: number): boolean {
  return trace.isFromProject(firing) &&
    trace.callee(trace.parent(firing)).shortName === "__construct";
}

/** The project's additions to a start-up hook or a constructor's filter, from the start of its last firing on. */
function addedAfterFiring(
  trace: Trace,
  dispatcher: HookDispatcher,
): { call: number; asked: number; firing: Firing }[] {
  const { kind, adds, fires, startUpHooks = [] } = dispatcher;
  const hookOf = (call: number): string => trace.tracedArguments(call)[0]?.slice(1, -1) ?? "";
  const early = new Set([
    ...startUpHooks,
    ...callsMatching(trace, kind === "filter" ? fires : undefined).filter((call) =>
      isFiredByConstructor(trace, call)
    ).map(hookOf),
  ]);
  const additions = callsMatching(trace, early.size > 0 ? adds?.function : undefined)
    .map((call) => ({ call, asked: authorOf(trace, call) }))
    .filter(({ call, asked }) =>
      trace.isFromProject(asked) && early.has(hookOf(call)) &&
      trace.publishedFolderOf(trace.site(asked).path) === undefined
    ).toArray();
  const firings = new Map(
    callsMatching(trace, additions.length > 0 ? fires : undefined)
      .map((call) => [hookOf(call), call]),
  );
  const late = additions.flatMap(({ call, asked }) => {
    const name = hookOf(call);
    const fired = firings.get(name) ?? Infinity;
    return fired < call ? { call, asked, firing: { call: fired, name, dispatcher } } : [];
  });
  return firstOfEach(late, ({ asked }) => siteKey(trace, asked));
}
