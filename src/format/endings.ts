import type { LiftedTimeLimit, LostConnection, Outcome } from "../debugger/api.ts";
import { formatCycle } from "./recursion.ts";
import { at } from "./text.ts";

/** The exit codes by which a shell reports SIGKILL and a segmentation fault. */
const KILL_CODE = 137;
const SEGFAULT_CODE = 139;

/** How a run ended, in a few words. */
export function headline(
  { dismissal, lost, result, connections, endedDuringPause, outlivesResult }: Outcome,
): string {
  if (dismissal === "stopped") return "stopped";
  if (lost.length > 0) return "stopping: connection lost";
  if (endedDuringPause) return "stopping: the command ended during a pause";
  if (dismissal !== "detached") return "stopping: script finished";
  // Only a response or an exit shows that a script that we have let go of has ended.
  if (result && !outlivesResult) return "detached; stopping: script finished";
  return connections > 0 ? "detached; the script runs on" : "detached";
}

/** The lines that explain an end that was not the script's own. */
export function explainEnding(run: Outcome): string[] {
  const { lost, harmedAt, endedDuringPause, reports: { timeLimit } } = run;
  return [
    ...lost.slice(0, 3).map((loss) => explainLoss(loss, run)),
    ...endedDuringPause && lost.length === 0
      ? [`It ended while its script was paused at ${at(endedDuringPause)}. ${killedInPause(run)}`]
      : [],
    ...harmedAt && lost.every(({ during }) => during !== "reading")
      ? [
        `Code that was evaluated at ${
          at(harmedAt)
        } called exit or raised a fatal error, so this end says nothing of the application.`,
      ]
      : [],
    ...timeLimit ? [explainTimeLimit(timeLimit)] : [],
  ];
}

function explainLoss({ cause, isByPeer, lastPlace, during }: LostConnection, run: Outcome): string {
  const where = lastPlace
    ? `${during === "run" ? "after" : during === "pause" ? "while paused at" : "at"} ${
      at(lastPlace)
    }`
    : "before any stop";
  const { recursion } = run.reports;
  const cycle = recursion && formatCycle(recursion.frames);
  const why = during === "pause"
    ? killedInPause(run)
    : during === "run" && recursion && cycle
    ? `It crashed or was killed, and had been seen ${recursion.depth} calls deep. Before PHP 8.3 only a low memory_limit ends an endless recursion.\n${cycle}`
    : wasKilled(run)
    ? "It was killed, as by a timeout such as a queue worker's own, or for lack of memory."
    : during === "reading"
    ? "It died in code that was evaluated or inspected. Unless it was killed, the debugger is at fault and not the application."
    : `It crashed or was killed before the script's end.${possibleCause(run)}`;
  return `Lost ${where}: ${cause}.${isByPeer ? ` ${why}` : ""}`;
}

function wasKilled({ result }: Outcome): boolean {
  return result?.kind === "command" &&
    (result.exit?.code === KILL_CODE || result.exit?.signal === "SIGKILL");
}

function killedInPause({ result }: Outcome): string {
  const timeout = result?.kind === "command"
    ? "Composer's process-timeout does (COMPOSER_PROCESS_TIMEOUT=0 lifts that)"
    : "FPM's request_terminate_timeout does";
  return `It was most likely killed, as ${timeout}; log and record never pause.`;
}

/** Under Xdebug each PHP call takes C stack. Before PHP 8.3, only `develop` mode or a memory limit guards that. */
function possibleCause({ result, harmedAt, reports: { trace } }: Outcome): string {
  const isCommand = result?.kind === "command";
  const mayBeSegfault = isCommand
    ? result.exit?.code === SEGFAULT_CODE || result.exit?.signal === "SIGSEGV"
    : true;
  if (isCommand && result.exit?.code === 0) return " A pcntl_exec looks the same.";
  if (!mayBeSegfault || harmedAt) return "";
  if (trace?.hasCrashed && !trace.followsCrash) {
    return " Tracing may be the cause: Xdebug crashes at $object->$name = … if the name is no string. rerun will trace without assignments.";
  }
  const how = isCommand
    ? "put XDEBUG_MODE=develop before the command"
    : "add develop to the server's xdebug.mode";
  return ` One cause is endless recursion: to see its cycle of calls, ${how}.`;
}

function explainTimeLimit({ seconds, place, ranMs }: LiftedTimeLimit): string {
  const origin = place ? `set at ${at(place)}` : "max_execution_time";
  return `Xdebug lifted the time limit of ${seconds} s (${origin}), and the script ran ${
    (ranMs / 1000).toFixed(1)
  } s. Without a debugger, PHP may end it with "Maximum execution time exceeded" (on Linux, waiting does not count).`;
}
