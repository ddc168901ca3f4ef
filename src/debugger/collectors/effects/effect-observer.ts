import { posix } from "node:path";
import type { EngineBreak } from "../../../dbgp/packets.ts";
import { LOCALS, PhpCode } from "../../../php/snippet.ts";
import { variablesPassedTo } from "../../../php/source/call-arguments.ts";
import type { Thrown } from "../../../php/thrown.ts";
import type { Subclass } from "../../../project/functions/outline.ts";
import { showPlacesIn } from "../../../project/place.ts";
import type { Effect } from "../../api.ts";
import type { BindingRequest, FunctionHit } from "../../session/bindings.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { type BuiltinWatch, FUNCTIONS, METHODS, PDO_DRIVERS, SOCKET_WRITES } from "./builtins.ts";
import { withoutCredentials } from "./credentials.ts";
import { attribute, type Attribution, type BacktraceEntry } from "./origin.ts";
import type { CallReading } from "./reader.ts";
import type { EffectSetup } from "./setup.ts";
import { SocketReader } from "./socket-reader.ts";
import type { StatusObserver } from "./status-observer.ts";

/** PHP sets this variable in the frame that opened a URL. */
const RESPONSE_HEADERS = new PhpCode("(array)($http_response_header??[])");

/** A built-in between its call and its return. */
interface OpenBuiltin {
  readonly name: string;
  readonly watch: BuiltinWatch;
  /** The number of its effect, once PHP has described it. */
  effect?: number;
  /** The first warning or exception that it has raised. */
  error?: string;
}

/** Halts at the built-ins through which things leave PHP, and notes each with its origin. */
export class EffectObserver implements SessionObserver {
  readonly #setup: EffectSetup;
  readonly #status: StatusObserver;
  readonly #watches = new Map(Object.entries({ ...FUNCTIONS, ...SOCKET_WRITES }));
  readonly #open: OpenBuiltin[] = [];
  /** The functions that have been hit. Those that run queries keep their return breakpoint. */
  readonly #seen = new Set<string>();
  readonly #attributions = new WeakMap<readonly BacktraceEntry[], Attribution>();
  /** The effect of each curl handle that a multi handle runs. */
  readonly #transfers = new Map<number | undefined, number>();
  readonly #passedVariables = new Map<string, string[]>();
  #socket: SocketReader | undefined;
  #lasting: { version: string; requests: BindingRequest[] } | undefined;

  constructor(setup: EffectSetup, status: StatusObserver) {
    this.#setup = setup;
    this.#status = status;
    const { outline, noticedClasses, hasPhp84 } = setup;
    for (const name of Object.keys(METHODS)) this.#watchClass({ name, base: name });
    for (const name of hasPhp84 ? PDO_DRIVERS : []) this.#watchClass({ name, base: "PDO" });
    for (const subclass of [...outline.subclasses, ...noticedClasses.values()]) {
      this.#watchClass(subclass);
    }
  }

  bindings(): readonly BindingRequest[] {
    const { limitCount } = this.#setup.log;
    const version = `${limitCount} ${this.#watches.size} ${this.#seen.size} ${!this.#socket}`;
    if (this.#lasting?.version !== version) this.#lasting = { version, requests: this.#requests() };
    // These come first, because before Xdebug 3.2 a function has only one breakpoint.
    const returns = this.#open.map(({ name, watch }): BindingRequest => (
      { type: "return", name, isQuiet: true, needsValue: watch.failsWithFalse }
    ));
    return [...returns, ...this.#lasting.requests];
  }

