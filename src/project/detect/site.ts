import { join } from "node:path";
import { parse } from "yaml";
import * as z from "zod";
import { Failure, messageOf } from "../../failure.ts";
import { realPath } from "../../host/files.ts";
import type { Mapping } from "../paths.ts";
import type { Settings } from "../settings.ts";
import { type Compose, isOneOff, readCompose, readComposeOf, withAllProfiles } from "./compose.ts";
import {
  type ContainerEngine,
  type EngineAccess,
  findEngine,
  type Runtime,
  type Service,
} from "./engine.ts";
import { type Exec, parseExec } from "./exec-prefix.ts";
import { type ComposeFiles, contains, readOrEmpty } from "./markers.ts";
import { type Choice, choosePhpService, namedService } from "./php-service.ts";
import { joinWords, type Markers, type Preset, type PresetName } from "./presets.ts";

export type LocationKind = "local" | "compose" | "container" | "custom" | PresetName;

/** Where PHP runs, and how we know. */
export interface PhpLocation {
  readonly kind: LocationKind;
  readonly exec: string;
  readonly reason: string;
  readonly mounts: readonly Mapping[];
  readonly runtime?: Runtime;
  readonly compose?: Compose;
  readonly service?: Service;
  /** Missing where nobody was asked. */
  readonly running?: boolean;
  /** Why commands cannot work now, and what to do: the engine is away, or the service stopped. */
  readonly trouble?: string;
}

export interface LocationSearch {
  readonly settings: Settings;
  readonly markers: Markers;
  /** Its `cwd` is the project's root. */
  readonly place: EngineAccess;
}

function localSite(reason: string): PhpLocation {
  return { kind: "local", exec: "", reason, mounts: [] };
}

export async function findSite(search: LocationSearch): Promise<PhpLocation> {
  const { preset, compose } = search.markers;
  const { service } = search.settings;
  const engine = await findEngine(search.place);
  if (preset?.name === "ddev") return ddevSite(service ?? "web", engine, search);
  if (preset?.name === "lando") return landoSite(service ?? landoService(search), engine, search);
  if (compose && preset?.name !== "wp-env") return await composeSite(compose, engine, search);
  return await containerSite(engine, search);
}

/** Follows a prefix that the user gave to the service or container that it names. */
export async function siteOfPrefix(line: string, search: LocationSearch): Promise<PhpLocation> {
  const exec = parseExec(line);
  const custom: PhpLocation = { kind: "custom", exec: line, reason: "given", mounts: [] };
  return exec ? { ...await siteOfExec(exec, search) ?? custom, exec: line } : custom;
}

async function siteOfExec(exec: Exec, search: LocationSearch): Promise<PhpLocation | undefined> {
  const { place, markers } = search;
  const [program = ""] = exec.command;
  // With options such as --context, the engine that we would ask is not the one meant.
  if (/^(docker|podman)$/.test(program) && exec.command[1]?.startsWith("-")) return undefined;
  const runtimes: Runtime[] = program.startsWith("podman") ? ["podman"] : ["docker", "podman"];
  const engine = await findEngine(place, runtimes);
  if (exec.tool === "ddev") return ddevSite(exec.target, engine, search);
  if (exec.tool === "lando") return landoSite(exec.target, engine, search);
  if (exec.tool === "compose") {
    const compose = await readComposeOf(exec.command, markers.compose, engine, place);
    const isListed = compose.services.some(({ name }) => name === exec.target);
    const { services } = isListed ? compose : await withAllProfiles(compose, place);
    const choice = { service: namedService(services, exec.target), reason: "given" };
    return serviceSite(choice, compose, engine, markers.preset);
  }
  const service = engine.running.find(({ container, id }) =>
    container === exec.target || (/^[\da-f]{4,}$/.test(exec.target) && id?.startsWith(exec.target))
  );
  const state = stateOf(
    engine,
    service,
    `the container ${exec.target}`,
    `${program} start ${exec.target}`,
  );
  return { kind: "container", exec: "", reason: "given", mounts: service?.mounts ?? [], ...state };
}

function stateOf(
  { runtime, unreachable }: ContainerEngine,
  service: Service | undefined,
  what: string,
  start: string,
): Pick<PhpLocation, "runtime" | "service" | "running" | "trouble"> {
  const running = service?.container !== undefined;
  const cause = !runtime
    ? "neither docker nor podman is on PATH. Install one, or fix PATH."
    : unreachable
    ? `${runtime} does not answer (${unreachable}). Start it, then run: ${start}`
    : `it is not running. Run: ${start}`;
  const trouble = running ? undefined : `Cannot reach ${what}: ${cause}`;
  return { runtime, service, running, trouble };
}

