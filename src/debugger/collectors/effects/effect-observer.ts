import type { EngineBreak } from "../../../dbgp/packets.ts";
import { PhpCode } from "../../../php/snippet.ts";
import type { Thrown } from "../../../php/thrown.ts";
import { mayBeCompiled } from "../../../project/templates.ts";
import type { Effect } from "../../api.ts";
import type { BindingRequest, FunctionHit } from "../../session/bindings.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { BoundVariables } from "./bound-variables.ts";
import { withoutCredentials } from "./credentials.ts";
import { type EffectSubject, outcomeOf, subjectOf } from "./describe.ts";
import { attribute, type Attribution, type BacktraceEntry } from "./origin.ts";
import type { CallReading } from "./reader.ts";
import type { EffectSetup } from "./setup.ts";
import { SocketReader } from "./socket-reader.ts";
import type { StatusObserver } from "./status-observer.ts";
import { type WatchedFunction, WatchList } from "./watch-list.ts";

/**
 * Before 8.4, PHP gives a response's headers only in this variable of the frame that opened the URL.
 * Naming a variable crashes PHP in a built-in that runs at shutdown, which no PHP code has called.
 */
const RESPONSE_HEADERS = new PhpCode("(array)(\\get_defined_vars()['http_response_header']??[])");

type Backtrace = readonly BacktraceEntry[];

interface WatchedHit {
  readonly name: string;
  readonly watch: WatchedFunction;
  readonly engineBreak: EngineBreak;
  readonly isDeferred: boolean;
}

/** A built-in between its call and its return. */
interface OpenBuiltin {
  readonly name: string;
  readonly watch: WatchedFunction;
  /** The number of its effect, once PHP has described it. */
  effect?: number;
  /** The first warning or exception that it has raised. */
  error?: string;
}

/** Halts at the built-ins through which things leave PHP, and notes each with its origin. */
export class EffectObserver implements SessionObserver {
  readonly #setup: EffectSetup;
  readonly #status: StatusObserver;
  readonly #watches: WatchList;
  readonly #open: OpenBuiltin[] = [];
  readonly #attributions = new WeakMap<Backtrace, Attribution>();
  /** The effect of each curl handle that a multi handle runs. */
  readonly #transfers = new Map<number | undefined, number>();
  /** The effect of the latest `multi_query`. */
  #multiQuery = -1;
  readonly #boundVariables: BoundVariables;
  #socket: SocketReader | undefined;
  /** The reading of the previous hit, whose answer may come after the resume. */
  #work: Promise<void> | undefined;
  #newStack: { trace: Backtrace; effect: number } | undefined;

  constructor(setup: EffectSetup, status: StatusObserver) {
    this.#setup = setup;
    this.#status = status;
    this.#watches = new WatchList(setup);
    this.#boundVariables = new BoundVariables(setup.session);
  }

