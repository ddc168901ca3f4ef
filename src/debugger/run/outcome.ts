import { type Miss, missesOf } from "../breakpoints/misses.ts";
import { examine, type PostMortem } from "../collectors/throws/post-mortem.ts";
import type { SessionEnding } from "../session/session.ts";
import type { TrailStep } from "../session/stop.ts";
import type { Run } from "../launch/run.ts";
import type { Action } from "../launch/trigger.ts";

/** What can be concluded once a run is over. The run itself holds the raw evidence. */
export interface Outcome {
  readonly postMortem: PostMortem;
  readonly misses: readonly Miss[];
  readonly lost: readonly Extract<SessionEnding, { kind: "lost" }>[];
  /** The steps during which the script ended. */
  readonly trail: readonly TrailStep[];
}

export function outcomeOf(run: Run): Outcome {
  const { action, codebase, firstSession, sessions } = run;
  const lost = sessions.flatMap(({ state }) =>
    state.kind === "ended" && state.ending.kind === "lost" ? [state.ending] : []
  );
  const ranItsCourse = !run.dismissal && lost.length === 0 && firstSession !== undefined;
  const script = firstSession?.script.path;
  const isMapped = script === undefined ||
    codebase.sources.onHost(script, firstSession?.files.paths);
  const evidence = {
    stats: run.stats.bind(run),
    unmappedScript: isMapped ? undefined : script,
    separatesReturns: firstSession?.engine.can.separatesReturns ?? true,
  };
  const hasFailed = ranItsCourse && !run.proxyGaveUp && action !== undefined &&
    isFailure(action);
  return {
    postMortem: examine(run.throws, { hasFailed, output: () => action ? outputOf(action) : "" }),
    misses: ranItsCourse ? missesOf(run.breakpoints(), evidence, codebase) : [],
    lost,
    trail: run.dismissal ? [] : sessions.findLast(({ trail }) => trail.length > 0)?.trail ?? [],
  };
}

export function isFailure(action: Action): boolean {
  return action.kind === "request"
    ? (action.exchange.head?.status ?? 500) >= 500
    : action.exit?.code !== 0;
}

function outputOf(action: Action): string {
  const streams = action.kind === "request"
    ? [action.exchange.body]
    : [action.stderr, action.stdout];
  return streams.map((stream) => stream.ends(200_000)).join("\n");
}
