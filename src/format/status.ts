import type {
  DebuggerStatus,
  JobFailedEvent,
  Notice,
  PauseRefusal,
  PendingEvent,
  RunView,
  SessionEndedEvent,
  SessionView,
  TriggerSpec,
} from "../debugger/api.ts";
import { addressAsSubject, describeAddress, socketPathOf } from "../host/address.ts";
import { describeHolder } from "../host/port-holder.ts";
import type { Settings } from "../project/settings.ts";
import { formatTraceHazards } from "./instrument.ts";
import { formatEffects, formatOpenCall } from "./effects.ts";
import { formatLog } from "./log.ts";
import { formatPostMortem } from "./post-mortem.ts";
import { formatOutput, formatStatus } from "./response.ts";
import { formatProgress } from "./steps.ts";
import { formatStale } from "./stale.ts";
import { at, clip, firstRows, lines, plural, shrinkToFit } from "./text.ts";

export function describeTrigger(trigger: TriggerSpec): string {
  if (trigger.kind === "listen") return "listen";
  if (trigger.kind === "command") return clip(trigger.command, 80);
  return `${trigger.request.method} ${clip(trigger.request.url.replace(/\/\/[^/]*@/, "//"), 80)}`;
}

export function formatDebuggerStatus(
  { state, sessions, unattended, breakpoints }: DebuggerStatus,
): string {
  const pausedAt = sessions.find(({ isCurrent }) => isCurrent)?.pausedAt;
  return lines(
    `state: ${state}, place: ${pausedAt ? at(pausedAt) : "-"}, breakpoints: ${breakpoints}`,
    state === "stopping" && "A run has ended: wait gives its outcome.",
    sessionRows(sessions),
    unattended.map(({ number, trigger }) =>
      `run ${number} (${
        describeTrigger(trigger)
      }) was detached and still runs: stop ends it when nothing else is under way`
    ),
  );
}

export function formatSessionEnded({ run, session, wasLost }: SessionEndedEvent): string {
  const how = wasLost ? "connection lost" : "script finished";
  return lines(`session ${session}: ${how}. The run goes on:`, sessionRows(run.sessions));
}

function sessionRows(sessions: readonly SessionView[]): string[] {
  const rows = sessions.map(({ id, isCurrent, pausedAt, script, pid }) => {
    const doing = pausedAt ? `paused at ${at(pausedAt)}` : "running";
    return `session ${id}${isCurrent ? " (current)" : ""}: ${doing}, ${
      clip(script, 100)
    }, pid ${pid}`;
  });
  return firstRows(rows, 20, (more) => `(${more} more sessions)`);
}

export function howToTrigger(
  { dbgHost: host, dbgPort: port, triggerValue: secret }: Settings,
): string {
  const triggerValue = secret === undefined ? "1" : "<the trigger value>";
  return `Trigger Xdebug with the cookie or query parameter XDEBUG_SESSION=${triggerValue}, or for a command with ` +
    `XDEBUG_MODE=debug XDEBUG_SESSION=${triggerValue}; it must dial ${
      describeAddress({ host, port })
    }.`;
}

export const WORKER_ADVICE =
  "A worker that was started earlier (Octane, a queue) makes no new connection: " +
  "start it with run_command and background, or restart it under a background listen.";

/** A wait that ended before the run did. */
export function formatPending({ run, output, hasWorked }: PendingEvent): string {
  const { result, sessions } = run;
  const hasOutput = result && (result.kind === "command" || result.head !== undefined);
  return lines(
    run.isWorker ? workerHeadline(run, hasWorked) : pendingHeadline(run),
    sessions.some(({ pausedAt }) => pausedAt) &&
      [...sessionRows(sessions), "It may be waiting for a paused session: status chooses one."],
    hasWorked ? formatEffects(run.reports.effects, 1) : formatOpenCall(run.reports.effects),
    hasOutput && result.kind === "request" && `so far: ${formatStatus(result)}`,
    hasOutput && formatOutput(result, output, 400),
    formatProgress(run.reports.steps, 1500),
    formatLog(run.reports.log, 800),
    run.reports.trace && formatTraceHazards(run.reports.trace),
    describeStrangers(run),
  );
}

