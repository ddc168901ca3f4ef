import type { LostConnection } from "../api.ts";
import type { Session } from "../session/session.ts";

const MAX_STRANGERS = 20;

/** The connections that came during one run: its sessions, and the strangers that it let go. */
export class RunSessions {
  readonly #strangers = new Map<string, number>();
  #kept: Session[] = [];
  #first: Session | undefined;
  #count = 0;

  /** The live sessions, and the ended ones that paused or were lost. */
  get kept(): readonly Session[] {
    return this.#kept;
  }

  get live(): Session[] {
    return this.#kept.filter(({ state }) => state.kind !== "ended");
  }

  get paused(): Session[] {
    return this.#kept.filter(({ state }) => state.kind === "paused");
  }

  get lost(): LostConnection[] {
    return this.#kept.flatMap(({ state }) =>
      state.kind === "ended" && state.ending.kind === "lost" ? [state.ending] : []
    );
  }

  get first(): Session | undefined {
    return this.#first;
  }

  /** All that there have been. */
  get count(): number {
    return this.#count;
  }

  /** How often each script connected without the run's token. */
  get strangers(): Map<string, number> {
    return new Map(this.#strangers);
  }

  add(session: Session): void {
    this.#count++;
    this.#first ??= session;
    this.#kept.push(session);
  }

  /** A background listen sees thousands of sessions that leave nothing to tell. */
  forgetUneventful(): void {
    this.#kept = this.#kept.filter(({ state, hasPaused }) =>
      state.kind !== "ended" || state.ending.kind === "lost" || hasPaused
    );
  }

  noteStranger(script: string): void {
    const hasRoom = this.#strangers.size < MAX_STRANGERS || this.#strangers.has(script);
    const key = hasRoom ? script : "others";
    this.#strangers.set(key, (this.#strangers.get(key) ?? 0) + 1);
  }
}
