import type { Codebase } from "../../project/codebase.ts";
import type { Miss, MissCause } from "../api.ts";
import { missesOf } from "../breakpoints/misses.ts";
import type { RunBreakpoints } from "../breakpoints/store.ts";
import type { RunFacts } from "../collectors/collector.ts";
import type { Session } from "../session/session.ts";
import type { Trigger } from "./trigger.ts";

/** Of each stream, this many bytes at either end are searched for the exception that it quotes. */
const OUTPUT_SEARCHED = 200_000;

/** `isOwnResult` says that PHP made the result, and neither we nor a proxy did. */
export function factsOf({ streams, result }: Trigger, isOwnResult: boolean): RunFacts {
  const own = isOwnResult ? result : undefined;
  const output = (): string =>
    Object.values(streams).map((stream) => stream?.ends(OUTPUT_SEARCHED)).join("\n");
  const status = own?.kind === "request" ? own.head?.status : undefined;
  return { hasFailed: own?.hasFailed === true, status, output };
}

/** A count of all that a run has been seen to do. Of several processes it says nothing. */
export function activityOf(
  run: { trigger: Trigger; collectors: { count: number }; connections: number },
): number {
  const printed = Object.values(run.trigger.streams).reduce((sum, { total }) => sum + total, 0);
  return run.connections === 1 ? printed + run.collectors.count : 0;
}

/** Why the breakpoints of an ended run never acted in `seen`, which is the run itself or its server. */
export function missesIn(
  own: RunBreakpoints,
  seen: {
    readonly breakpoints: RunBreakpoints;
    readonly session: Session;
    readonly codebase: Codebase;
  },
  workers: readonly { readonly number: number; readonly breakpoints: RunBreakpoints }[],
): Miss[] {
  const { script: { path }, files, engine } = seen.session;
  const unmappedScript = seen.codebase.sources.onHost(path, files.paths) ? undefined : path;
  const { separatesReturns } = engine.can;
  const open = own.active().filter((breakpoint) =>
    workers.every(({ breakpoints }) => breakpoints.stats(breakpoint).acted === 0)
  );
  const other = workers.findLast(({ breakpoints }) => breakpoints !== seen.breakpoints);
  return missesOf(seen.breakpoints, { unmappedScript, separatesReturns }, seen.codebase)
    .filter(({ breakpoint }) => open.some(({ id }) => id === breakpoint.id))
    .map((miss) =>
      other && NEVER_CAME.includes(miss.cause.kind)
        ? { ...miss, cause: { kind: "leftToWorker", run: other.number } }
        : miss
    );
}

const NEVER_CAME: readonly MissCause["kind"][] = [
  "notReached",
  "notLoaded",
  "notCalled",
  "notThrown",
];
