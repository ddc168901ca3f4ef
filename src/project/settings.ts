import { SOCKET_SCHEME, socketPathOf } from "../host/address.ts";
import { LOG_LEVELS, type LogLevel } from "../host/log.ts";
import { resolve } from "node:path";
import { isAbsolute, type Mapping } from "./paths.ts";
import {
  type Layer,
  parseMapping,
  SETTING_NAMES,
  SETTING_SPECS,
  type SettingName,
} from "./settings-table.ts";

export interface Settings {
  /** The project on the host, as it was given: it may be a symlink. */
  readonly root: string;
  readonly dbgPort: number;
  /** An address, or `unix://` and the absolute path of a socket. */
  readonly dbgHost: string;
  readonly triggerValue?: string;
  readonly allowFrom: readonly string[];
  readonly maxTraceBytes: number;
  /** Also true under `readOnly`. */
  readonly noEval: boolean;
  readonly readOnly: boolean;
  readonly allowHostCommands: boolean;
  readonly logLevel: LogLevel;
  readonly logFile?: string;
  readonly vendor: readonly string[];
  readonly breakpoints: readonly string[];
  readonly watches: readonly string[];
  readonly switches: {
    readonly enable?: string;
    readonly disable?: string;
    readonly status?: string;
  };
  /** This and the next three are as given. `Project` holds the outcome of detection. */
  readonly containerExec?: string;
  readonly dockerRoot?: string;
  readonly service?: string;
  readonly pathMap: readonly Mapping[];
  /** Each setting that has a value, as text, with where it came from. */
  readonly given: Layer;
}

export interface SettingLine {
  readonly name: string;
  readonly value: string;
  readonly source: string;
}

const DEFAULTS: Layer = {
  dbgPort: { values: ["9003"], source: "default" },
  dbgHost: { values: ["0.0.0.0"], source: "default" },
  logLevel: { values: ["warn"], source: "default" },
};

const RESTRICTIONS: readonly SettingName[] = ["noEval", "readOnly"];

/** The first layer that has a setting wins, but any layer can turn a restriction on. */
export function resolveSettings(root: string, layers: readonly Layer[]): Settings {
  const given: Layer = {};
  for (const name of SETTING_NAMES) {
    const found = [...layers, DEFAULTS].flatMap((layer) => layer[name] ?? []);
    const winner = RESTRICTIONS.includes(name)
      ? found.find(({ values }) => values[0] === "true")
      : found[0];
    if (winner) given[name] = winner;
  }
  const list = (name: SettingName): readonly string[] => given[name]?.values ?? [];
  const text = (name: SettingName): string | undefined => list(name)[0] || undefined;
  const isOn = (name: SettingName): boolean => text(name) === "true";
  const dbgHost = String(text("dbgHost"));
  const socket = socketPathOf(dbgHost);
  return {
    root,
    dbgPort: Number(text("dbgPort")),
    dbgHost: socket === undefined ? dbgHost : SOCKET_SCHEME + resolve(root, socket),
    triggerValue: text("triggerValue"),
    allowFrom: list("allowFrom"),
    maxTraceBytes: Number(text("maxTraceMb") ?? 2000) * 1e6,
    noEval: isOn("noEval") || isOn("readOnly"),
    readOnly: isOn("readOnly"),
    allowHostCommands: isOn("allowHostCommands"),
    logLevel: LOG_LEVELS.find((level) => level === text("logLevel")) ?? "warn",
    logFile: text("logFile"),
    vendor: list("vendor"),
    breakpoints: list("breakpoints"),
    watches: list("watches"),
    switches: {
      enable: text("xdebugEnableCmd"),
      disable: text("xdebugDisableCmd"),
      status: text("xdebugStatusCmd"),
    },
    containerExec: list("containerExec")[0],
    dockerRoot: text("dockerRoot"),
    service: text("service"),
    pathMap: list("pathMap").flatMap((pair) => parseMapping(pair) ?? []).map((mapping) => ({
      ...mapping,
      host: isAbsolute(mapping.host) ? mapping.host : resolve(root, mapping.host),
    })),
    given,
  };
}

/** One line per setting that has a value, in the table's order. */
export function describeLayer(layer: Layer): SettingLine[] {
  return SETTING_NAMES.flatMap((name) => {
    const given = layer[name];
    if (!given) return [];
    const empty = name === "containerExec" ? "(local PHP)" : "(none)";
    const text = given.values.join(SETTING_SPECS[name].only === "file" ? "; " : ", ") || empty;
    return { name, value: name === "triggerValue" ? "(hidden)" : text, source: given.source };
  });
}
