// Herd and Valet serve sites with a PHP that runs on the host.
import { basename, delimiter, dirname, join } from "node:path";
import * as z from "zod";
import { Container } from "../../host/container.ts";
import { realPath, statOf } from "../../host/files.ts";
import { answerIn, probe, withQuestion } from "../../host/probe.ts";
import { hostShell, programCandidates } from "../../host/shell.ts";
import { ask, type EngineAccess } from "./engine.ts";
import type { HerdPhp, PhpLocation } from "./location.ts";
import { contains, entriesOf, has, readOrEmpty, variablesIn } from "./markers.ts";

interface NativeSite {
  readonly kind: "herd" | "valet";
  readonly reason: string;
  /** With these, `php` is the site's PHP. */
  readonly env: Record<string, string>;
  readonly herd?: HerdPhp;
}

/** On macOS, and on Windows. */
const HERD_HOMES = ["Library/Application Support/Herd", ".config/herd"];
const ASK = { timeoutMs: 10_000 };
const DESCRIBE_PHP = "<?php $answer([PHP_MAJOR_VERSION, PHP_MINOR_VERSION, phpversion('xdebug')]);";
const Described = z.tuple([z.number(), z.number(), z.union([z.string(), z.literal(false)])]);
const ValetConfig = z.object({ tld: z.string().default("test"), paths: z.array(z.string()) });

/** PHP on the host: Herd's or Valet's if they have the project, or else whichever is on PATH. */
export async function localSite(reason: string, place: EngineAccess): Promise<PhpLocation> {
  return { kind: "local", exec: "", reason, mounts: [], ...await findNativeSite(place) };
}

async function findNativeSite(place: EngineAccess): Promise<NativeSite | undefined> {
  const herd = herdHome(place);
  const herdSite = herd && siteOf(join(herd, "config/valet"), place.cwd);
  const valetSite = siteOf(valetHome(place), place.cwd);
  const php = programCandidates("php", { cwd: place.cwd, path: place.env.PATH }, Deno.build.os)
    .find((candidate) => statOf(candidate)?.isFile);
  // Herd takes over Valet's sites and leaves Valet's folder, so the `php` in use tells them apart.
  const isHerds = herd && (php && contains(herd, php) || !valetSite && herdSite);
  if (isHerds) return await herdPhp(herd, herdSite, place);
  return valetSite ? valetPhp(valetSite, place) : undefined;
}

/** Which of the two has the project among its sites. Asking runs no process. */
export function nativeServerOf(place: EngineAccess): "Herd" | "Valet" | undefined {
  const herd = herdHome(place);
  if (herd && siteOf(join(herd, "config/valet"), place.cwd)) return "Herd";
  return siteOf(valetHome(place), place.cwd) ? "Valet" : undefined;
}

function homeOf({ env }: EngineAccess): string {
  return env.HOME ?? env.USERPROFILE ?? "/";
}

function herdHome(place: EngineAccess): string | undefined {
  return HERD_HOMES.map((name) => join(homeOf(place), name)).find((folder) => has(folder, "bin"));
}

function valetHome(place: EngineAccess): string {
  return join(homeOf(place), ".config/valet");
}

/** The project's host name. Linked sites are symlinks in one of the parked folders. */
function siteOf(configFolder: string, root: string): string | undefined {
  try {
    const text = readOrEmpty(join(configFolder, "config.json"));
    const { tld, paths } = ValetConfig.parse(JSON.parse(text));
    const site = paths.flatMap((path) => entriesOf(path).map(({ name }) => join(path, name)))
      .find((folder) => realPath(folder) === realPath(root));
    return site && `${basename(site)}.${tld}`;
  } catch {
    return undefined;
  }
}

function pathWith(folders: readonly string[], { env }: EngineAccess): string {
  return [...folders, env.PATH ?? env.Path ?? ""].join(delimiter);
}

