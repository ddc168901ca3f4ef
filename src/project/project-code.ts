// @ts-types="@types/picomatch"
import picomatch from "picomatch";
import { posix } from "node:path";
import { realPath } from "../host/files.ts";
import { entriesOf, has, readOrEmpty } from "./detect/markers.ts";
import type { Layout } from "./layout.ts";
import {
  below,
  isAbsolute,
  type Mapping,
  normalize,
  type PathMap,
  type VendorRule,
} from "./paths.ts";

/** A framework is looked for this far below each mapped folder, as in `site/web/wp`. */
const MAX_DEPTH = 3;
const MAX_FOLDERS = 2000;
const NOT_SEARCHED = /^(\.|vendor$|node_modules$)/;

interface Installation {
  readonly folder: string;
  readonly layout: Layout;
}

/**
 * Teaches `paths` which files the user wrote: it finds the installed frameworks, and maps the
 * plugins that are linked into them. `vendor` holds the user's own globs, which have the last word.
 */
export function withProjectCode(
  paths: PathMap,
  { layouts, vendor }: { layouts: readonly Layout[]; vendor: readonly string[] },
): PathMap {
  const installations = findInstallations(paths, layouts);
  const rules = [
    ...installations.flatMap(({ folder, layout }) =>
      layout.vendor.map((glob) => ruleOf(glob, (path) => below(folder, path)))
    ),
    ...vendor.map((glob) =>
      ruleOf(fromRoot(glob, paths.root), (path) => posix.relative(paths.root, path))
    ),
  ].reverse();
  const links = installations.flatMap((installation) => linkedExtensions(installation, paths));
  const isVendor: VendorRule = (hostPath) => {
    for (const rule of rules) {
      const isVendor = rule(hostPath);
      if (isVendor !== undefined) return isVendor;
    }
    return undefined;
  };
  const published = installations.flatMap(publishedExtensions)
    .filter((folder) => isVendor(folder) === undefined);
  return paths.with(links, {
    isVendor,
    publishedFolderOf: (hostPath) => published.find((folder) => below(folder, hostPath)),
  });
}

/** A link or a repository of its own marks a plugin that is being worked on. */
function publishedExtensions({ folder, layout }: Installation): string[] {
  const { extensions = [], publishedMark } = layout;
  return (publishedMark ? extensions : []).flatMap((holder) =>
    entriesOf(`${folder}/${holder}`).filter(({ isDirectory }) => isDirectory)
      .map(({ name }) => `${folder}/${holder}/${name}`)
  ).filter((extension) => {
    const names = entriesOf(extension).map(({ name }) => name);
    const mark = names.find((name) => name.toLowerCase() === publishedMark?.file);
    return mark && !names.includes(".git") &&
      publishedMark?.text.test(readOrEmpty(`${extension}/${mark}`));
  });
}

function ruleOf(given: string, relative: (path: string) => string | undefined): VendorRule {
  const isTakenBack = given.startsWith("!");
  const glob = given.slice(Number(isTakenBack));
  const matches = picomatch([glob, `${glob}/**`], { dot: true, windows: false });
  return (hostPath) => {
    const path = relative(hostPath);
    return path && matches(path) ? !isTakenBack : undefined;
  };
}

/** People write `./lib/`, `lib\legacy` and absolute paths, and mean a path under the root. */
function fromRoot(given: string, root: string): string {
  const sign = given.startsWith("!") ? "!" : "";
  const glob = given.slice(sign.length).replaceAll("\\", "/");
  const inside = isAbsolute(glob) ? below(root, normalize(glob)) ?? glob.slice(1) : glob;
  const tidy = posix.normalize(inside).replace(/\/$/, "");
  return sign + (tidy === "." ? "**" : tidy);
}

function findInstallations(paths: PathMap, layouts: readonly Layout[]): Installation[] {
  const found: Installation[] = [];
  const depths = new Map(
    [paths.root, ...paths.mappings.map(({ host }) => host)].map((top) => [top, 0]),
  );
  for (const [folder, depth] of depths) {
    const entries = entriesOf(folder);
    const names = new Set(entries.map(({ name }) => name));
    const isThere = (marker: string): boolean =>
      names.has(marker.split("/")[0] ?? "") && has(folder, marker);
    for (const layout of layouts) if (isThere(layout.marker)) found.push({ folder, layout });
    if (depth === MAX_DEPTH) continue;
    for (const { name, isDirectory } of entries) {
      if (!isDirectory || NOT_SEARCHED.test(name) || depths.size >= MAX_FOLDERS) continue;
      if (!depths.has(`${folder}/${name}`)) depths.set(`${folder}/${name}`, depth + 1);
    }
  }
  return found;
}

/** PHP names a linked file by the link's target, which may lie outside every mapped folder. */
function linkedExtensions({ folder, layout }: Installation, paths: PathMap): Mapping[] {
  return (layout.extensions ?? []).flatMap((extensions) => {
    const holder = `${folder}/${extensions}`;
    const inside = paths.toContainer(holder);
    if (inside === undefined) return [];
    return entriesOf(holder).filter(({ isSymlink }) => isSymlink).flatMap(({ name }) => {
      const host = `${holder}/${name}`;
      const targets = new Set([posix.resolve(inside, Deno.readLinkSync(host)), realPath(host)]);
      const isMapped = [...targets].some((target) => paths.toHost(target) !== undefined);
      return isMapped ? [] : [...targets].map((container) => ({ host, container }));
    });
  });
}
