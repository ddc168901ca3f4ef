import type { PauseRefusal } from "../api.ts";
import { interruptProcess } from "../session/process.ts";
import type { Session } from "../session/session.ts";
import type { Run } from "./run.ts";

export function whyNoInterrupt({ engine, process, isOurCommand }: Session): PauseRefusal {
  const { xdebugVersion, controlSocket } = engine.info;
  const { hasControlSocket } = engine.can;
  // The signal is armed only where the engine announces no control socket.
  const signal = !isOurCommand ? "notOurCommand" : controlSocket ? "notArmed" : "noPcntl";
  return { kind: "impossible", xdebugVersion, hasControlSocket, signal, sapi: process?.sapi };
}

export async function detach(run: Run): Promise<void> {
  const sessions = run.live;
  run.dismiss("detached");
  await Promise.all(sessions.map((session) => session.end({ kind: "detached" })));
}

/** Ends the run's scripts. Returns the sessions that will end only at their next halt. */
export async function terminate(run: Run): Promise<Session[]> {
  const sessions = run.live;
  run.dismiss("stopped");
  const ownSessions = sessions.filter(({ isOurCommand }) => isOurCommand);
  // Signals first: a script that we merely let go of would run on for a moment, and so would the
  // next command of an `a && b`.
  for (const session of ownSessions) session.expectEnd();
  const commandEnded = run.trigger.ownsProcesses ? run.trigger.end() : undefined;
  const others = sessions.filter((session) => !ownSessions.includes(session));
  const isEnded = await Promise.all(others.map((session) => endForeign(session, run)));
  await commandEnded;
  await Promise.all(ownSessions.map((session) => session.end({ kind: "stopped" })));
  return others.filter((_, index) => !isEnded[index]);
}

/** Ends a script that is not our command's. False if that must wait for its next halt. */
async function endForeign(session: Session, run: Run): Promise<boolean> {
  if (session.state.kind === "paused" && !session.isBusy) {
    await session.end({ kind: "stopped" });
    return true;
  }
  session.expectEnd();
  const { sapi, hostname = "", startTime } = session.process ?? {};
  // Any other pid may be a whole server, such as `php -S` or FrankenPHP, or somebody's own command.
  const isWorker = sapi === "fpm-fcgi" && startTime !== undefined;
  if (
    run.collectors.instrument?.killServerOf(session.engine) ||
    isWorker &&
      await session.container.killWorker({ pid: session.engine.info.pid, hostname, startTime })
  ) {
    await session.end({ kind: "stopped" });
    return true;
  }
  if (session.state.kind === "paused") await session.end({ kind: "stopped" });
  else await interruptProcess(session);
  return session.state.kind === "ended";
}
