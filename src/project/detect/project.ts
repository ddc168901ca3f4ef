import { Container } from "../../host/container.ts";
import { realPath } from "../../host/files.ts";
import type { Mapping, PathMap } from "../paths.ts";
import type { Settings } from "../settings.ts";
import type { Layer } from "../settings-table.ts";
import { mayHoldCode } from "./code-mounts.ts";
import { buildPathMap, lookForRoot } from "./mappings.ts";
import { type Environment, holdsCode } from "./markers.ts";
import { localSite } from "./native.ts";
import type { Markers } from "./presets.ts";
import type { LocationSearch, PhpLocation } from "./location.ts";

export interface Project extends PhpLocation {
  readonly root: string;
  readonly paths: PathMap;
  readonly container: Container;
  /** The environment in which Docker is asked. */
  readonly env: Environment;
  /** The user has said where the files are, which then holds for containers that mount none. */
  readonly hasGivenPaths: boolean;
  /** The globs that the user gave for vendor code. */
  readonly vendor: readonly string[];
  /** The settings that detection supplied, each with its reason. */
  readonly found: Layer;
}

export interface Detection {
  readonly settings: Settings;
  readonly markers: Markers;
  readonly cwd: string;
  readonly env: Environment;
  /** Ask the engine even when the settings leave nothing open. */
  readonly thorough: boolean;
}

export async function detectProject(detection: Detection): Promise<Project> {
  const { settings, markers, cwd, env, thorough } = detection;
  const { root, dockerRoot } = settings;
  const site = await locate({ settings, markers, place: { cwd: root, env } }, thorough);
  const container = new Container({ exec: site.exec, cwd: root, env: site.env, sync: site.sync });

  const isRoot = ({ host }: Mapping): boolean => realPath(host) === realPath(root);
  // With the prefix and the root both given, mounts are not detected: `survey` must map alike.
  const isSpelledOut = dockerRoot !== undefined && settings.containerExec !== undefined;
  const mounts = (isSpelledOut ? [] : site.mounts).filter((mount) =>
    !(dockerRoot && isRoot(mount)) && mayHoldCode(mount, root)
  );
  // A folder that is mounted twice is used under the name that commands start in.
  const isWorkingDir = (mount: Mapping): number =>
    Number(mount.container === site.service?.workingDir);
  const known = [
    ...settings.pathMap,
    ...dockerRoot ? [{ host: root, container: dockerRoot }] : [],
    ...mounts.toSorted((a, b) => isWorkingDir(b) - isWorkingDir(a)),
  ];
  const guess = await mapRootOtherwise(site, container, buildPathMap(root, known, cwd));
  const paths = buildPathMap(root, guess ? [...known, guess.mapping] : known, cwd);

  const inside = paths.toContainer(root);
  const others = mounts.filter((mount) => !isRoot(mount));
  const source = guess?.source ??
    (settings.pathMap.some(isRoot) ? "pathMap" : inside ? "a bind mount" : "see pathMap");
  const found: Layer = {
    containerExec: {
      values: [site.exec],
      source: `detected: ${site.reason}${site.running === false ? "; not running" : ""}`,
    },
    dockerRoot: { values: [inside ?? "(not mounted as a whole)"], source: `detected: ${source}` },
    pathMap: others.length === 0 ? undefined : {
      values: others.map(({ host, container }) => `${host}=${container}`),
      source: "detected: bind mounts",
    },
  };
  const hasGivenPaths = dockerRoot !== undefined || settings.pathMap.length > 0;
  return { ...site, root, paths, container, env, hasGivenPaths, vendor: settings.vendor, found };
}

async function locate(search: LocationSearch, thorough: boolean): Promise<PhpLocation> {
  const { containerExec: exec, dockerRoot } = search.settings;
  if (exec && dockerRoot !== undefined && !thorough) {
    return { kind: "custom", exec, reason: "given", mounts: [] };
  }
  if (exec === "") return await localSite("given", search.place);
  const { findSite, siteOfPrefix } = await import("./site.ts");
  return await (exec === undefined ? findSite(search) : siteOfPrefix(exec, search));
}

/** The root's mapping where no setting or mount gives it, and none is needed for a part of it. */
async function mapRootOtherwise(
  site: PhpLocation,
  container: Container,
  known: PathMap,
): Promise<{ mapping: Mapping; source: string } | undefined> {
  const { root } = known;
  if (known.toContainer(root)) return undefined;
  // PHP names files by their real paths.
  const same = { host: root, container: realPath(root) };
  if (container.isLocal) return { mapping: same, source: "local PHP" };
  if (known.mappings.some(({ host }) => holdsCode(host, root))) return undefined;
  if (site.trouble) return { mapping: same, source: "assumed until the container runs" };
  const inside = await lookForRoot(container, root);
  return inside
    ? { mapping: { host: root, container: inside }, source: "the project's files are there" }
    : { mapping: same, source: "not found in the container, so assumed; set --docker-root" };
}
