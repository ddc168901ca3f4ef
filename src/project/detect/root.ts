import { basename, dirname, resolve } from "node:path";
import { EXPIRED, within } from "../../deadline.ts";
import { realPath, statOf } from "../../host/files.ts";
import { pathFromUri } from "../paths.ts";
import {
  COMPOSE_SUBFOLDER,
  composeFilesBelow,
  composeFilesIn,
  contains,
  type Environment,
  foldersUp,
  has,
} from "./markers.ts";

export interface ClientEnvironment {
  readonly cwd: string;
  readonly env: Environment;
  /** The MCP client's roots, as paths or `file://` URIs. */
  readonly clientRoots?: () => Promise<string[]>;
}

export interface Root {
  readonly path: string;
  readonly source: string;
}

const MARKERS = ["xdbg.json", ".ddev/config.yaml", ".lando.yml", ".wp-env.json", "herd.yml"];
const ROOTS_TIMEOUT_MS = 2000;

export async function findRoot(surroundings: ClientEnvironment): Promise<Root> {
  const start = await findStart(surroundings);
  const path = markedFolder(start.path, surroundings.env) ?? start.path;
  return path === start.path ? start : { path, source: `found above ${start.source}` };
}

async function findStart({ cwd, env, clientRoots }: ClientEnvironment): Promise<Root> {
  const given = env.CLAUDE_PROJECT_DIR && resolve(cwd, env.CLAUDE_PROJECT_DIR);
  if (given && statOf(given)?.isDirectory) return { path: given, source: "CLAUDE_PROJECT_DIR" };

  // A client that has no roots may refuse the request, or never answer it.
  const answer = clientRoots
    ? await within(clientRoots().catch(() => []), { timeoutMs: ROOTS_TIMEOUT_MS })
    : [];
  const roots = (answer === EXPIRED ? [] : answer).map((root) => resolve(cwd, pathFromUri(root)))
    .filter((root) => statOf(root)?.isDirectory);
  const holder = roots.find((root) => contains(root, cwd));
  // Started in one project of a wider workspace, that project is the one meant.
  if (holder && realPath(holder) !== realPath(cwd) && isMarked(cwd)) {
    return { path: cwd, source: "the working directory" };
  }
  const path = holder ?? roots.find(isMarked) ?? roots.find((root) => has(root, "composer.json")) ??
    roots[0];
  if (!path) return { path: cwd, source: "the working directory" };
  const among = roots.length > 1 ? ` (one of ${roots.length}; --local-root chooses)` : "";
  return { path, source: `the client's root${among}` };
}

function isMarked(folder: string): boolean {
  return MARKERS.some((name) => has(folder, name)) ||
    Boolean(composeFilesIn(folder) ?? composeFilesBelow(folder));
}

function markedFolder(start: string, env: Environment): string | undefined {
  // Laradock is a repository of its own inside the project, so the walk starts outside it.
  const isSetUpFolder = (folder: string): boolean =>
    COMPOSE_SUBFOLDER.test(basename(folder)) && !has(folder, "xdbg.json") &&
    !has(folder, "composer.json") && composeFilesIn(folder) !== undefined;
  const folders = foldersUp(start, env)
    .map((folder) => isSetUpFolder(folder) ? dirname(folder) : folder);
  // A package in vendor/ has markers of its own.
  const vendorAt = folders.findLastIndex((folder) =>
    basename(folder) === "vendor" && has(dirname(folder), "composer.json")
  );
  const own = folders.slice(vendorAt + 1);
  return own.find(isMarked) ?? own.find((folder) => has(folder, "composer.json")) ??
    own.find((folder) => has(folder, ".git"));
}
