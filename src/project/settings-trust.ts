import { dirname, resolve } from "node:path";
import { Failure } from "../failure.ts";
import { socketPathOf } from "../host/address.ts";
import { statOf } from "../host/files.ts";
import { isHostProgram } from "../host/shell.ts";
import { parseExec } from "./detect/exec-prefix.ts";
import { contains } from "./detect/markers.ts";
import type { SettingLine } from "./settings.ts";
import { flagOf, type Layer, SETTING_NAMES, SETTING_SPECS } from "./settings-table.ts";

/**
 * xdbg.json arrives with a cloned repository, so it gets no say over the host: it names no file to
 * write, and its commands must stay inside a container unless `launcher` allows host commands.
 */
export function screenSettingsFile(
  file: Layer,
  launcher: Layer,
  root: string,
): { trusted: Layer; ignored: SettingLine[] } {
  const mayUseHost = launcher.allowHostCommands?.values[0] === "true";
  const trusted: Layer = {};
  const ignored: SettingLine[] = [];
  for (const name of SETTING_NAMES) {
    const given = file[name];
    if (!given) continue;
    const spec = SETTING_SPECS[name];
    const [value = ""] = given.values;
    const flag = `--${flagOf(name)}`;
    const ignore = (why: string): void => {
      ignored.push({ name, value: "(ignored)", source: `${given.source}: ${why}` });
    };
    if (spec.only === "launcher") {
      ignore(`only ${flag} or its variable can set it`);
    } else if (mayUseHost || value === "" || launcher[name]) {
      trusted[name] = given;
    } else if (name === "containerExec" && !isContainedPrefix(value)) {
      // Ignoring this one would run the agent's commands somewhere else than was meant.
      throw new Failure(
        `Cannot use "containerExec" (${given.source}): a file in the repository may not run ` +
          "commands on the host. Write a plain exec, such as `docker compose exec -T php`, " +
          `or pass this one as ${flag}.`,
      );
    } else if (name === "dbgHost" && isSocketOutside(value, root)) {
      ignore(`a socket outside the project needs ${flag}`);
    } else if (spec.value === "COMMAND" && !isContainedCommand(value)) {
      ignore(`it would run on the host; pass it as ${flag}`);
    } else {
      trusted[name] = given;
    }
  }
  return { trusted, ignored };
}

/** The nearest folder that exists tells where a symlink on the way really leads. */
function isSocketOutside(dbgHost: string, root: string): boolean {
  const path = socketPathOf(dbgHost);
  if (path === undefined) return false;
  let folder = dirname(resolve(root, path));
  while (!statOf(folder) && folder !== dirname(folder)) folder = dirname(folder);
  return !contains(root, folder);
}

function isContainedPrefix(line: string): boolean {
  const exec = parseExec(line);
  return exec !== undefined && exec.isPlain && exec.rest.length === 0;
}

function isContainedCommand(line: string): boolean {
  if (/^\w[\w.-]*$/.test(line)) return !isHostProgram(line);
  return /^ddev xdebug \w+$/.test(line) || parseExec(line)?.isPlain === true;
}
