import { dirname, join, relative } from "node:path";
import { isHostProgram, shellQuote } from "../../host/shell.ts";
import type { Layer } from "../settings-table.ts";
import {
  type ComposeFiles,
  composeFilesIn,
  type Environment,
  findComposeFiles,
  has,
  readOrEmpty,
  variablesIn,
} from "./markers.ts";

export type PresetName = "ddev" | "lando" | "wp-env" | "sail" | "laradock" | "symfony-docker";

/** What a known environment's marker file implies. Finding it runs no process. */
export interface Preset {
  readonly name: PresetName;
  readonly service?: string;
  readonly user?: string;
  readonly port?: string;
  readonly enable?: string;
  readonly disable?: string;
  readonly status?: string;
  /** The command that starts the containers, where it is not Compose's own. */
  readonly start?: string;
  /** Variables that the environment's own script gives Compose, which warns of each that is unset. */
  readonly env?: Record<string, string>;
}

export interface Markers {
  readonly preset?: Preset;
  readonly compose?: ComposeFiles;
}

export function readMarkers(root: string, env: Environment): Markers {
  const preset = ddev(root) ?? lando(root) ?? wpEnv(root);
  const compose = findComposeFiles(root, env) ?? (preset ? undefined : laradockBeside(root));
  if (preset || !compose) return { preset, compose };
  const program = !isHostProgram("docker") && isHostProgram("podman") ? "podman" : "docker";
  const command = joinWords([program, "compose", ...fileOptions(root, compose)]);
  return {
    compose,
    preset: laradock(compose, command) ?? sail(compose, command, env) ?? symfony(compose, command),
  };
}

export function presetLayer(preset: Preset | undefined): Layer {
  const given = (value: string | undefined): Layer["dbgPort"] =>
    value ? { values: [value], source: `${preset?.name} preset` } : undefined;
  return {
    dbgPort: given(preset?.port),
    xdebugEnableCmd: given(preset?.enable),
    xdebugDisableCmd: given(preset?.disable),
    xdebugStatusCmd: given(preset?.status),
  };
}

/** The options with which Compose, run in `root`, finds these files. It looks upwards by itself. */
export function fileOptions(root: string, { folder, files }: ComposeFiles): string[] {
  if (folder === root) return [];
  const isAbove = /^(\.\.[\\/]?)+$/.test(relative(root, folder));
  if (isAbove && !variablesIn(join(folder, ".env")).COMPOSE_FILE) return [];
  return files.flatMap((file) => ["-f", relative(root, file)]);
}

export function joinWords(words: readonly string[]): string {
  const quoteForCmd = (word: string): string => /^[\w:.\\/-]+$/.test(word) ? word : `"${word}"`;
  return words.map(Deno.build.os === "windows" ? quoteForCmd : shellQuote).join(" ");
}

function ddev(root: string): Preset | undefined {
  if (!has(root, ".ddev/config.yaml")) return undefined;
  return {
    name: "ddev",
    start: "ddev start",
    enable: "ddev xdebug on",
    disable: "ddev xdebug off",
    status: "ddev xdebug status",
  };
}

/** Lando has no switch of its own; projects add one as tooling, under these names. */
function lando(root: string): Preset | undefined {
  if (!has(root, ".lando.yml")) return undefined;
  const text = readOrEmpty(join(root, ".lando.yml"));
  const tool = (name: string): string | undefined =>
    new RegExp(`^[ \\t]+${name}:`, "m").test(text) ? `lando ${name}` : undefined;
  return {
    name: "lando",
    start: "lando start",
    enable: tool("xdebug-on"),
    disable: tool("xdebug-off"),
  };
}

function wpEnv(root: string): Preset | undefined {
  if (!has(root, ".wp-env.json")) return undefined;
  const start = `${has(root, "node_modules/.bin/wp-env") ? "npx --no -- " : ""}wp-env start`;
  return { name: "wp-env", start, enable: `${start} --xdebug`, disable: start };
}

function sail(
  { folder, files }: ComposeFiles,
  compose: string,
  env: Environment,
): Preset | undefined {
  if (!files.some((file) => /LARAVEL_SAIL|^\s+laravel\.test:/m.test(readOrEmpty(file)))) return;
  const variables = variablesIn(join(folder, ".env"));
  const service = variables.APP_SERVICE?.match(/^\w[\w.-]*$/)?.[0] ?? "laravel.test";
  // Not through the sail script: it reads .env again, which would undo the mode set here.
  const owner = (variables.WWWUSER ? "" : "WWWUSER=$(id -u) ") +
    (variables.WWWGROUP ? "" : "WWWGROUP=$(id -g) ");
  const recreate = (mode: string): string =>
    `${owner}SAIL_XDEBUG_MODE=${mode} ${compose} up -d ${service}`;
  return {
    name: "sail",
    service,
    user: "sail",
    env: Object.fromEntries(
      Object.entries({ WWWUSER: Deno.uid(), WWWGROUP: Deno.gid() })
        .filter(([name]) => !variables[name] && !env[name]).map((
          [name, id],
        ) => [name, `${id ?? 1000}`]),
    ),
    start: "vendor/bin/sail up -d",
    enable: recreate("develop,debug"),
    disable: recreate("off"),
    status: statusIn(compose, service),
  };
}

function symfony({ folder }: ComposeFiles, compose: string): Preset | undefined {
  if (!has(folder, "frankenphp/Caddyfile")) return undefined;
  const recreate = (mode: string): string => `XDEBUG_MODE=${mode} ${compose} up --wait`;
  return {
    name: "symfony-docker",
    service: "php",
    enable: recreate("develop,debug"),
    disable: recreate("develop"),
    status: statusIn(compose, "php"),
  };
}

function isLaradock(folder: string): boolean {
  return has(folder, "php-fpm/xdebug.ini") && has(folder, "workspace");
}

/** One Laradock may serve all the projects that lie beside it. */
function laradockBeside(root: string): ComposeFiles | undefined {
  const folder = join(dirname(root), "laradock");
  return isLaradock(folder) ? composeFilesIn(folder) : undefined;
}

function laradock({ folder }: ComposeFiles, compose: string): Preset | undefined {
  if (!isLaradock(folder)) return undefined;
  const port = [".env", "php-fpm/defaults.env"]
    .map((file) => variablesIn(join(folder, file)).PHP_FPM_XDEBUG_PORT)
    .find((value) => value && /^[1-9]\d*$/.test(value) && Number(value) <= 65535);
  // Laradock's own php-fpm/xdebug script needs a terminal, and always exits with 1.
  const edit = (script: string): string =>
    `${compose} exec -T php-fpm sed -i "${script}" ` +
    `/usr/local/etc/php/conf.d/docker-php-ext-xdebug.ini && ${compose} restart php-fpm`;
  return {
    name: "laradock",
    service: "workspace",
    port: port ?? "9000",
    start: `${compose} up -d workspace php-fpm`,
    enable: edit("s/^;zend_extension/zend_extension/"),
    disable: edit("s/^zend_extension/;zend_extension/"),
    status: `${compose} exec -T php-fpm php -v`,
  };
}

function statusIn(compose: string, service: string): string {
  return `${compose} exec -T ${service} printenv XDEBUG_MODE`;
}