export function formatJobFailed({ run: { number, reports } }: JobFailedEvent): string {
  return shrinkToFit((scale) =>
    lines(
      `running: an exception ended a job, and the worker of run ${number} goes on.`,
      formatPostMortem(reports.throws.postMortem, scale),
      formatEffects(reports.effects, scale),
      formatLog(reports.log, 800 * scale),
    )
  );
}

function workerHeadline({ number, connections }: RunView, hasWorked: boolean): string {
  if (hasWorked) return `running: the worker of run ${number} has done work, and waits for more.`;
  const silence = connections === 0 ? " No PHP has connected yet." : "";
  return `running in the background as run ${number}, until stop or detach.${silence} Send a request, or call wait.`;
}

function pendingHeadline({ result, sessions, connections, hasEnded, dismissal }: RunView): string {
  if (hasEnded) {
    return "running: the script has ended, and what it wrote is still being read. Call wait.";
  }
  if (!result && sessions.length === 0) {
    const ranThrough = connections > 0 ? ` (${plural(connections, "connection")} ran through)` : "";
    return `listening: nothing has stopped yet${ranThrough}. Call wait, or detach to disarm.`;
  }
  return dismissal
    ? "running, no longer debugged. Call wait for the outcome, or stop."
    : "running: no stop yet. Call wait, pause or stop.";
}

export function describeStrangers({ strangers, launch }: RunView): string | undefined {
  const count = [...strangers.values()].reduce((sum, each) => sum + each, 0);
  if (count === 0) return undefined;
  const scripts = [...strangers.keys()].slice(0, 3).map((script) => clip(script, 80)).join(", ");
  const advice = launch.others || launch.trigger.kind === "listen"
    ? ""
    : "; others: true debugs them too";
  return `${plural(count, "other connection")} ${
    count === 1 ? "was" : "were"
  } let go (${scripts})${advice}`;
}

export function formatPauseRefusal(
  { xdebugVersion, hasControlSocket, signal, sapi }: PauseRefusal,
): string {
  const socket = hasControlSocket
    ? "Xdebug's control socket is off or out of reach (set xdebug.control_socket=time)"
    : `Xdebug ${xdebugVersion} has no control socket (3.3 has)`;
  const noSignal = {
    noPcntl: ", and this PHP lacks pcntl",
    notOurCommand: `, and a signal works only for run_command, not for this ${sapi} process`,
    notArmed: "",
  }[signal];
  return `Cannot pause: ${socket}${noSignal}. The script runs on: call wait, or stop and rerun with a breakpoint or log in the suspected loop.`;
}

const EARLIER_RUN_VERBS = {
  detachedEarlier: "Detached",
  endedEarlier: "Ended",
  resumedEarlier: "Resumed",
};

export function formatNotice(notice: Notice): string {
  switch (notice.kind) {
    case "detachedEarlier":
    case "endedEarlier":
    case "resumedEarlier":
      return `${EARLIER_RUN_VERBS[notice.kind]} run ${notice.run}, which was still ${
        notice.pausedAt ? `paused at ${at(notice.pausedAt)}` : "running"
      }.`;
    case "idleDetached":
      return `Run ${notice.run} was left paused for ${notice.minutes} minutes with no call, so it was detached.`;
    case "listenExpired":
      return `The background listen was disarmed after ${notice.minutes} idle minutes.`;
    case "portMissed":
      return `Another program took ${
        describeAddress(notice.address)
      } during the pause, so new connections were missed.`;
    case "privatePort":
      return `${addressAsSubject(notice.address)} is held by ${
        describeHolder(notice.holder)
      }, so commands use a private ${socketPathOf(notice.address.host) ? "socket" : "port"}.`;
    case "otherClientHost":
      return `PHP does not reach xdbg at its xdebug.client_host, ${
        clip(notice.own, 100)
      }, so commands are given ${notice.given}. Requests cannot be: doctor has the fix.`;
    case "peerRefused":
      return `A connection from ${notice.address} was let go: start xdbg with --allow-from ${notice.address} to debug it.`;
    case "proxyGaveUp":
      return `The web server answered ${notice.status} because of the pause. The session lives on, but PHP's response will be lost.`;
    case "staleFiles":
      return formatStale(notice);
    case "badSetting":
      return `Skipped from xdbg.json: ${clip(notice.problem, 200)}`;
  }
}
