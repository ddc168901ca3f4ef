/** A flush saves a loaded entity's changes only if it compares that entity with its row. */

import { textOf } from "../../php/value.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { isAssignment } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";
import { classInTraced } from "../reader/values.ts";
import { graveFailuresByLine } from "./repeats.ts";

const MAX_EXAMINED = 2000;

export function uncomparedEntities(trace: Trace): SilentFailure[] {
  if (!trace.isWhole) return [];
  const found = trace.frameworks.changeFinders.flatMap((finder) => {
    // A flush may throw before it comes to its comparisons, so only these count.
    const lastFlush = trace.callsNamed(finder.comparer).toArray().at(-1);
    if (lastFlush === undefined) return [];
    const loaded = trace.callsNamed(finder.entityMaker).take(MAX_EXAMINED)
      .flatMap((call) => [textOf(trace.argument(call, 0)) ?? ""]);
    return [...new Set(loaded)].flatMap((className) => {
      const asked = trace.callsOf(
        ({ name }) => name.startsWith(`${className}::set`),
        { to: lastFlush },
      ).take(MAX_EXAMINED).find((call) =>
        trace.isFromProject(call) && trace.body(call).some(isAssignment) &&
        !trace.stack(call).some((frame) => finder.ownCalls.test(trace.callee(frame).name))
      );
      // A proxy's class ends in that of its entity.
      const hasEntity = (call: number): boolean =>
        trace.tracedArguments(call).some((traced) => classInTraced(traced)?.endsWith(className));
      const isMissed = asked !== undefined &&
        ![finder.method, finder.remover].some((name) =>
          trace.callsNamed(name, { from: asked }).some(hasEntity)
        );
      return isMissed ? [{ asked, fault: { kind: "uncomparedEntity", className } as const }] : [];
    });
  });
  return graveFailuresByLine(trace, found);
}
