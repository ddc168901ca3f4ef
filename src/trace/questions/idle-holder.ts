import { routinesIn, type RoutineSummary } from "../../php/source/routines.ts";
import { textOf } from "../../php/value.ts";
import { isSamePlace, type Place } from "../../project/place.ts";
import type { IdleOnHook } from "../answers/hook.ts";
import { spans } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";
import { hook } from "./hook.ts";
import { callsMatching, nameOfCallback } from "./hook-names.ts";
import { authorOf, closureAt } from "./hook-registrations.ts";

/** If a function around `place` was added to a hook and never ran, says why. */
export async function idleCallbackAround(
  trace: Trace,
  { path, line }: Place,
): Promise<IdleOnHook | undefined> {
  const source = trace.source(path);
  const around = (source ? await routinesIn(source) : []).slice(1).filter((each) =>
    spans(each, line)
  );
  for (const routine of around.toReversed()) {
    const idle = await asIdleCallback(trace, path, routine);
    if (idle) return idle;
  }
  return undefined;
}

async function asIdleCallback(
  trace: Trace,
  path: string,
  routine: RoutineSummary,
): Promise<IdleOnHook | undefined> {
  for (const registrar of new Set(trace.frameworks.dispatchers.flatMap(({ adds }) => adds ?? []))) {
    for (const call of callsMatching(trace, registrar.function)) {
      const author = authorOf(trace, call);
      if (!trace.isFromProject(author)) continue;
      const callback = nameOfCallback(trace.argument(call, registrar.callbackAt));
      const closure = callback === "{closure}" ? await closureAt(trace, call) : undefined;
      const isIt = !closure
        ? callback?.split(/::|\\/).at(-1) === routine.name
        : "callableName" in closure
        ? closure.callableName === routine.name.toLowerCase()
        : closure.file === path && closure.line === routine.line;
      const name = isIt && textOf(trace.argument(call, 0));
      if (!name) continue;
      const { idle } = await hook(trace, { name });
      const own = idle.find(({ place }) => isSamePlace(place, trace.site(author)));
      return own && { ...own, hook: name };
    }
  }
  return undefined;
}
