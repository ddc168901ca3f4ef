import type { Place } from "../../project/place.ts";
import type { TriggerSpec } from "../api.ts";
import type { BreakpointStore } from "../breakpoints/store.ts";
import type { EventQueue } from "../events.ts";
import { detach, terminate } from "./interrupt.ts";
import type { RunRegistry } from "./run-registry.ts";
import type { Run } from "./run.ts";

interface EarlierRuns {
  readonly registry: RunRegistry;
  readonly store: BreakpointStore;
  readonly events: EventQueue;
}

/** Leaves no earlier script paused: it may hold PHP's session lock, for which the new one would wait. */
export async function clearTheWay(
  next: Run,
  earlier: EarlierRuns,
  endsLast: boolean,
): Promise<void> {
  const { registry, events, store } = earlier;
  const staying: Run[] = [];
  for (const run of [...registry.runs]) {
    if (next.trigger.tokenCarrier === "header") run.keepIfServer();
    const isRestarted = run.persists && isSameCommand(run.launch.trigger, next.launch.trigger);
    const isReplaced = isRestarted || (run.trigger.isPassive && next.trigger.isPassive);
    if (run.persists && !isReplaced) {
      run.worker.rounds.pass({ skipsRound: false });
      staying.push(run);
      continue;
    }
    const isEnded = isRestarted ||
      (endsLast && !run.hasEnded && !run.trigger.isPassive && run === registry.lastSeen);
    if (run.live.length > 0) {
      events.notify({
        kind: isEnded ? "endedEarlier" : "detachedEarlier",
        run: run.number,
        pausedAt: pausedAt(run),
      });
    }
    events.skipOutcome(run.number);
    run.abandon();
    if (isEnded) await terminate(run);
    else if (!run.hasEnded) await detach(run);
    // The later runs of a background listen share its breakpoints.
    if (!run.trigger.repeats || run.dismissal) store.release(run.launch);
  }
  // Only now are the old breakpoints gone, at which a resumed worker would stop again.
  for (const run of staying) await unpause(run, events);
}

/** A worker is resumed, since it would never connect again. A web request is let go. */
async function unpause(run: Run, events: EventQueue): Promise<void> {
  if (run.paused.length === 0) return;
  const resumes = run.hasWorker;
  events.notify({
    kind: resumes ? "resumedEarlier" : "detachedEarlier",
    run: run.number,
    pausedAt: pausedAt(run),
  });
  if (resumes) return run.paused.forEach((session) => session.resume({ motion: "run" }));
  await Promise.all(run.paused.map((session) => session.end({ kind: "detached" })));
  // An outcome that this detaching brought about is of no interest.
  if (run.hasEnded) events.skipOutcome(run.number);
}

function pausedAt({ paused: [session] }: Run): Place | undefined {
  return session?.state.kind === "paused" ? session.state.stop.place : undefined;
}

function isSameCommand(a: TriggerSpec, b: TriggerSpec): boolean {
  return a.kind === "command" && b.kind === "command" && a.command === b.command &&
    a.cwd === b.cwd && a.service === b.service;
}
