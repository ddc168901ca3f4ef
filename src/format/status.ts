import type { Run } from "../debugger/launch/run.ts";
import type { Trigger } from "../debugger/launch/trigger.ts";
import type { Notice } from "../debugger/run/notice.ts";
import type { Session } from "../debugger/session/session.ts";
import { describeHolder } from "../host/port-holder.ts";
import { formatLog } from "./log.ts";
import { describeStrangers } from "./outcome.ts";
import { formatOutput, formatStatus } from "./response.ts";
import { at, clip, firstRows, lines, plural } from "./text.ts";

export function describeTrigger(trigger: Trigger): string {
  if (trigger.kind === "listen") return "listen";
  if (trigger.kind === "command") return clip(trigger.command, 80);
  return `${trigger.request.method} ${clip(trigger.request.url.replace(/\/\/[^/]*@/, "//"), 80)}`;
}

export function sessionRows(sessions: readonly Session[], current: Session | undefined): string[] {
  const rows = sessions.map((session) => {
    const { id, state, script, engine } = session;
    const doing = state.kind === "paused" ? `paused at ${at(state.stop.place)}` : "running";
    return `session ${id}${session === current ? " (current)" : ""}: ${doing}, ${
      clip(script.shown, 100)
    }, pid ${engine.info.pid}`;
  });
  return firstRows(rows, 20, (more) => `(${more} more sessions)`);
}

export function howToTrigger(port: number, secret: string | undefined): string {
  const triggerValue = secret === undefined ? "1" : "<the trigger value>";
  return `Trigger Xdebug with the cookie or query parameter XDEBUG_SESSION=${triggerValue}, or for a command with ` +
    `XDEBUG_MODE=debug XDEBUG_SESSION=${triggerValue}; it must dial port ${port}.`;
}

export const WORKER_ADVICE =
  "A worker that was started earlier (Octane, FrankenPHP, a queue) makes no new connection: " +
  "restart it while we listen, or have its handler call xdebug_connect_to_client().";

/** A wait that ended before the run did. */
export function formatPending(run: Run, current: Session | undefined): string {
  const { action, live, log, paused } = run;
  const isListening = run.plan.trigger.kind === "listen" && live.length === 0;
  const ranThrough = run.connections > 0
    ? ` (${plural(run.connections, "connection")} ran through)`
    : "";
  const head = isListening
    ? `listening: nothing has stopped yet${ranThrough}. Call wait, or detach to disarm.`
    : run.dismissal
    ? "running, no longer debugged. Call wait for the outcome, or stop."
    : "running: no stop yet. Call wait, pause or stop.";
  const hasOutput = action?.kind === "command" || action?.exchange.head !== undefined;
  return lines(
    head,
    paused.length > 0 &&
      [
        ...sessionRows(live, current),
        "It may be waiting for a paused session: status chooses one.",
      ],
    action?.kind === "request" && hasOutput && `so far: ${formatStatus(action)}`,
    action && hasOutput && formatOutput(action, 400, run.codebase.paths),
    formatLog(log, 800),
    describeStrangers(run),
  );
}

export function formatNotice(notice: Notice): string {
  switch (notice.kind) {
    case "detachedEarlier":
    case "endedEarlier":
      return `${
        notice.kind === "endedEarlier" ? "Ended" : "Detached"
      } run ${notice.run}, which was still ${
        notice.pausedAt ? `paused at ${at(notice.pausedAt)}` : "running"
      }.`;
    case "idleDetached":
      return `Run ${notice.run} was left paused for ${notice.minutes} minutes with no call, so it was detached.`;
    case "listenExpired":
      return `The background listen was disarmed after ${notice.minutes} idle minutes.`;
    case "portMissed":
      return `Another program took port ${notice.port} during the pause, so new connections were missed.`;
    case "privatePort":
      return `Port ${notice.port} is held by ${
        describeHolder(notice.holder)
      }, so commands use a private port.`;
    case "peerRefused":
      return `A connection from ${notice.address} was let go: start xdbg with --allow-from ${notice.address} to debug it.`;
    case "proxyGaveUp":
      return `The web server answered ${notice.status} because of the pause. The session lives on, but PHP's response will be lost.`;
    case "badSetting":
      return `Skipped from xdbg.json: ${clip(notice.problem, 200)}`;
  }
}
