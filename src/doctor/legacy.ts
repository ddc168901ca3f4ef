import { failed, type Finding, ok, type Step, warning } from "./finding.ts";
import type { Changes } from "./remedy.ts";
import { CONFIG_KEYS } from "./setup.ts";
import type { ExaminedPhp } from "./examined-php.ts";

const OLD_NAME = new RegExp(
  "^(remote_\\w+|(profiler|trace)_(enable\\w*|output_dir)|(default|coverage|gc_stats)_enable|" +
    "auto_trace|collect_(includes|params|vars)|overload_var_dump|show_mem_delta|extended_info)$",
);
/** What these environments set for Xdebug 2 beside Xdebug 3's own keys. The user cannot remove them. */
const BUILT_IN: Readonly<Record<string, readonly string[]>> = {
  lando: ["remote_enable", "remote_host", "remote_autostart"],
  laradock: ["remote_handler"],
};
const LOOPBACK = /^(localhost|127\.0\.0\.1|::1)$/;

/**
 * Xdebug 2's settings, and keys that XDEBUG_CONFIG does not take. They fail the check only where
 * they are all that asks for something that debugging needs.
 */
export function checkLegacy(
  { setup, project, settings, remedy }: ExaminedPhp,
  isDebugOn: boolean,
): Finding {
  const builtIn = BUILT_IN[project.kind] ?? [];
  const inIni = setup.facts.lines.filter(({ name }) =>
    OLD_NAME.test(name) && !builtIn.includes(name)
  );
  const inConfig = setup.config.filter(([key]) => ![...CONFIG_KEYS, ...builtIn].includes(key));
  if (inIni.length + inConfig.length === 0) return ok("legacy", "No Xdebug 2 settings");
  const wishes = new Map([
    ...inIni.map((
      { name, line },
    ): [string, string] => [name, /=\s*["']?([^\s"';]*)/.exec(line)?.[1] ?? ""]),
    ...inConfig,
  ]);
  const host = wishes.get("remote_host");
  const wantsDebug = /^(1|on|true|yes)$/i.test(wishes.get("remote_enable") ?? "") ||
    /\bdebug\b/.test(wishes.get("mode") ?? "");
  const lacksHost = setup.get("client_host").origin.kind === "default";
  const needed: Changes = {
    ...wantsDebug && !isDebugOn && { mode: "debug" },
    ...host && lacksHost && !LOOPBACK.test(host) && { client_host: host },
  };
  const port = setup.get("client_port").value;
  const changes = {
    ...needed,
    ...wishes.has("remote_port") && Number(port) !== settings.dbgPort &&
      { client_port: String(settings.dbgPort) },
  };
  const removals = [...Map.groupBy(inIni, ({ file }) => file)].map(([file, lines]): Step => ({
    ...remedy.replace({ file, line: "" }, setup, []),
    remove: lines.map(({ line }) => line),
  }));
  const kept = setup.config.filter(([key]) => CONFIG_KEYS.includes(key));
  const ignored = [
    inIni.length > 0 && `the Xdebug 2 settings ${inIni.map(({ name }) => name).join(", ")}`,
    inConfig.length > 0 && `${inConfig.map(([key]) => key).join(", ")} in XDEBUG_CONFIG`,
  ].filter(Boolean).join(", and ");
  return (Object.keys(needed).length > 0 ? failed : warning)(
    "legacy",
    `Xdebug 3 ignores ${ignored}. It dials ${setup.get("client_host").value}, port ${port}.`,
    ...remedy.change(setup, changes, [
      ...removals,
      ...inConfig.length > 0 ? [remedy.setConfig(kept)] : [],
    ]),
  );
}
