import type { SessionView } from "../api.ts";
import type { Session } from "./session.ts";

export function viewOfSession(session: Session, current: Session | undefined): SessionView {
  const { id, state, script, engine, process } = session;
  return {
    id,
    isCurrent: session === current,
    pausedAt: state.kind === "paused" ? state.stop.place : undefined,
    script: script.shown,
    pid: engine.info.pid,
    sapi: process?.sapi,
  };
}
