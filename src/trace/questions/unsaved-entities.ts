/** An ORM inserts a new entity only in a flush that begins after it was handed over. */

import type { SilentFailure } from "../answers/failures.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { quotedCall } from "./quoted-statements.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

const MAX_EXAMINED = 500;

export async function unsavedEntities(trace: Trace): Promise<SilentFailure[]> {
  if (!trace.isWhole) return [];
  const found: SilentFailure[] = [];
  for (const { scheduler, flusher, beforeWrites } of trace.frameworks.changeFinders) {
    const flushes = trace.callsNamed(flusher).toArray();
    const last = flushes.at(-1) ?? 0;
    const late = trace.callsNamed(scheduler, { from: last + 1 })
      .take(MAX_EXAMINED)
      .filter((call) =>
        !trace.stack(call).some((frame) => beforeWrites.test(trace.callee(frame).name))
      )
      .map((call) => ({
        call,
        asked: trace.stack(call).find((frame) => trace.isFromProject(frame)) ?? 0,
      }))
      // An entity that the flush itself finds by cascade is in time.
      .filter(({ asked }) => asked > last);
    for (const { call, asked, count } of firstOfEach(late, ({ asked }) => siteKey(trace, asked))) {
      const entity = trace.argument(call, 0);
      if (entity?.kind !== "object") continue;
      const isInFlush = last > 0 && trace.contains(last, call);
      // The outermost line that came after the flush is the one that is too late.
      const outermost = trace.stack(asked).filter((frame) =>
        frame > last && trace.isFromProject(frame)
      )
        .filter((frame) => last > 0 && trace.callee(trace.parent(frame)).kind === "function")
        .toArray().at(-1);
      const flush = trace.stack(last).find((frame) => !isInFlush && trace.isFromProject(frame));
      const callers = [flush, outermost, asked].flatMap((frame) => frame ?? []);
      found.push({
        call: describeCall(trace, asked),
        count,
        isGrave: true,
        fault: { kind: "unsavedEntity", className: entity.className, isInFlush },
        lines: await Promise.all(callers.map((frame) => quotedCall(trace, frame))),
      });
    }
  }
  return found;
}
