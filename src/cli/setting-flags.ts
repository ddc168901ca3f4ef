import { resolve } from "node:path";
import { expandHome, statOf } from "../host/files.ts";
import type { ClientEnvironment } from "../project/detect/root.ts";
import {
  checkValues,
  flagOf,
  type Given,
  type Layer,
  SETTING_NAMES,
  SETTING_SPECS,
  type SettingName,
  variableOf,
} from "../project/settings-table.ts";
import { Workspace } from "../project/workspace.ts";
import { type Arguments, type Flag, UsageFailure } from "./flags.ts";

const NAMES = SETTING_NAMES.filter((name) => SETTING_SPECS[name].only !== "file");

export const SETTING_FLAGS: Record<string, Flag> = Object.fromEntries(NAMES.map((name) => {
  const { help, value, isList } = SETTING_SPECS[name];
  return [flagOf(name), { help, value, repeatable: isList }];
}));

/** Checks the flags and the `XDBG_*` variables. Nothing is run or detected yet. */
export function openWorkspace(
  args: Arguments,
  clientRoots?: () => Promise<string[]>,
  { cwd, env }: ClientEnvironment = { cwd: Deno.cwd(), env: Deno.env.toObject() },
): Workspace {
  const launcher: Layer = {};
  for (const name of NAMES) {
    const variable = env[variableOf(name)];
    const listed = SETTING_SPECS[name].isList ? variable?.split(",") : undefined;
    const given = check(name, `--${flagOf(name)}`, args.flags[flagOf(name)] ?? []) ??
      check(name, variableOf(name), listed ?? (variable === undefined ? [] : [variable]));
    if (given) launcher[name] = given;
  }
  for (const name of ["localRoot", "logFile"] as const) {
    const given = launcher[name];
    if (!given) continue;
    const path = resolve(cwd, expandHome(given.values.join(), env));
    if (name === "localRoot" && !statOf(path)?.isDirectory) {
      throw new UsageFailure(`${given.source} must be a folder that exists, not ${path}.`);
    }
    launcher[name] = { ...given, values: [path] };
  }
  return new Workspace(launcher, { cwd, env, clientRoots });
}

function check(name: SettingName, source: string, texts: readonly string[]): Given | undefined {
  const checked = checkValues(name, name === "allowFrom" ? texts.join().split(",") : texts);
  if ("problem" in checked) throw new UsageFailure(`${source} ${checked.problem}.`);
  return checked.values.length > 0 ? { values: checked.values, source } : undefined;
}
