import { LOG_LEVELS } from "../host/log.ts";
import { isIP } from "../host/peers.ts";
import { isAbsolute, type Mapping } from "./paths.ts";

export interface SettingSpec {
  readonly help: string;
  /** The value's name in the help. A setting without one is a switch. */
  readonly value?: string;
  readonly isList?: boolean;
  /** Where it may be given, if not everywhere. */
  readonly only?: "launcher" | "file";
  /** An empty value means something, rather than "not set". */
  readonly takesEmpty?: boolean;
  /** Says what was expected, when `text` is not that. */
  readonly expect?: (text: string) => string | undefined;
}

const TABLE = {
  dbgPort: {
    value: "PORT",
    help: "The port that Xdebug dials (default 9003)",
    expect: (text) =>
      /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65535
        ? undefined
        : "a port from 1 to 65535",
  },
  dbgHost: {
    value: "ADDRESS",
    help: "The address to listen on (default 0.0.0.0), or unix://PATH for a socket",
    expect: (text) =>
      isIP(text) || /^([a-z][\w.-]*|unix:\/\/[^\p{Cc}]+)$/iu.test(text)
        ? undefined
        : "an address such as 127.0.0.1, or unix://PATH",
  },
  localRoot: {
    value: "DIR",
    only: "launcher",
    help: "The project on the host (default: found from the working directory)",
  },
  dockerRoot: {
    value: "DIR",
    help: "The project in the container (default: detected)",
    expect: (text) => isAbsolute(text) ? undefined : "an absolute path such as /var/www/html",
  },
  pathMap: {
    value: "HOST=CONTAINER",
    isList: true,
    help: "A further path mapping; the longest match wins",
    expect: (text) => parseMapping(text) ? undefined : "HOST=CONTAINER, such as ../lib=/opt/lib",
  },
  vendor: {
    value: "GLOB",
    isList: true,
    help: "Paths under the root that are not project code; !GLOB takes a path back",
    expect: (text) =>
      /^!?[^!\s]/.test(text) ? undefined : "a path or a glob, such as lib/legacy or !vendor/acme",
  },
  service: {
    value: "NAME",
    help: "The service or container that runs PHP (default: detected)",
    expect: (text) => /^\w[\w.-]*$/.test(text) ? undefined : "a service's name, such as php",
  },
  containerExec: {
    value: "PREFIX",
    takesEmpty: true,
    help: "The prefix that runs a command in the container; empty for local PHP",
  },
  xdebugEnableCmd: { value: "COMMAND", takesEmpty: true, help: "Switches Xdebug on" },
  xdebugDisableCmd: { value: "COMMAND", takesEmpty: true, help: "Switches Xdebug off" },
  xdebugStatusCmd: { value: "COMMAND", takesEmpty: true, help: "Says whether Xdebug is on" },
  triggerValue: {
    value: "VALUE",
    help: "The value of xdebug.trigger_value, if that is set",
    expect: (text) => /\p{Cc}/u.test(text) ? "text without control characters" : undefined,
  },
  allowFrom: {
    value: "CIDR",
    isList: true,
    help: "Who may connect without a run's token, besides this machine and its containers",
    expect: (text) => isNetwork(text) ? undefined : "an address or a network such as 10.0.0.0/8",
  },
  maxTraceMb: {
    value: "MB",
    help: "The size at which a run's trace or profile stops (default and at most 2000)",
    expect: (text) =>
      /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 2000
        ? undefined
        : "a size from 1 to 2000",
  },
  noEval: { help: "Run no PHP that the agent wrote" },
  readOnly: { help: "As --no-eval, and trigger, toggle or stop nothing" },
  allowHostCommands: { only: "launcher", help: "Let run_command run a trigger on the host" },
  logLevel: {
    value: "LEVEL",
    help: "error, warn (default), info or debug",
    expect: (text) =>
      LOG_LEVELS.some((level) => level === text) ? undefined : `one of ${LOG_LEVELS.join(", ")}`,
  },
  logFile: { value: "FILE", only: "launcher", help: "Append a JSON line per call to this file" },
  breakpoints: {
    value: "PLACE",
    isList: true,
    only: "file",
    help: "Breakpoints that every start begins with, such as src/Cart.php:42 if $sum < 0",
  },
  watches: {
    value: "EXPRESSION",
    isList: true,
    only: "file",
    help: "Watches that every start begins with",
  },
} satisfies Record<string, SettingSpec>;

export type SettingName = keyof typeof TABLE;
export const SETTING_SPECS: Readonly<Record<SettingName, SettingSpec>> = TABLE;

export function isSettingName(name: string): name is SettingName {
  return Object.hasOwn(TABLE, name);
}

export const SETTING_NAMES: readonly SettingName[] = Object.keys(TABLE).filter(isSettingName);

/** A checked value as text, with where it came from. Only a list has several values. */
export interface Given {
  readonly values: readonly string[];
  readonly source: string;
}

/** What one place (the flags, the variables, the file or a preset) says. */
export type Layer = Partial<Record<SettingName, Given>>;

export function flagOf(name: SettingName): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export function variableOf(name: SettingName): string {
  return `XDBG_${flagOf(name).replaceAll("-", "_").toUpperCase()}`;
}

/** The host side may be relative to the project root. */
export function parseMapping(text: string): Mapping | undefined {
  const [, host, container] = /^(.+?)\s*=\s*((?:\/|[A-Za-z]:[\\/]).*)$/.exec(text) ?? [];
  return host && container ? { host, container } : undefined;
}

function isNetwork(text: string): boolean {
  const [, address = "", bits = "0"] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const family = isIP(address);
  return family !== 0 && Number(bits) <= (family === 4 ? 32 : 128);
}

const SWITCH_WORDS = new Map([
  ...["true", "1", "yes", "on"].map((word) => [word, "true"] as const),
  ...["false", "0", "no", "off"].map((word) => [word, "false"] as const),
]);

/** Tidies and checks texts from any source. No values are left when they mean "not set". */
export function checkValues(
  name: SettingName,
  texts: readonly string[],
): { values: string[] } | { problem: string } {
  const spec = SETTING_SPECS[name];
  const values: string[] = [];
  for (const text of texts.map((untrimmed) => untrimmed.trim())) {
    if (text === "" && !spec.takesEmpty) continue;
    const value = spec.value ? text : SWITCH_WORDS.get(text.toLowerCase());
    const expected = value === undefined ? "true or false" : spec.expect?.(value);
    if (value === undefined || expected) {
      const shown = name === "triggerValue" ? "" : `, not ${JSON.stringify(text)}`;
      return { problem: `must be ${expected}${shown}` };
    }
    values.push(value);
  }
  return { values };
}