  async onFunctionHit({ type, name }: FunctionHit, engineBreak: EngineBreak): Promise<void> {
    const watch = this.#watches.get(name);
    if (!watch) return;
    const work = type === "call"
      ? this.#enter(name, watch, engineBreak)
      : this.#leave(name, watch, engineBreak);
    this.#setup.log.noteHalt(watch.group);
    // The answer usually comes after the resume, which saves a round trip. A first hit waits for it,
    // because it may name a subclass whose methods are about to be called.
    const mustWait = watch.isRarelyEffect || watch.mayBeOverridden || watch.onCall === "socket" ||
      watch.onCall === "bindVariables";
    if (!this.#seen.has(name) || (type === "call" && mustWait)) await work;
    this.#seen.add(name);
  }

  onHalt({ thrown, kind }: Halt): Promise<void> {
    if (thrown && kind === "throw") this.onError(thrown);
    return Promise.resolve();
  }

  onError({ className, message }: Thrown): void {
    const call = this.#open.at(-1);
    if (!call || /^(Deprecated|Notice)$/.test(className)) return;
    call.error ??= message.replace(/^[\w:]+\(.*?\): /s, "");
  }

  #requests(): BindingRequest[] {
    const { log, session } = this.#setup;
    return [...this.#watches].flatMap(([name, watch]): BindingRequest[] => {
      if (!log.isWatching(watch.group) || (name in SOCKET_WRITES && !this.#socket)) return [];
      const atReturn = { type: "return", name, isQuiet: true } as const;
      if (!watch.onCall) return [atReturn];
      const keepsReturn = watch.group === "queries" && watch.onReturn && this.#seen.has(name) &&
        session.engine.can.separatesReturns;
      const atCall = { type: "call", name, isQuiet: !watch.mayBeOverridden } as const;
      return [atCall, ...keepsReturn ? [atReturn] : []];
    });
  }

  #watchClass({ name, base }: Subclass): void {
    for (const [method, watch] of Object.entries(METHODS[base] ?? {})) {
      const mayBeOverridden = name !== base && !PDO_DRIVERS.includes(name);
      this.#watches.set(`${name}::${method}`, { ...watch, mayBeOverridden });
    }
  }

  async #enter(name: string, watch: BuiltinWatch, engineBreak: EngineBreak): Promise<void> {
    const { log, reader } = this.#setup;
    if (!watch.onCall || !log.isWatching(watch.group)) return;
    const call: OpenBuiltin = { name, watch };
    const isCertain = !watch.isRarelyEffect && !watch.mayBeOverridden;
    if (watch.onReturn && isCertain) this.#open.push(call);
    const options = watch.onCall === "bindVariables"
      ? { names: await this.#argumentNames(name, engineBreak), variables: LOCALS }
      : undefined;
    const reading = await reader.read(watch.onCall, name, options);
    call.effect = this.#note(reading, watch, { isUnfinished: watch.onReturn !== undefined });
    const isOpen = watch.isRarelyEffect ? call.effect !== undefined : !reading.isOverride;
    if (watch.onReturn && !isCertain && isOpen) this.#open.push(call);
  }

