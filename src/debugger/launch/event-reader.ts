import { Buffer } from "node:buffer";
import { isDeepStrictEqual, stripVTControlCharacters } from "node:util";
import type { WaitOptions } from "../../deadline.ts";
import type { Capture } from "../../host/capture.ts";
import { showPlacesIn } from "../../project/place.ts";
import type {
  DebugEvent,
  LogReport,
  PendingEvent,
  RunOutput,
  RunView,
  StopEvent,
  StreamExcerpt,
} from "../api.ts";
import type { EventQueue, QueuedEvent } from "../events.ts";
import type { Session } from "../session/session.ts";
import { factsOf } from "./run-evidence.ts";
import type { RunRegistry } from "./run-registry.ts";
import type { Run } from "./run.ts";

/** Of each stream, a result draws on this many bytes at either end. */
const EXCERPT_BYTES = 250_000;

export interface EventFilter {
  /** Events of other runs end the wait too. */
  readonly anyRun?: boolean;
  /** A stop of this session goes before those of others. */
  readonly first?: Session;
  /** The wait ends as pending once this is true. */
  readonly isOver?: () => boolean;
}

/** Chooses the event that the client sees next, and turns it into plain data. */
export class EventReader {
  readonly #events: EventQueue;
  readonly #registry: RunRegistry;

  constructor(events: EventQueue, registry: RunRegistry) {
    this.#events = events;
    this.#registry = registry;
  }

  get hasUnseen(): boolean {
    return this.#choose(undefined, { anyRun: true }) !== undefined;
  }

