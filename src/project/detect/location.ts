import type { Mapping } from "../paths.ts";
import type { Settings } from "../settings.ts";
import type { Compose } from "./compose.ts";
import type { ContainerEngine, EngineAccess, Runtime, Service } from "./engine.ts";
import type { Markers, PresetName } from "./presets.ts";

export type LocationKind =
  | "local"
  | "compose"
  | "container"
  | "custom"
  | "herd"
  | "valet"
  | PresetName;

export interface HerdPhp {
  /** The settings of the web server's PHP. */
  readonly phpIni: string;
  /** Whether those load Xdebug. Commands get it in any case, where Herd has a debug.ini. */
  readonly loadsXdebug: boolean;
  /** Herd's own build of Xdebug for this PHP. */
  readonly extension: string;
}

/** Where PHP runs, and how we know. */
export interface PhpLocation {
  readonly kind: LocationKind;
  readonly exec: string;
  readonly reason: string;
  readonly mounts: readonly Mapping[];
  /** Added to the environment of the prefix, or of local PHP. */
  readonly env?: Record<string, string>;
  /** The command that brings edits into a container which has a copy of the files. */
  readonly sync?: readonly string[];
  readonly herd?: HerdPhp;
  readonly runtime?: Runtime;
  readonly compose?: Compose;
  readonly service?: Service;
  /** Missing where nobody was asked. */
  readonly running?: boolean;
  /** Why commands cannot work now, and what to do: the engine is away, or the service stopped. */
  readonly trouble?: Trouble;
}

export interface LocationSearch {
  readonly settings: Settings;
  readonly markers: Markers;
  /** Its `cwd` is the project's root. */
  readonly place: EngineAccess;
}

export interface Trouble {
  readonly cause: string;
  /** The command line that mends it, if that is all it takes. */
  readonly command?: string;
}

export function describeTrouble({ cause, command }: Trouble): string {
  return command ? `${cause} Run: ${command}` : cause;
}

export function stateOf(
  engine: ContainerEngine,
  service: Service | undefined,
  what: string,
  start: string,
): Pick<PhpLocation, "runtime" | "service" | "running" | "trouble"> {
  const running = service?.container !== undefined;
  const trouble = running ? undefined : troubleOf(engine, what, start);
  return { runtime: engine.runtime, service, running, trouble };
}

export function troubleOf(
  { runtime, unreachable }: ContainerEngine,
  what: string,
  start: string,
): Trouble {
  const cause = !runtime
    ? "neither docker nor podman is on PATH. Install one, or fix PATH."
    : unreachable
    ? `${runtime} does not answer (${unreachable}). Start it, then run: ${start}`
    : "it is not running.";
  return {
    cause: `Cannot reach ${what}: ${cause}`,
    command: runtime && !unreachable ? start : undefined,
  };
}
