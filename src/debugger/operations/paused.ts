import { Disconnected } from "../../dbgp/connection.ts";
import { EXPIRED, type WaitOptions, within } from "../../deadline.ts";
import { Failure } from "../../failure.ts";
import type { RunRegistry } from "../launch/run-registry.ts";
import type { Inspector } from "../session/inspector.ts";
import type { Session } from "../session/session.ts";

/** Runs `work` on the paused session, or gives `undefined` if there is none. */
export async function withPaused<T>(
  { session }: RunRegistry,
  wait: WaitOptions,
  work: (inspector: Inspector, session: Session) => Promise<T>,
): Promise<T | undefined> {
  if (session?.state.kind !== "paused") return undefined;
  const { inspector } = session.state;
  try {
    const result = await within(session.exclusively(() => work(inspector, session)), wait);
    if (result !== EXPIRED) return result;
  } catch (error) {
    if (!(error instanceof Disconnected)) throw error;
    throw new Failure(
      `Cannot go on: connection lost (${error.message}). Call wait for the outcome.`,
    );
  }
  throw new Failure(
    "PHP is still busy with code that it was asked to evaluate. Try again later, or call stop.",
  );
}

/** Why `action`, which needs a paused script, cannot be done now. */
export function notPaused(action: string, { session, active, lastSeen }: RunRegistry): Failure {
  const [lost] = (active ?? lastSeen)?.sessions.lost ?? [];
  const at = lost?.lastPlace ? ` at ${lost.lastPlace.shown}:${lost.lastPlace.line}` : "";
  const why = session
    ? "the script is running. Call wait, pause or stop."
    : lost
    ? `connection lost${at}. Call wait for the outcome, or rerun.`
    : active
    ? "no script is paused yet. Call wait."
    : lastSeen
    ? "the last run has ended. Call rerun with breakpoints to pause in it."
    : "no session. Start one with request, run_command or listen, with breakpoints.";
  return new Failure(`Cannot ${action}: ${why}`);
}