  async #argumentNames(name: string, engineBreak: EngineBreak): Promise<string[]> {
    const key = `${name} ${engineBreak.line} ${engineBreak.uri}`;
    const { files } = this.#setup.session;
    let names = this.#passedVariables.get(key);
    if (!names) {
      const { path, line } = files.place(engineBreak);
      const syntax = await (await files.source(path))?.syntax();
      names = syntax ? variablesPassedTo(syntax, name.replace(/.*::/s, ""), line) : [];
      this.#passedVariables.set(key, names);
    }
    return names;
  }

  async #leave(name: string, watch: BuiltinWatch, { returned }: EngineBreak): Promise<void> {
    const { log, reader, session } = this.#setup;
    const call = this.#open.at(-1)?.name === name ? this.#open.pop() : undefined;
    if (!watch.onReturn || (watch.onCall && !call)) return;
    const options = watch.onReturn === "pathEnded" ? RESPONSE_HEADERS : undefined;
    const reading = await reader.read(watch.onReturn, name, options);
    if (call?.effect === undefined) return void this.#note(reading, watch, { isUnfinished: false });
    const isFalse = watch.failsWithFalse && returned?.kind === "scalar" &&
      returned.text === "false";
    // A database and curl say themselves whether a call failed, and a warning may be a callback's.
    const raised = watch.group === "queries" || name === "curl_exec" ? undefined : call.error;
    const error = reading.error || raised || (isFalse ? `${name}() returned false` : "");
    const outcome = outcomeOf({
      ...reading,
      error: showPlacesIn(error, session.files.enginePaths),
    });
    if (error && watch.onCall === "socket") this.#socket = undefined;
    const isFile = log.get(call.effect)?.kind === "file";
    log.complete(call.effect, isFile ? { error: outcome.error } : outcome);
  }

  /** Gives the number of the effect that a reading describes, if it describes one. */
  #note(
    reading: CallReading,
    watch: BuiltinWatch,
    { isUnfinished }: Pick<Effect, "isUnfinished">,
  ): number | undefined {
    const { log } = this.#setup;
    this.#noteSubclasses(reading);
    for (const transfer of reading.transfers ?? []) {
      log.complete(this.#transfers.get(transfer.handle) ?? -1, outcomeOf(transfer));
      this.#transfers.delete(transfer.handle);
    }
    const described = this.#describe(reading);
    if (!described || !reading.frames) return undefined;
    const { origin, isHousekeeping } = this.#attribute(reading.frames);
    const { kind } = described;
    const isRoutine = isHousekeeping && (kind === "file" || kind === "log" || kind === "command");
    if (kind === "header") this.#status.noteHeader(reading, origin);
    if (watch.onCall === "socket") this.#socket = new SocketReader(described.text);
    const number = log.add({
      ...described,
      error: outcomeOf(reading).error,
      origin,
      isRoutine,
      isUnfinished: isUnfinished || reading.handle !== undefined,
    }, watch.group);
    if (reading.handle !== undefined) this.#transfers.set(reading.handle, number);
    return number;
  }

  #describe(
    reading: CallReading,
  ): Omit<Effect, "origin" | "isRoutine" | "isUnfinished"> | undefined {
    const { kind, text = "", method, subject, folder = "/", end = "" } = reading;
    const paths = this.#setup.session.files.enginePaths;
    switch (kind) {
      case undefined:
      case "response":
      case "ending":
        return undefined;
      case "socketWrite": {
        const sent = this.#socket?.read(text, end);
        if (this.#socket?.isOver) this.#socket = undefined;
        return sent && { ...sent, text: withoutCredentials(sent.text) };
      }
      case "file": {
        const path = text.includes("://") ? text : paths.show(posix.resolve(folder, text));
        return { kind, method, text: withoutCredentials(path) };
      }
      case "header":
        return { kind, text: text.replace(/^(Set-Cookie:[^=]*=).*/is, "$1…") };
      case "query":
        return { kind, text, values: reading.values, areValuesEarly: reading.areValuesEarly };
      case "log":
        return { kind, text: showPlacesIn(text, paths) };
      default:
        return { kind, method, subject, text: withoutCredentials(text) };
    }
  }

  #noteSubclasses({ subclasses = [] }: CallReading): void {
    for (const subclass of subclasses) {
      const [method] = Object.keys(METHODS[subclass.base] ?? {});
      if (this.#watches.has(`${subclass.name}::${method}`) || subclass.name.includes("\0")) {
        continue;
      }
      this.#watchClass(subclass);
      this.#setup.noticedClasses.set(subclass.name, subclass);
      // A statement's class is noticed when it is prepared, which is in time.
      if (subclass.base !== "PDOStatement") this.#setup.log.lateClasses.add(subclass.name);
    }
  }

  #attribute(trace: readonly BacktraceEntry[]): Attribution {
    const known = this.#attributions.get(trace) ?? attribute(trace, this.#setup.session.files);
    this.#attributions.set(trace, known);
    return known;
  }
}

/** PHP says "none" with an empty text, a status of 0 and a row count of -1. */
function outcomeOf({ error, status, rows = -1, ms, method }: CallReading): Partial<Effect> {
  return {
    error: error ? withoutCredentials(error.trim()) : undefined,
    status: status || undefined,
    rows: rows >= 0 && !error ? rows : undefined,
    ms,
    ...method && { method },
  };
}
