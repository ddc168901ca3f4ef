import * as z from "zod";
import type { WaitOptions } from "../deadline.ts";
import { splitAssignment } from "../project/detect/engine.ts";
import type { Project } from "../project/workspace.ts";
import CONTROL_SOCKET_PHP from "./php/control-socket.php" with { type: "text" };
import SETTINGS_PHP from "./php/settings.php" with { type: "text" };
import { answerIn, complaintOf, probe, withQuestion } from "../host/probe.ts";

export { CONTROL_SOCKET_PHP };

const DEFAULTS = {
  mode: "develop",
  start_with_request: "default",
  trigger_value: "",
  client_host: "localhost",
  client_port: "9003",
  discover_client_host: "0",
  connect_timeout_ms: "200",
  cloud_id: "",
  control_socket: "default",
};

export type XdebugSettingName = keyof typeof DEFAULTS;

/** The keys of XDEBUG_CONFIG that Xdebug 3 reads. */
export const CONFIG_KEYS: readonly string[] = [
  ...["client_host", "client_port", "discover_client_host", "idekey", "cloud_id", "log"],
  ...["log_level", "output_dir", "profiler_output_name", "cli_color"],
];

export const SETTINGS_PROBE = withQuestion([CONTROL_SOCKET_PHP, SETTINGS_PHP], {
  names: Object.keys(DEFAULTS),
});

export const FileLine = z.object({ file: z.string(), line: z.string() });
export type FileLine = z.infer<typeof FileLine>;

const Answer = z.object({
  sapi: z.string(),
  hostname: z.string(),
  php: z.string(),
  /** Empty when the extension is not loaded. */
  xdebug: z.string(),
  isInstalled: z.boolean(),
  system: z.string(),
  /** The ini files in the order read, each with its real path. */
  files: z.array(z.tuple([z.string(), z.string()])),
  /** The last folder that PHP searches for more ini files. Empty when it searches none. */
  scanFolder: z.string(),
  /** The php.ini that was read, or else the one that PHP would read if it were there. */
  phpIni: z.string(),
  hasControlSocket: z.boolean(),
  lines: z.array(FileLine.extend({ name: z.string() })),
  /** Each setting as it is in force, and as the ini files have it. */
  values: z.array(z.tuple([z.string(), z.string(), z.union([z.string(), z.literal(false)])])),
  /** These two tell of the web server; the command line is probed with Xdebug off. */
  modes: z.array(z.string()),
  hasModeVariable: z.boolean(),
  /** The command line's own XDEBUG_MODE. */
  modeVariable: z.string(),
  config: z.string(),
});

export type SettingOrigin =
  | { readonly kind: "default" | "XDEBUG_MODE" | "XDEBUG_CONFIG" }
  /** The web server sets it in some way that we cannot see, such as a virtual host. */
  | { readonly kind: "server" }
  | ({ readonly kind: "ini" | "pool" } & FileLine);

export interface Setting {
  readonly value: string;
  readonly origin: SettingOrigin;
}

/** How one PHP is set up: the command line's, or the web server's. */
export class Setup {
  readonly facts: z.infer<typeof Answer>;
  readonly #pool: readonly FileLine[];

  /** `output` is that of SETTINGS_PROBE, and `pool` the lines of FPM's files that set Xdebug. */
  static from(output: string, pool: readonly FileLine[] = []): Setup | undefined {
    const facts = answerIn(output, Answer);
    return facts && new Setup(facts, pool);
  }

  private constructor(facts: z.infer<typeof Answer>, pool: readonly FileLine[]) {
    this.facts = facts;
    this.#pool = pool;
  }

  get isServer(): boolean {
    return this.facts.sapi !== "cli";
  }

  /** XDEBUG_CONFIG, as keys and values. */
  get config(): [string, string][] {
    return this.facts.config.split(/\s+/).filter(Boolean).map(splitAssignment);
  }

  get isDebugOn(): boolean {
    return /\bdebug\b/.test(this.mode.value);
  }

  /** The mode is fixed when PHP starts, so a pool has no say in it. */
  get mode(): Setting {
    const { modeVariable, hasModeVariable, modes } = this.facts;
    const fromVariable = this.isServer ? hasModeVariable && (modes.join() || "off") : modeVariable;
    if (fromVariable) return { value: fromVariable, origin: { kind: "XDEBUG_MODE" } };
    const { value, origin } = this.#fromIni("mode");
    return { value: value || "off", origin };
  }

  get(name: Exclude<XdebugSettingName, "mode">): Setting {
    const given = this.config.findLast(([key]) => key === name && CONFIG_KEYS.includes(key));
    if (given) return { value: given[1], origin: { kind: "XDEBUG_CONFIG" } };
    const value = this.facts.values.find(([key]) => key === name)?.[1] ?? "";
    const inPool = this.#pool.findLast(({ line }) => line.includes(`[xdebug.${name}]`));
    if (inPool) return { value, origin: { kind: "pool", ...inPool } };
    const fromIni = this.#fromIni(name);
    return fromIni.value === value || !this.isServer
      ? { value, origin: fromIni.origin }
      : { value, origin: { kind: "server" } };
  }

  #fromIni(name: XdebugSettingName): Setting {
    const configured = this.facts.values.find(([key]) => key === name)?.[2];
    const line = this.facts.lines.findLast((one) => one.name === name);
    return {
      value: typeof configured === "string" ? configured : DEFAULTS[name],
      origin: line ? { kind: "ini", file: line.file, line: line.line } : { kind: "default" },
    };
  }
}

/** The command line's set-up, or why PHP did not run. */
export async function readSetup(project: Project, wait: WaitOptions): Promise<Setup | string> {
  const finished = await probe(project, SETTINGS_PROBE, wait);
  return Setup.from(finished.stdout) ?? complaintOf(finished);
}
