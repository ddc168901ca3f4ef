import { EXPIRED, type WaitOptions, within } from "../deadline.ts";
import type { DebugEvent, Notice, StreamName } from "./api.ts";

const MAX_NOTICES = 10;

/** An event that waits in the queue until the client has seen it. Runs and sessions go by number. */
export type QueuedEvent =
  | { readonly kind: "stop" | "sessionEnded"; readonly run: number; readonly session: number }
  | { readonly kind: "outcome" | "jobFailed"; readonly run: number; readonly session?: undefined };

/** A change that the client need not be told of, such as a resume. It only wakes the waiters. */
export interface ProgressUpdate {
  readonly kind: "progress";
  readonly run: number;
  readonly session?: number;
}

export type RunUpdate = QueuedEvent | ProgressUpdate;

type QueueEntry = QueuedEvent | { readonly kind: "notice"; readonly notice: Notice };

/** Where the client stands. */
export interface EventCursor {
  /** The run that the last result was about. `output` and the post-mortem belong to it. */
  readonly run?: number;
  readonly lastEvent?: DebugEvent["kind"];
  /** The session that last stopped or was chosen. */
  readonly chosen?: { readonly run: number; readonly session: number };
}

/** The one record of what the client has seen. Sessions and runs publish here, and calls wait here. */
export class EventQueue {
  #unseen: QueueEntry[] = [];
  #cursor: EventCursor = {};
  /** What the cursor has passed in each run besides events. */
  readonly #passed = new Map<
    number,
    { logLines?: number; skipsOutcome?: boolean } & Partial<Record<StreamName, number>>
  >();
  readonly #subscribers = new Set<(update: RunUpdate) => void>();

  get cursor(): EventCursor {
    return this.#cursor;
  }

  /** The events that the client has yet to see, oldest first. */
  get unseen(): QueuedEvent[] {
    return this.#unseen.filter((entry) => entry.kind !== "notice");
  }

  /** Subscribers hear of an update in the order that they subscribed. Gives the way to unsubscribe. */
  subscribe(subscriber: (update: RunUpdate) => void): () => void {
    this.#subscribers.add(subscriber);
    return () => this.#subscribers.delete(subscriber);
  }

  /** A session's update outdates its earlier event, and an outcome all of its run's. */
  publish(update: RunUpdate): void {
    const { kind, run, session } = update;
    if (kind === "outcome") this.#drop((event) => event.run === run);
    else if (kind === "jobFailed") this.withdrawFailure(run);
    else if (session !== undefined) this.#drop((event) => event.session === session);
    const isSkipped = kind === "outcome" && this.#passed.get(run)?.skipsOutcome;
    if (update.kind !== "progress" && !isSkipped) this.#unseen.push(update);
    for (const subscriber of this.#subscribers) subscriber(update);
  }

  /** A notice that is already waiting is not queued twice. */
  notify(notice: Notice): void {
    const waiting = this.#notices().map((other) => JSON.stringify(other));
    if (waiting.length >= MAX_NOTICES || waiting.includes(JSON.stringify(notice))) return;
    this.#unseen.push({ kind: "notice", notice });
  }

  takeNotices(): Notice[] {
    const notices = this.#notices();
    this.#unseen = this.unseen;
    return notices;
  }

  /** Moves the cursor past an event, or to a run that is still pending. */
  see(event: QueuedEvent | { kind: "pending"; run: number; session?: undefined }): void {
    const { kind, run, session } = event;
    this.#drop((other) => other.kind === kind && other.run === run && other.session === session);
    const chosen = kind === "stop" ? { run, session } : this.#cursor.chosen;
    this.#cursor = { run, lastEvent: kind, chosen };
  }

  /** Makes a run current, and a session of it if one is given. */
  moveTo(run: number, session?: number): void {
    this.#cursor = { run, chosen: session === undefined ? undefined : { run, session } };
  }

  /** Notes that a result shows the log's lines or a stream's bytes up to `total`. Gives how many are new. */
  seeUpTo(run: number, what: "logLines" | StreamName, total: number): number {
    const passed = this.#passed.get(run);
    this.#passed.set(run, { ...passed, [what]: total });
    return total - (passed?.[what] ?? 0);
  }

  /** The client has moved on from a run, or (`false`) has come back to it. */
  skipOutcome(run: number, skipsOutcome = true): void {
    this.#passed.set(run, { ...this.#passed.get(run), skipsOutcome });
    if (skipsOutcome) this.#drop((event) => event.kind === "outcome" && event.run === run);
  }

  withdrawFailure(run: number): void {
    this.#drop((event) => event.kind === "jobFailed" && event.run === run);
  }

  forget(run: number): void {
    this.#passed.delete(run);
    this.#drop((event) => event.run === run);
  }

  /** Waits until `look` finds something. Every waiter looks before any acts, so two may find the same. */
  async until<T>(look: () => T | undefined, wait: WaitOptions): Promise<T | undefined> {
    const atOnce = look();
    if (atOnce !== undefined) return atOnce;
    const found = Promise.withResolvers<T>();
    const unsubscribe = this.subscribe(() => {
      const result = look();
      if (result !== undefined) found.resolve(result);
    });
    const result = await within(found.promise, wait);
    unsubscribe();
    return result === EXPIRED ? undefined : result;
  }

  #notices(): Notice[] {
    return this.#unseen.flatMap((entry) => entry.kind === "notice" ? entry.notice : []);
  }

  #drop(isDropped: (event: QueuedEvent) => boolean): void {
    this.#unseen = this.#unseen.filter((entry) => entry.kind === "notice" || !isDropped(entry));
  }
}
