import type { ListenAddress } from "../../host/address.ts";
import type { PortHolder } from "../../host/port-holder.ts";
import type { Place } from "../../project/place.ts";
import type { TriggerSpec } from "./launch.ts";
import type { StopReports } from "./reports.ts";
import type { Outcome, RunOutput, RunSummary, RunView, SessionView } from "./run.ts";
import type { Stop } from "./stop.ts";

export interface StopEvent {
  readonly kind: "stop";
  readonly run: RunSummary & { readonly reports: StopReports };
  readonly session: number;
  readonly stop: Stop;
  /** The client has seen this stop before. */
  readonly isRepeat: boolean;
  /** The run has had other sessions, or other runs have live ones. */
  readonly isOneOfSeveral: boolean;
  /** The run's other sessions whose stops the client has yet to see. */
  readonly alsoPaused: readonly number[];
  /** How many of the log's lines came after the last stop that the client saw. */
  readonly newLogLines: number;
}

/** The wait is over, and the run is not. */
export interface PendingEvent {
  readonly kind: "pending";
  readonly run: RunView;
  /** A worker has done more than poll since the client last looked. */
  readonly hasWorked: boolean;
  /** Of a worker, only what the client has not seen. */
  readonly output: RunOutput;
}

/** The session that was resumed has ended, but its run goes on. */
export interface SessionEndedEvent {
  readonly kind: "sessionEnded";
  readonly run: RunView;
  readonly session: number;
  readonly wasLost: boolean;
}

/** An exception ended a piece of a worker's work, and the worker goes on. */
export interface JobFailedEvent {
  readonly kind: "jobFailed";
  readonly run: RunView;
}

/** What a wait ends with. */
export type DebugEvent =
  | StopEvent
  | PendingEvent
  | SessionEndedEvent
  | JobFailedEvent
  | { readonly kind: "outcome"; readonly run: Outcome };

/** Why a running script cannot be interrupted. */
export interface PauseRefusal {
  readonly kind: "impossible";
  readonly xdebugVersion: string;
  readonly hasControlSocket: boolean;
  readonly signal: "notOurCommand" | "noPcntl" | "notArmed";
  readonly sapi: string | undefined;
}

/** What `detach` or `stop` achieved. */
export type LeaveResult =
  | DebugEvent
  | { readonly kind: "nothing" }
  /** The script can only be ended at its next halt. */
  | { readonly kind: "lingering"; readonly session: SessionView }
  /** A request was dropped, but we have no session through which to end its script. */
  | { readonly kind: "abandoned" };

export type StaleCause = "preload" | "worker" | "mount" | "twigCache" | "entry" | "opcache";

/** PHP runs these files in an earlier version than the host's. */
export interface StaleFiles {
  readonly kind: "staleFiles";
  readonly cause: StaleCause;
  readonly files: readonly string[];
  readonly run: number;
}

/** Something that happened between calls, or beside one. The next result tells of it. */
export type Notice =
  | {
    readonly kind: "detachedEarlier" | "endedEarlier" | "resumedEarlier";
    readonly run: number;
    readonly pausedAt: Place | undefined;
  }
  | { readonly kind: "idleDetached"; readonly run: number; readonly minutes: number }
  | { readonly kind: "listenExpired"; readonly minutes: number }
  | { readonly kind: "portMissed"; readonly address: ListenAddress }
  /** PHP cannot reach us at its `own` client_host, so commands are `given` another. */
  | { readonly kind: "otherClientHost"; readonly own: string; readonly given: string }
  | {
    readonly kind: "privatePort";
    readonly address: ListenAddress;
    readonly holder: PortHolder | undefined;
  }
  | { readonly kind: "peerRefused"; readonly address: string }
  | { readonly kind: "proxyGaveUp"; readonly status: number }
  | StaleFiles
  | { readonly kind: "badSetting"; readonly problem: string };

export type DebuggerState =
  | "no session"
  | "listening"
  | "running"
  | "started"
  | "break"
  | "stopping";

export interface DebuggerStatus {
  readonly state: DebuggerState;
  readonly sessions: readonly SessionView[];
  /** Commands that were let go of and still run, other than the one that `stop` would end. */
  readonly unattended: readonly { readonly number: number; readonly trigger: TriggerSpec }[];
  readonly breakpoints: number;
  /** The kind of the last event that the client saw of its current run. */
  readonly lastEvent: DebugEvent["kind"] | undefined;
}