async function composeSite(
  files: ComposeFiles,
  engine: ContainerEngine,
  search: LocationSearch,
): Promise<PhpLocation> {
  const { settings, markers: { preset }, place } = search;
  const choose = async ({ services }: Compose): Promise<Choice | undefined> => {
    const wanted = settings.service ?? preset?.service;
    const service = services.find(({ name }) => name === wanted);
    if (service) {
      return { service, reason: settings.service ? "as named" : `${preset?.name} preset` };
    }
    return settings.service ? undefined : await choosePhpService(services, engine, place);
  };
  let compose = await readCompose(files, engine, place);
  let choice = await choose(compose);
  if (!choice) choice = await choose(compose = await withAllProfiles(compose, place));
  if (!choice && settings.service) {
    const known = [...compose.services, ...engine.running];
    const named = { service: namedService(known, settings.service), reason: "as named" };
    return directSite(named, engine, "container");
  }
  if (choice) return serviceSite(choice, compose, engine, preset);
  // The default files may hold only a database, beside a PHP container started another way.
  const other = await containerSite(engine, search);
  if (other.kind !== "local") return other;
  const names = compose.services.map(({ name }) => name).join(", ");
  return {
    ...localSite(`no Compose service has PHP (${names})`),
    compose,
    runtime: engine.runtime,
  };
}

function serviceSite(
  choice: Choice,
  compose: Compose,
  engine: ContainerEngine,
  preset?: Preset,
): PhpLocation {
  const { service } = choice;
  const user = preset?.user && preset.service === service.name ? ["-u", preset.user] : [];
  const start = preset?.start ?? joinWords([...compose.command, "up", "-d", service.name]);
  // When Compose cannot read its files now, it cannot exec either.
  const exec = compose.declared.length === 0 && engine.runtime && service.container
    ? [engine.runtime, "exec", "-i", ...user, service.container]
    : [...compose.command, "exec", "-T", ...user, service.name];
  return {
    kind: preset?.service ? preset.name : "compose",
    exec: joinWords(exec),
    reason: `Compose service ${service.name}: ${choice.reason}`,
    mounts: service.mounts,
    compose,
    ...stateOf(engine, service, `the service ${service.name}`, start),
  };
}

/** With no Compose file in sight, a running container that mounts the project is its PHP. */
async function containerSite(
  engine: ContainerEngine,
  { settings, markers, place }: LocationSearch,
): Promise<PhpLocation> {
  const own = engine.running.filter((service) =>
    !isOneOff(service) && service.mounts.some(({ host }) => contains(place.cwd, host))
  );
  if (settings.service) {
    const service = namedService([...own, ...engine.running], settings.service);
    return directSite({ service, reason: "as named" }, engine, "container");
  }
  // wp-env keeps its Compose file outside the project, and its own `run` is slow and chatty.
  const cli = own.find(({ name, environment }) => name === "cli" && environment.WP_TESTS_DIR);
  if (cli) return directSite({ service: cli, reason: "wp-env preset" }, engine, "wp-env");
  if (markers.preset?.name === "wp-env") {
    const start = markers.preset.enable ?? "";
    throw new Failure(stateOf(engine, undefined, "wp-env's container", start).trouble);
  }
  const choice = await choosePhpService(own, engine, place);
  if (choice) return directSite(choice, engine, "container");
  const seen = engine.unreachable
    ? `${engine.runtime} does not answer`
    : "no PHP container mounts the project";
  return localSite(`no Compose file, and ${seen}`);
}

function directSite(
  { service, reason }: Choice,
  { runtime }: ContainerEngine,
  kind: LocationKind,
): PhpLocation {
  const container = service.container ?? service.name;
  return {
    kind,
    exec: joinWords([runtime ?? "docker", "exec", "-i", container]),
    reason: `container ${container}: ${reason}`,
    mounts: service.mounts,
    runtime,
    service,
    running: true,
  };
}

function ddevSite(name: string, engine: ContainerEngine, search: LocationSearch): PhpLocation {
  const exec = `ddev exec ${name === "web" ? "" : `-s ${name} `}--raw --`;
  const tool = { kind: "ddev", label: "com.ddev.approot", mount: "/var/www/html" } as const;
  return toolSite({ ...tool, exec, name }, engine, search);
}

function landoSite(name: string, engine: ContainerEngine, search: LocationSearch): PhpLocation {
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

function landoService({ place }: LocationSearch): string {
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
