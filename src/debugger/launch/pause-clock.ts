import type { Place } from "../../project/place.ts";
import type { Session } from "../session/session.ts";
import type { Trigger } from "./trigger.ts";

/** Tells whether a run has spent most of its time with a script paused. */
export class PauseClock {
  /** A proxy answered with a timeout, after PHP had spent most of the time paused. */
  proxyGaveUp = false;
  /** Where a script was paused when its command failed. */
  endedDuringPause: Place | undefined;
  readonly #begunAt = performance.now();
  #pausedMs = 0;
  #pausedSince: number | undefined;

  get isMostlyPaused(): boolean {
    return this.#pausedMs > (performance.now() - this.#begunAt) / 2;
  }

  note(isPaused: boolean): void {
    const now = performance.now();
    this.#pausedMs += now - (this.#pausedSince ?? now);
    this.#pausedSince = isPaused ? now : undefined;
  }

  /** The trigger failed because of a pause, so its failure says nothing of the application. */
  get wasCutShort(): boolean {
    return this.proxyGaveUp || this.endedDuringPause !== undefined;
  }

  /** Gives the status of a proxy that gave up while a script is still paused. */
  noteTriggerEnd(
    { proxyTimeout, result }: Trigger,
    paused: readonly Session[],
  ): number | undefined {
    this.note(paused.length > 0);
    this.proxyGaveUp = proxyTimeout !== undefined && this.isMostlyPaused;
    const state = paused[0]?.state;
    if (result?.kind === "command" && result.hasFailed && state?.kind === "paused") {
      this.endedDuringPause = state.stop.place;
    }
    return this.proxyGaveUp && state ? proxyTimeout : undefined;
  }
}
