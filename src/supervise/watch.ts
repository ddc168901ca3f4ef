import { join, matchesGlob, relative, resolve, sep } from "node:path";
import { sleep } from "../deadline.ts";
import { Failure, messageOf } from "../failure.ts";
import { FileTree } from "./file-tree.ts";
import { kindOf } from "./server-command.ts";

/** One save or checkout is a burst of events, and should be one restart. */
const QUIET_MS = 100;

interface WatchedPath {
  /** The deepest folder that the glob names without wildcards. */
  readonly folder: string;
  readonly pattern: string;
}

/** Reports changes to files that match a glob, relative to `cwd`, for the life of the process. */
export function watchSource(
  cwd: string,
  globs: readonly string[],
  onChange: (path: string) => void,
): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const report = (path: string): void => {
    clearTimeout(timer);
    timer = setTimeout(() => onChange(relative(cwd, path)), QUIET_MS);
  };
  for (const glob of globs) {
    const target = targetOf(cwd, glob);
    try {
      follow(target, open(target), report);
    } catch (error) {
      const cause = kindOf(target.folder)
        ? messageOf(error)
        : `there is no folder ${target.folder}`;
      throw new Failure(`Cannot watch ${glob}: ${cause}. Give a glob relative to ${cwd}.`);
    }
  }
}

function targetOf(cwd: string, glob: string): WatchedPath {
  if (kindOf(resolve(cwd, glob)) === "folder") return { folder: resolve(cwd, glob), pattern: "**" };
  const segments = glob.replaceAll(sep, "/").split("/");
  // Without a wildcard this is -1, which splits off the file's name.
  const split = segments.findIndex((segment) => /[*?[{(]/.test(segment));
  return {
    folder: resolve(cwd, [...segments.slice(0, split), ""].join("/")),
    pattern: segments.slice(split).join("/"),
  };
}

interface FolderWatch {
  /** Events name real paths. */
  readonly root: string;
  readonly events: Deno.FsWatcher;
  /** Only for a pattern that reaches into folders. */
  readonly files: FileTree | undefined;
}

function open({ folder, pattern }: WatchedPath): FolderWatch {
  const root = Deno.realPathSync(folder);
  const recursive = /\/|\*\*/.test(pattern);
  const events = Deno.watchFs(root, { recursive });
  const files = recursive ? new FileTree() : undefined;
  files?.refresh(root);
  return { root, events, files };
}

/** A watch dies with its folder, which a checkout or a build may remove and make again. */
async function follow(
  target: WatchedPath,
  first: FolderWatch,
  report: (path: string) => void,
): Promise<void> {
  for (let watch: FolderWatch | undefined = first;; watch = undefined) {
    try {
      if (!watch) {
        watch = open(target);
        report(target.folder);
      }
      for await (const { kind, paths } of watch.events) {
        if (kind === "access") continue;
        const { root, files } = watch;
        const isMove = kind === "create" || kind === "remove" || kind === "rename";
        const name = paths
          .flatMap((path) => isMove && files ? files.refresh(path) : path)
          .map((path) => relative(root, path))
          .find((candidate) => matchesGlob(candidate, target.pattern));
        if (name) report(join(target.folder, name));
        if (isMove && paths.includes(root)) break;
      }
    } catch {
      // The folder is not back yet.
    }
    await sleep(QUIET_MS);
  }
}
