import type { Container } from "../../host/container.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { Settings } from "../../project/settings.ts";
import type { Instrument } from "../../trace/instrument.ts";
import type { Launch } from "../api.ts";
import type { SessionContext } from "../session/context.ts";
import type { SessionObserver } from "../session/observer.ts";

/** What a collector is made from. */
export interface CollectorSetup {
  readonly launch: Launch;
  readonly codebase: Codebase;
  /** Where the run's command runs, or else the main container. */
  readonly container: Container;
  readonly settings: Settings;
  /** We start the PHP process ourselves, so `engineSettings` will reach it. */
  readonly canSetEngine: boolean;
}

/** What Xdebug must be started with, beyond debugging. */
export interface EngineSettings {
  readonly modes: readonly string[];
  /** Additions to `XDEBUG_CONFIG`. */
  readonly config: string;
  /** `XDEBUG_SESSION` starts only the debugger; the profiler needs `XDEBUG_TRIGGER`. */
  readonly needsTrigger: boolean;
}

/** What the trigger has shown so far. */
export interface RunFacts {
  /** The run ended by itself, with a 5xx or an exit code other than 0. */
  readonly hasFailed: boolean;
  /** PHP closed a connection while its script ran. */
  readonly hasLostScript?: boolean;
  /** The status of a request that ended by itself. */
  readonly status?: number;
  /** The start and the end of what the run printed. */
  output(): string;
}

/** A queue worker waits between jobs. A server is told of once, when it has started. */
export interface WorkerWait {
  readonly isServer: boolean;
  /** An exception has ended a job since the previous wait. */
  readonly hasFailed: boolean;
  /** The latest catch may have ended a job, of which the client is yet to be told. */
  readonly mayHaveFailed: boolean;
}

/** Gathers one kind of evidence over all sessions of one run. */
export interface Collector<Report> {
  readonly engineSettings?: EngineSettings;
  /** It has Xdebug write files, and so must see each connection before that becomes a session. */
  readonly instrument?: Instrument;
  /** A background listen ends its current run once a collector has something to show. */
  readonly hasFindings?: boolean;
  /** How many things it has noted so far, which tells whether a worker is at work. */
  readonly count?: number;
  /** Checks what the launch asks of it, before anything is started. It may throw a `Failure`. */
  prepare?(): Promise<void>;
  observe(session: SessionContext): readonly SessionObserver[];
  onWorkerWait?(wait: WorkerWait): void;
  /** What it knows so far, as plain data. Every event asks for it, so it must be cheap. */
  report(facts: RunFacts): Report;
  /** Completes the report after the run's end. The outcome waits for it. */
  finish?(facts: RunFacts, signal: AbortSignal): Promise<void> | void;
  /** Frees what only the latest runs can be asked about. */
  shrink?(): void;
  /** Frees everything, when the run is forgotten or xdbg ends. */
  dispose?(): Promise<void>;
}
