import type { CookieChange } from "../../host/cookie-jar.ts";
import type { Hop } from "../../host/http-chain.ts";
import type { ResponseHead } from "../../host/http.ts";
import type { Exit } from "../../host/process-tree.ts";
import type { Place } from "../../project/place.ts";
import type { Miss } from "./breakpoint.ts";
import type { Launch } from "./launch.ts";
import type { Reports } from "./reports.ts";

export interface RequestResult {
  readonly kind: "request";
  /** The head of the last hop. */
  readonly head: ResponseHead | undefined;
  /** The request, and each redirect that was followed. */
  readonly hops: readonly Hop[];
  readonly isLoop: boolean;
  readonly jar: { readonly name: string; readonly changes: readonly CookieChange[] } | undefined;
  readonly error: string | undefined;
  readonly hasFailed: boolean;
}

export interface CommandResult {
  readonly kind: "command";
  readonly exit: Exit | undefined;
  readonly hasFailed: boolean;
}

/** How far a request or command has got. One that has no status yet counts as failed. */
export type TriggerResult = RequestResult | CommandResult;

export type StreamName = "body" | "stdout" | "stderr";

export interface StreamExcerpt {
  /** The stream's size in bytes. */
  readonly total: number;
  /** The stream's start and end, without colours, and with the host's paths in PHP's messages. */
  readonly text: string;
  /** The body that the same request got in the run before. Its text is empty when it is the same. */
  readonly earlier?: { readonly status: number; readonly isSame: boolean; readonly text: string };
}

export type RunOutput = Readonly<Partial<Record<StreamName, StreamExcerpt>>>;

/** Why a run takes no more connections: `detach`, `stop`, or a `listen` whose time is up. */
export type Dismissal = "detached" | "stopped" | "expired";

export interface LostConnection {
  readonly kind: "lost";
  readonly cause: string;
  /** PHP closed the socket, as it does when it dies. Otherwise we gave up on it. */
  readonly isByPeer: boolean;
  readonly lastPlace: Place | undefined;
  readonly during: "pause" | "reading" | "run";
}

export type SessionEnding = { readonly kind: "finished" | "detached" | "stopped" } | LostConnection;

export interface SessionView {
  readonly id: number;
  readonly isCurrent: boolean;
  readonly pausedAt: Place | undefined;
  readonly script: string;
  readonly pid: number;
  readonly sapi: string | undefined;
}

export interface RunSummary {
  readonly number: number;
  readonly launch: Launch;
  /** A `listen` has no result. */
  readonly result: TriggerResult | undefined;
  /** The trigger and every session have ended. */
  readonly hasEnded: boolean;
  /** The run is one of a background listen's series. */
  readonly isBackground: boolean;
  /** The run is a command that stays under the debugger through later launches. */
  readonly isWorker: boolean;
  /** The run of the long-lived process that served this request, which made no connection itself. */
  readonly servedBy: number | undefined;
  readonly dismissal: Dismissal | undefined;
  /** A script was still there after the response or the exit, when the run was dismissed. */
  readonly outlivesResult?: boolean;
  readonly connections: number;
  /** The live sessions. */
  readonly sessions: readonly SessionView[];
  /** The scripts of connections that were let go, with how often. */
  readonly strangers: ReadonlyMap<string, number>;
  /** A proxy answered with a timeout, after PHP had spent most of the time paused. */
  readonly proxyGaveUp: boolean;
  /** Where a script was paused when its command failed, as one does whose timeout kills it. */
  readonly endedDuringPause: Place | undefined;
  /** Where evaluated code called exit or raised a fatal error. */
  readonly harmedAt: Place | undefined;
}

export interface RunView extends RunSummary {
  readonly reports: Reports;
}

/** All that is known once a run is over. */
export interface Outcome extends RunView {
  readonly output: RunOutput;
  readonly misses: readonly Miss[];
  readonly lost: readonly LostConnection[];
}