  bindings(): readonly BindingRequest[] {
    const lasting = this.#watches.requests({ hasSocket: this.#socket !== undefined });
    // These come first, because before Xdebug 3.2 a function has only one breakpoint.
    const returns = this.#open.filter(({ name }) => !this.#watches.keepsReturn(name)).map((
      { name, watch },
    ): BindingRequest => (
      { type: "return", name, isQuiet: true, needsValue: watch.failsWithFalse }
    ));
    return returns.length === 0 ? lasting : [...returns, ...lasting];
  }

  async onFunctionHit({ type, name }: FunctionHit, engineBreak: EngineBreak): Promise<void> {
    const watch = this.#watches.get(name);
    if (!watch) return;
    await this.#work;
    if (this.#newStack) await this.#learnTemplates(this.#newStack);
    const isFirst = this.#watches.noteHit(name, watch);
    // Resuming before the answer has come saves a round trip, unless the answer changes the
    // breakpoints. That of a first hit may name a subclass whose methods are about to be called.
    const changesBindings = watch.mayBeOverridden || (watch.role && watch.role !== "bindsValue");
    const isDeferred = !isFirst && !(type === "call" && changesBindings);
    const hit = { name, watch, engineBreak, isDeferred };
    this.#work = type === "call" ? this.#enter(hit) : this.#leave(hit);
    // Polls have a limit of their own, so that a busy loop does not end the watch of its group.
    if (watch.role !== "pollsTransfers") this.#setup.log.noteHalt(watch.group);
    if (!isDeferred) await this.#work;
  }

  async onHalt({ thrown, kind, obstacle }: Halt): Promise<void> {
    if (!thrown || kind !== "throw") return;
    this.onError(thrown);
    if (thrown.className === "PDOException" && !obstacle) await this.#noteFailedPrepare();
  }

  onError({ className, message }: Thrown): void {
    const call = this.#open.at(-1);
    if (!call || call.watch.hasOwnErrors || /^(Deprecated|Notice)$/.test(className)) return;
    if (call.watch.warnsOfContent && !/failed to open stream/i.test(message)) return;
    call.error ??= message.replace(/^[\w:]+\(.*?\): /s, "");
  }

  async #enter({ name, watch, engineBreak, isDeferred }: WatchedHit): Promise<void> {
    const { log, reader } = this.#setup;
    if (!watch.onCall || !log.isWatching(watch.group)) return;
    const call: OpenBuiltin = { name, watch };
    // Most paths are only read, which is no effect.
    const isCertain = watch.role !== "opensPath" && !watch.mayBeOverridden;
    if (watch.onReturn && isCertain) this.#open.push(call);
    const options = watch.role === "bindsVariables"
      ? await this.#boundVariables.optionsOfBind(name, engineBreak)
      : watch.readsBoundVariables
      ? this.#boundVariables.optionsOfExecute
      : undefined;
    const reading = await reader.read(watch.onCall, name, { options, isDeferred });
    call.effect = this.#note(reading, watch, { isUnfinished: watch.onReturn !== undefined });
    const isOpen = watch.mayBeOverridden ? !reading.isOverride : call.effect !== undefined;
    if (watch.onReturn && !isCertain && isOpen) this.#open.push(call);
  }

  async #noteFailedPrepare(): Promise<void> {
    const { log, reader, session } = this.#setup;
    const name = (await session.engine.stack(0))[0]?.name.replace("->", "::") ?? "";
    const watch = this.#watches.get(name);
    if (!watch?.onReturn || !this.#watches.isWatchedByThrow(watch)) return;
    if (!log.isWatching(watch.group)) return;
    this.#note(await reader.read(watch.onReturn, name), watch, { isUnfinished: false });
  }

  async #leave({ name, watch, engineBreak: { returned }, isDeferred }: WatchedHit): Promise<void> {
    const { log, reader, session } = this.#setup;
    const call = this.#open.at(-1)?.name === name ? this.#open.pop() : undefined;
    if (!watch.onReturn || (watch.onCall && !call)) return;
    const isPath = watch.role === "opensPath";
    const options = isPath && !session.engine.can.keepsResponseHeaders
      ? RESPONSE_HEADERS
      : undefined;
    const reading = await reader.read(watch.onReturn, name, { options, isDeferred });
    if (call?.effect === undefined) return void this.#note(reading, watch, { isUnfinished: false });
    const isFalse = watch.failsWithFalse && returned?.kind === "scalar" &&
      returned.text === "false";
    const raised = reading.error || call.error;
    const unexplained = `it returned false${
      watch.warnsOfContent ? ", perhaps for its content" : ""
    }`;
    const error = raised ? session.files.showPlacesIn(raised) : isFalse ? unexplained : "";
    if (error && watch.role === "opensSocket") this.#socket = undefined;
    let outcome = outcomeOf({ ...reading, error });
    if (log.get(call.effect)?.kind === "file") outcome = { error: outcome.error };
    else if (isPath && error) {
      // An error status fails the call. After any other failure, the headers are an earlier call's.
      const { status = 0 } = reading;
      const isRefusal = status >= 400 && (!raised || raised.includes(` ${status}`));
      outcome = { ...outcome, ...isRefusal ? { error: undefined } : { status: undefined } };
    }
    log.amend(call.effect, { ...outcome, isUnfinished: false });
  }

  /** Gives the number of the effect that a reading describes, if it describes one. */
  #note(
    reading: CallReading,
    watch: WatchedFunction,
    { isUnfinished }: Pick<Effect, "isUnfinished">,
  ): number | undefined {
    const { log, session: { files } } = this.#setup;
    this.#watches.hasSilentPdo = reading.hasSilentPdo ?? this.#watches.hasSilentPdo;
    for (const subclass of reading.subclasses ?? []) this.#watches.notice(subclass);
    for (const transfer of reading.transfers ?? []) {
      const outcome = { ...outcomeOf(transfer), isUnfinished: false };
      log.amend(this.#transfers.get(transfer.handle) ?? -1, outcome);
      if (transfer.isFinal) this.#transfers.delete(transfer.handle);
    }
    if (reading.laterResult) {
      const { error, unseen } = outcomeOf(reading.laterResult);
      log.amend(this.#multiQuery, { error, unseen });
    }
    const { frames: trace, handle } = reading;
    const subject = reading.kind === "socketWrite"
      ? this.#readSocket(reading)
      : subjectOf(reading, files);
    if (!subject || !trace) return undefined;
    const known = this.#attributions.get(trace);
    const { origin, isHousekeeping } = known ?? this.#attribute(trace);
    const { kind } = subject;
    if (kind === "header") this.#status.noteHeader(reading, origin);
    if (watch.role === "opensSocket") this.#socket = new SocketReader(subject.text);
    const effect = log.add({
      ...subject,
      error: reading.error ? files.showPlacesIn(reading.error.trim()) : undefined,
      unseen: kind === "command" && !isUnfinished ? "exit code" : undefined,
      origin,
      isRoutine: isHousekeeping && (kind === "file" || kind === "log" || kind === "command"),
      // A line of the log never waits, and its return tells only of a failure.
      isUnfinished: (isUnfinished && kind !== "log") || handle !== undefined,
    }, watch.group);
    if (handle !== undefined) this.#transfers.set(handle, effect);
    if (watch.role === "sendsStatements") this.#multiQuery = effect;
    if (!known) this.#newStack = { trace, effect };
    return effect;
  }

  #readSocket({ text = "", end = "" }: CallReading): EffectSubject | undefined {
    const sent = this.#socket?.read(text, end);
    if (this.#socket?.isOver) this.#socket = undefined;
    return sent && { ...sent, text: withoutCredentials(sent.text) };
  }

  /** A compiled template that only the container has can be read only while the engine waits. */
  async #learnTemplates({ trace, effect }: { trace: Backtrace; effect: number }): Promise<void> {
    const { log, session: { files } } = this.#setup;
    this.#newStack = undefined;
    const unknown = trace.map(({ file = "" }) => files.commonPath(file))
      .filter((path) => mayBeCompiled(path) && !files.templates.of(path));
    if (unknown.length === 0) return;
    await files.templates.learn(unknown);
    log.amend(effect, { origin: this.#attribute(trace).origin });
  }

  #attribute(trace: Backtrace): Attribution {
    const attribution = attribute(trace, this.#setup.session.files);
    this.#attributions.set(trace, attribution);
    return attribution;
  }
}
