// DDEV and Lando create their containers themselves, and have an exec of their own.
import { join } from "node:path";
import { parse } from "yaml";
import * as z from "zod";
import { Failure, messageOf } from "../../failure.ts";
import { realPath } from "../../host/files.ts";
import { ask, type ContainerEngine, type EngineAccess } from "./engine.ts";
import { type LocationSearch, type PhpLocation, stateOf } from "./location.ts";
import { contains, readOrEmpty } from "./markers.ts";
import { joinWords, type PresetName } from "./presets.ts";

export async function ddevSite(
  name: string,
  engine: ContainerEngine,
  search: LocationSearch,
): Promise<PhpLocation> {
  const options = [...name === "web" ? [] : ["-s", name], ...await quietOption(search.place)];
  const exec = joinWords(["ddev", "exec", ...options, "--raw", "--"]);
  const tool = { kind: "ddev", label: "com.ddev.approot", mount: "/var/www/html" } as const;
  const site = toolSite({ ...tool, exec, name }, engine, search);
  const isSynced = site.service?.environment.DDEV_MUTAGEN_ENABLED === "true";
  return isSynced ? { ...site, sync: ["ddev", "mutagen", "sync"] } : site;
}

/** Without `--quiet`, which came with 1.24.7, DDEV repeats our whole script when a command fails. */
async function quietOption(place: EngineAccess): Promise<string[]> {
  const answer = await ask(["ddev", "--version"], place);
  const version = "output" in answer && /\d+\.\d+\.\d+/.exec(answer.output)?.[0];
  return version && version.localeCompare("1.24.7", "en", { numeric: true }) >= 0
    ? ["--quiet"]
    : [];
}

export function landoSite(
  name: string,
  engine: ContainerEngine,
  search: LocationSearch,
): PhpLocation {
  const tool = { kind: "lando", label: "io.lando.root", mount: "/app" } as const;
  return toolSite(
    { ...tool, exec: joinWords(["lando", "exec", name, "--"]), name },
    engine,
    search,
  );
}

function toolSite(
  tool: { kind: PresetName; exec: string; name: string; label: string; mount: string },
  engine: ContainerEngine,
  { place: { cwd: root } }: LocationSearch,
): PhpLocation {
  const { kind, exec, name } = tool;
  const service = engine.running.find((one) => {
    const home = one.labels[tool.label];
    return one.name === name && home !== undefined && realPath(home) === realPath(root);
  });
  // These tools also mount the user's home folder and their own, which are not the project.
  const inside = service?.mounts.filter(({ host }) => contains(root, host)) ?? [];
  return {
    kind,
    exec,
    reason: `${kind} preset`,
    mounts: [{ host: root, container: tool.mount }, ...inside],
    ...stateOf(engine, service, `${kind}'s service ${name}`, `${kind} start`),
  };
}

const Landofile = z.object({
  recipe: z.string().optional(),
  services: z.record(z.string(), z.object({ type: z.string().optional() }).nullable()).nullish(),
});

export function landoService({ place }: LocationSearch): string {
  const path = join(place.cwd, ".lando.yml");
  const failure = (cause: string): Failure =>
    new Failure(
      `Cannot tell where PHP runs from ${path}: ${cause}. Name the service: put ` +
        '{"service": "NAME"} in xdbg.json, or pass --service.',
    );
  let file: z.infer<typeof Landofile>;
  try {
    file = Landofile.parse(parse(readOrEmpty(path), { logLevel: "error", merge: true }));
  } catch (error) {
    throw failure(messageOf(error).replace(/:?\n[^]*/, ""));
  }
  const names = Object.entries(file.services ?? {})
    .filter(([, service]) => service?.type?.startsWith("php")).map(([name]) => name);
  if (file.recipe || names.includes("appserver")) return "appserver";
  if (names.length > 1) throw failure(`${names.join(" and ")} fit equally`);
  return names[0] ?? "appserver";
}