  /** The sessions of `run` whose stops the client has yet to see. */
  unseenStops(run: Run): number[] {
    return this.#events.unseen.flatMap((event) =>
      event.kind === "stop" && event.run === run.number ? [event.session] : []
    );
  }

  /** The next event of `run`. Nobody reads a cancelled call's result, so its event stays unseen. */
  async next(run: Run, wait: WaitOptions, filter: EventFilter = {}): Promise<DebugEvent> {
    const look = (): QueuedEvent | null | undefined =>
      this.#choose(run, filter) ?? (filter.isOver?.() ? null : undefined);
    const event = await this.#events.until(look, wait);
    const isSeen = !wait.signal?.aborted;
    if (isSeen) this.#events.see(event ?? { kind: "pending", run: run.number });
    const owner = this.#registry.find(event?.run) ?? run;
    const session = owner.sessions.kept.find(({ id }) => id === event?.session);
    const hasFailed = event?.kind === "jobFailed";
    // A failure starts the log afresh, so what is new in it is counted first.
    const log = hasFailed && this.#unseenLog(owner);
    if (isSeen) owner.showFailedJob(hasFailed);
    if (log) return { kind: "jobFailed", run: withLog(this.view(owner), log) };
    if (event?.kind === "outcome") {
      const { misses, sessions: { lost } } = owner;
      return {
        kind: "outcome",
        run: {
          ...this.view(owner),
          output: this.#outputOf(owner, this.#registry.find(owner.number - 1)),
          misses,
          lost,
        },
      };
    }
    if (session?.state.kind === "ended") {
      const wasLost = session.state.ending.kind === "lost";
      return { kind: "sessionEnded", run: this.view(owner), session: session.id, wasLost };
    }
    return (session && this.stopOf(owner, session, { isSeen })) ?? this.pending(owner);
  }

  /** The stop at which a session is paused, if it is. */
  stopOf(run: Run, session: Session, { isSeen = true, isRepeat = false }): StopEvent | undefined {
    if (session.state.kind !== "paused") return undefined;
    const reports = run.collectors.reportAtStop(factsOf(run.trigger, false));
    return {
      kind: "stop",
      run: { ...run.summary(this.#registry.session), reports },
      session: session.id,
      stop: session.state.stop,
      isRepeat,
      isOneOfSeveral: this.#registry.live.length > 1 || run.sessions.first !== session,
      alsoPaused: this.unseenStops(run),
      newLogLines: isSeen ? this.#events.seeUpTo(run.number, "logLines", reports.log.total) : 0,
    };
  }

  pending(run: Run): PendingEvent {
    const { rounds } = run.worker;
    const hasWorked = rounds.hasUntoldWork;
    rounds.hasUntoldWork = false;
    const view = run.hasWorker ? withLog(this.view(run), this.#unseenLog(run)) : this.view(run);
    return { kind: "pending", run: view, hasWorked, output: this.#outputOf(run) };
  }

  view(run: Run): RunView {
    return run.view(this.#registry.session);
  }

  #unseenLog(run: Run): LogReport {
    const { log } = run.collectors.reportAtStop(factsOf(run.trigger, false));
    const total = this.#events.seeUpTo(run.number, "logLines", log.total);
    return { ...log, total, lines: total > 0 ? log.lines.slice(-total) : [] };
  }

  /** A worker prints for hours, so its results leave out what an earlier one has shown. */
  #outputOf(run: Run, previous?: Run): RunOutput {
    const output = { ...outputOf(run, previous) };
    for (const name of run.trigger.persists ? ["stdout", "stderr"] as const : []) {
      const stream = run.trigger.streams[name];
      const unseen = this.#events.seeUpTo(run.number, name, stream?.total ?? 0);
      if (!stream || unseen === stream.total) continue;
      const bytes = Buffer.from(stream.ends(EXCERPT_BYTES));
      const text = bytes.subarray(Math.max(0, bytes.length - unseen)).toString();
      output[name] = { total: stream.total, text: shownText(text, run) };
    }
    return output;
  }

  /** Stops go first, since they hold PHP up. The outcome of `own` can be read again and again. */
  #choose(own: Run | undefined, { anyRun, first }: EventFilter): QueuedEvent | undefined {
    // A worker's stop may be what holds the response up.
    const isAwaited = ({ kind, run }: QueuedEvent): boolean =>
      anyRun || run === own?.number ||
      (kind === "stop" && this.#registry.find(run)?.hasWorker === true);
    const unseen = this.#events.unseen.filter(isAwaited);
    const stops = unseen.filter(({ kind }) => kind === "stop");
    const stop = stops.find(({ session }) => session === first?.id) ?? stops[0];
    return stop ??
      unseen.find(({ kind, run }) =>
        kind !== "sessionEnded" || isStuck(this.#registry.find(run))
      ) ??
      (own?.isFinished ? { kind: "outcome", run: own.number } : undefined);
  }
}

/** A session's end is worth a result only if no outcome or stop, which say more, is on its way. */
function isStuck(run: Run | undefined): boolean {
  return run !== undefined &&
    (run.paused.length > 0 || (run.trigger.isPassive && run.live.length > 0));
}

function withLog(view: RunView, log: LogReport): RunView {
  return { ...view, reports: { ...view.reports, log } };
}

function shownText(printed: string, { sessions, codebase }: Run): string {
  const text = stripVTControlCharacters(printed);
  return sessions.first?.files.showPlacesIn(text) ?? showPlacesIn(text, codebase.paths);
}

function outputOf(run: Run, previous?: Run): RunOutput {
  const excerptOf = (stream: Capture): StreamExcerpt => ({
    total: stream.total,
    text: shownText(stream.ends(EXCERPT_BYTES), run),
  });
  const { streams } = run.trigger;
  const output = Object.fromEntries(
    Object.entries(streams).map(([name, stream]) => [name, excerptOf(stream)]),
  );
  const before = previous?.trigger.streams.body;
  const result = previous?.trigger.result;
  const status = result?.kind === "request" ? result.head?.status : undefined;
  const isRepeat = previous?.isFinished && !previous.dismissal &&
    isDeepStrictEqual(previous.launch.trigger, run.launch.trigger);
  if (!isRepeat || !status || !before || !streams.body || !output.body) return output;
  const isSame = before.total === streams.body.total && before.dropped === 0 &&
    before.text() === streams.body.text();
  const earlier = { status, isSame, text: isSame ? "" : excerptOf(before).text };
  return { body: { ...output.body, earlier } };
}
