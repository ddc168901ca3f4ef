import { delimiter, dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { realPath, statOf } from "../../host/files.ts";
import { below, normalize } from "../paths.ts";

export type Environment = Readonly<Record<string, string>>;

export function has(folder: string, name: string): boolean {
  return statOf(join(folder, name)) !== undefined;
}

/** A marker's text; empty when it cannot be read. */
export function readOrEmpty(path: string): string {
  try {
    return Deno.readTextFileSync(path).replace(/^\uFEFF/, "");
  } catch {
    return "";
  }
}

export function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1);
  } catch {
    return [];
  }
}

export function variablesIn(path: string): Readonly<Record<string, string | undefined>> {
  return { ...parseEnv(readOrEmpty(path)) };
}

/** `start` and the folders above it, up to the repository's top, and short of the home folder. */
export function foldersUp(start: string, env: Environment): string[] {
  const home = env.HOME ?? env.USERPROFILE;
  const folders = [start];
  for (let folder = start; !has(folder, ".git");) {
    folder = dirname(folder);
    if (folder === dirname(folder) || (home && realPath(folder) === realPath(home))) break;
    folders.push(folder);
  }
  return folders;
}

/** The files that Compose reads when it is run in `folder` with no options. */
export interface ComposeFiles {
  readonly folder: string;
  readonly files: readonly string[];
}

const COMPOSE_NAMES = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];

export function composeFilesIn(folder: string, env: Environment = {}): ComposeFiles | undefined {
  const variables = { ...variablesIn(join(folder, ".env")), ...env };
  const first = (names: readonly string[]): string[] =>
    names.filter((name) => has(folder, name)).slice(0, 1);
  const base = first(COMPOSE_NAMES);
  const overrides = COMPOSE_NAMES.map((name) => name.replace(".", ".override."));
  const names = variables.COMPOSE_FILE
    ? variables.COMPOSE_FILE.split(variables.COMPOSE_PATH_SEPARATOR || delimiter)
    : base.flatMap((name) => [name, ...first(overrides)]);
  return names.length > 0
    ? { folder, files: names.map((name) => resolve(folder, name)) }
    : undefined;
}

/** Folders that hold a project's Compose set-up, one level below its root. */
export const COMPOSE_SUBFOLDER = /^(\.?docker|\.?laradock.*)$/;

export function composeFilesBelow(folder: string): ComposeFiles | undefined {
  return entriesOf(folder).filter(({ name }) => COMPOSE_SUBFOLDER.test(name))
    .map(({ name }) => composeFilesIn(join(folder, name))).find(Boolean);
}

/** The project's Compose files: in its root, in a folder such as `docker/`, or above the root. */
export function findComposeFiles(root: string, env: Environment): ComposeFiles | undefined {
  return composeFilesIn(root, env) ?? composeFilesBelow(root) ??
    foldersUp(root, env).slice(1).map((folder) => composeFilesIn(folder)).find(Boolean);
}

/** Whether a mounted folder is the root, lies above it, or is a part of it that holds PHP files. */
export function holdsCode(folder: string, root: string): boolean {
  return contains(folder, root) || (contains(root, folder) && holdsPhp(folder));
}

export function contains(outer: string, inner: string): boolean {
  return below(normalize(realPath(outer)), normalize(realPath(inner))) !== undefined;
}

export function holdsPhp(folder: string, depth = 3): boolean {
  const entries = entriesOf(folder);
  if (entries.some(({ name }) => name.endsWith(".php") || name === "composer.json")) return true;
  return depth > 1 && entries.filter((entry) => entry.isDirectory).slice(0, 30)
    .some(({ name }) => holdsPhp(join(folder, name), depth - 1));
}
