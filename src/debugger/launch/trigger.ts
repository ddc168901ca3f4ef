import type { Capture } from "../../host/capture.ts";
import type { Settings } from "../../project/settings.ts";
import type { StreamName, TriggerResult } from "../api.ts";
import type { EngineSettings } from "../collectors/collector.ts";

export interface DialTarget {
  /** The port that we listen on, which may be a private one. */
  readonly port: number;
  /** For a command, the `client_host` that replaces its PHP's own. */
  readonly clientHost?: string;
}

/** What a trigger needs in order to make PHP connect to us. */
export interface DialOptions extends DialTarget {
  readonly token: string;
  readonly settings: Settings;
  readonly engineSettings: readonly EngineSettings[];
}

/** What starts a run's PHP. The rest of the debugger asks these traits, and never the kind. */
export interface Trigger {
  /** How the run's token reaches PHP. With none, any allowed peer is taken for the run's own. */
  readonly tokenCarrier: "header" | "environment" | undefined;
  /** Something else starts PHP, and we only listen. */
  readonly isPassive: boolean;
  /** A new run of the same launch begins whenever one ends. */
  readonly repeats: boolean;
  /** Later launches leave the run open, and their breakpoints reach its long-lived processes. */
  readonly persists: boolean;
  /** More processes may connect while one is paused, so the port is kept through a pause. */
  readonly isConcurrent?: boolean;
  /** `end` ends the PHP processes too, and not only our wait for them. */
  readonly ownsProcesses: boolean;
  readonly streams: Readonly<Partial<Record<StreamName, Capture>>>;
  readonly result: TriggerResult | undefined;
  /** The status with which a proxy gave up waiting for PHP, if one did. */
  readonly proxyTimeout?: number;
  /** Throws at once if it cannot start. The promise resolves when the streams are complete. */
  start(options: DialOptions): Promise<void>;
  /** Has the request under way sent once more, since its script is about to be ended unrun. False if it cannot. */
  sendAgain?(): boolean;
  end(): Promise<void>;
}
