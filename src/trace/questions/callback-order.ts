/** A value that one of a hook's callbacks made depends on those that ran before and after it. */

import type { PipelineOrder } from "../answers/source-lines.ts";
import { type OriginStep, stepsIn } from "../answers/track.ts";
import type { Trace } from "../reader/trace.ts";
import { callbacksOf } from "./hook-callbacks.ts";
import { firingThatCalled } from "./hook-names.ts";
import { authorOf, registrationOf } from "./hook-registrations.ts";

const MAX_CALLBACKS = 5;

/** For an action or event that the project fired. A filter's changes are steps of the way themselves. */
export async function orderOfCallbacks(
  trace: Trace,
  origins: readonly OriginStep[],
): Promise<PipelineOrder | undefined> {
  const frames = stepsIn(origins).filter(({ event }) => event.kind === "statement" && !event.isCopy)
    .flatMap(({ call }) => [...trace.stack(call)]);
  for (const frame of new Set(frames)) {
    const firing = trace.isProject(frame) ? firingThatCalled(trace, frame) : undefined;
    const asked = authorOf(trace, firing?.call ?? 0);
    const kind = firing?.dispatcher.kind;
    if (
      !firing || kind === "filter" || kind === "middleware" || !trace.isFromProject(asked)
    ) continue;
    const calls = callbacksOf(trace, { ...firing, name: "" }).filter((call) =>
      trace.isProject(call)
    );
    // Callbacks that are given no object to change cannot depend on each other by it.
    const sharesObject = trace.tracedArguments(frame).some((traced) => traced.startsWith("class "));
    if (!sharesObject || calls.length < 2 || calls.length > MAX_CALLBACKS) continue;
    const lines = await Promise.all(calls.map((call) => registrationOf(trace, call)));
    return {
      place: trace.site(asked),
      names: calls.map((call) => trace.callee(call).name),
      lines: [
        ...new Map(lines.flatMap((line) => line ? [[line.code, line] as const] : [])).values(),
      ],
    };
  }
  return undefined;
}