/** `valet which-php` would ask for the user's password, so its files are read instead. */
function valetPhp(site: string, place: EngineAccess): NativeSite {
  const server = readOrEmpty(join(valetHome(place), "Nginx", site));
  const wanted = /^# ISOLATED_PHP_VERSION=(\S+)/m.exec(server)?.[1] ??
    variablesIn(join(place.cwd, ".valetrc")).php;
  const [, major, minor] = /(\d)\.?(\d)$/.exec(wanted ?? "") ?? [];
  const folder = major && [place.env.HOMEBREW_PREFIX, "/opt/homebrew", "/usr/local"]
    .flatMap((prefix) => prefix ? join(prefix, `opt/php@${major}.${minor}/bin`) : [])
    .find((bin) => has(bin, "php"));
  return {
    kind: "valet",
    reason: `Valet serves ${site}${folder ? ` with PHP ${major}.${minor}` : ""}`,
    env: folder ? { PATH: pathWith([folder], place) } : {},
  };
}

/**
 * `herd debug` is the site's PHP with Herd's debug.ini. As PHPRC that file also reaches PHPUnit and
 * child processes. On Windows this passes by php.bat, which cuts an argument at a line break.
 */
async function herdPhp(
  home: string,
  site: string | undefined,
  place: EngineAccess,
): Promise<NativeSite> {
  const bin = join(home, "bin");
  const withHerd = { ...place, env: { ...place.env, PATH: pathWith([bin], place) } };
  const which = await ask(hostShell("herd which-php"), withHerd);
  const named = "output" in which ? which.output.trim().split(/\r?\n/).at(-1) : undefined;
  const binary = named && statOf(named)?.isFile ? named : join(bin, "php");
  // A client that is no child of the user's shell lacks the variables that Herd adds to it.
  const scanFolders = entriesOf(join(home, "config/php")).filter(({ name }) => /^\d+$/.test(name))
    .map(({ name }) => [`HERD_PHP_${name}_INI_SCAN_DIR`, join(home, "config/php", name)] as const)
    .filter(([variable]) => !place.env[variable]);
  const env = {
    ...Object.fromEntries(scanFolders),
    PATH: pathWith([folderWithPhp(binary, place), bin], place),
  };
  const reason = site ? `Herd serves ${site}` : "Herd's PHP is on PATH";
  const container = new Container({ exec: "", cwd: place.cwd, env });
  const { stdout } = await probe({ container }, withQuestion(DESCRIBE_PHP, {}), ASK);
  const [major, minor, xdebug] = answerIn(stdout, Described) ?? [];
  if (major === undefined) return { kind: "herd", reason, env };

  const config = join(home, "config/php", `${major}${minor}`);
  const debugIni = join(config, "debug/debug.ini");
  const isWindows = home.endsWith("herd");
  const shipped = isWindows
    ? join(bin, "xdebug", `xdebug-${major}.${minor}.dll`)
    : `/Applications/Herd.app/Contents/Resources/xdebug/xdebug-${major}${minor}-${
      Deno.build.arch === "aarch64" ? "arm64" : "x86"
    }.so`;
  const loaded = /^\s*zend_extension\s*=\s*"?([^"\r\n]*xdebug[^"\r\n]*)/m.exec(
    readOrEmpty(debugIni),
  );
  return {
    kind: "herd",
    reason: `${reason}, PHP ${major}.${minor}`,
    env: !xdebug && loaded ? { ...env, PHPRC: debugIni } : env,
    herd: {
      phpIni: join(isWindows ? dirname(binary) : config, "php.ini"),
      loadsXdebug: Boolean(xdebug),
      extension: loaded?.[1]?.trim() ?? shipped,
    },
  };
}

/** A folder in which `binary` is called `php`. On macOS, Herd names a version's binary `php83`. */
function folderWithPhp(binary: string, place: EngineAccess): string {
  const own = dirname(binary);
  if (/^php(\.exe)?$/.test(basename(binary))) return own;
  if (realPath(join(own, "php")) === realPath(binary)) return own;
  const folder = join(homeOf(place), ".cache/xdbg/herd", basename(binary));
  try {
    Deno.mkdirSync(folder, { recursive: true });
    if (!has(folder, "php")) Deno.symlinkSync(binary, join(folder, "php"));
    return folder;
  } catch {
    return own;
  }
}
