import { basename, dirname, relative, resolve } from "node:path";
import { Failure } from "../../failure.ts";
import { realPath, statOf } from "../../host/files.ts";
import { type ComposeConfig, parseComposeConfig } from "./compose-config.ts";
import { ask, type ContainerEngine, type EngineAccess, type Service } from "./engine.ts";
import { type ComposeFiles } from "./markers.ts";
import { fileOptions, joinWords } from "./presets.ts";

export interface Compose {
  /** Addresses this project when run in its root, such as `docker compose -p shop`. */
  readonly command: readonly string[];
  readonly files: readonly string[];
  /** As the files declare them now. A container started before an edit differs. */
  readonly declared: readonly Service[];
  /** As they run, or as declared where they do not. */
  readonly services: readonly Service[];
}

const PROJECT = "com.docker.compose.project";
const WAY_OUT = 'or set --container-exec ("" for local PHP)';

/** Reads the project of these files, the way its running containers were started. */
export async function readCompose(
  found: ComposeFiles,
  engine: ContainerEngine,
  place: EngineAccess,
): Promise<Compose> {
  const started = engine.running.filter((service) => isFrom(found.folder, service));
  const projects = [...new Set(started.map(({ labels }) => labels[PROJECT] ?? ""))];
  const program = await findProgram(found, engine, place);
  const plain = [...program, ...fileOptions(place.cwd, found)];
  const config = await readConfig(plain, found.folder, place).catch((error) => {
    // Running containers tell enough when a variable was set for `up` alone, or there is no
    // `config` command, as in podman-compose 1.0.3.
    if (error instanceof Failure && projects.length === 1) return undefined;
    throw error;
  });
  const usual = config?.name ?? basename(found.folder).toLowerCase().replace(/[^\w-]/g, "");
  if (projects.length > 1 && !projects.includes(usual)) {
    throw new Failure(
      `Cannot tell which Compose project to debug: ${projects.join(" and ")} both run from ` +
        `${found.folder}. Set --container-exec "${joinWords(plain)} -p NAME exec -T SERVICE".`,
    );
  }
  const project = projects.includes(usual) ? usual : projects[0] ?? usual;
  const running = engine.running.filter((service) => belongsTo(project, service));
  const labels = started.find((service) => belongsTo(project, service))?.labels ?? {};
  const files = listed(labels[`${PROJECT}.config_files`], found.folder) ?? found.files;
  const envFiles = (listed(labels[`${PROJECT}.environment_file`], found.folder) ?? [])
    .filter((file) => realPath(file) !== realPath(resolve(found.folder, ".env")));
  const isUsual = files.map(realPath).join() === found.files.map(realPath).join();
  const option = (name: string) => (file: string): string[] => [
    name,
    relative(realPath(place.cwd), realPath(file)),
  ];
  const fromElsewhere = !isUsual && realPath(dirname(files[0] ?? "")) !== realPath(found.folder);
  const command = [
    ...isUsual ? plain : [...program, ...files.flatMap(option("-f"))],
    ...fromElsewhere ? ["--project-directory", relative(place.cwd, found.folder) || "."] : [],
    ...envFiles.flatMap(option("--env-file")),
    ...project === usual && isUsual ? [] : ["-p", project],
  ];
  const actual = isUsual && envFiles.length === 0
    ? config
    : await readConfig(command, found.folder, place).catch(() => undefined);
  return combine({ command, files, declared: actual?.services ?? [] }, running);
}

/** Reads the project that a given command, such as `docker compose -f dev.yaml`, addresses. */
export async function readComposeOf(
  command: readonly string[],
  found: ComposeFiles | undefined,
  engine: ContainerEngine,
  place: EngineAccess,
): Promise<Compose> {
  const valuesOf = (option: RegExp): string[] =>
    command.flatMap((word) => word.split(/(?<=^--[\w-]+)=/))
      .filter((_, index, words) => option.test(words[index - 1] ?? ""));
  const named = valuesOf(/^(-f|--file)$/).map((file) => resolve(place.cwd, file));
  const files = named.length > 0 ? named : found?.files ?? [];
  const folder = files[0] ? dirname(files[0]) : place.cwd;
  const runningIn = (project = valuesOf(/^(-p|--project-name)$/)[0]): Service[] =>
    engine.running.filter((service) =>
      project ? belongsTo(project, service) : isFrom(folder, service) && !isOneOff(service)
    );
  const config = await readConfig(command, folder, place).catch((error) => {
    if (error instanceof Failure && runningIn().length > 0) return undefined;
    throw error;
  });
  return combine({ command, files, declared: config?.services ?? [] }, runningIn(config?.name));
}

/** `compose config` leaves out the services of profiles that are not switched on. */
export async function withAllProfiles(compose: Compose, place: EngineAccess): Promise<Compose> {
  const all = { ...place, env: { ...place.env, COMPOSE_PROFILES: "*" } };
  const config = await readConfig(compose.command, dirname(compose.files[0] ?? ""), all)
    .catch(() => undefined);
  const running = compose.services.filter((service) => service.container);
  return config ? combine({ ...compose, declared: config.services }, running) : compose;
}

export function isOneOff(service: Service): boolean {
  return service.labels["com.docker.compose.oneoff"] === "True";
}

function isFrom(folder: string, { labels }: Service): boolean {
  const from = labels[`${PROJECT}.working_dir`];
  return from !== undefined && realPath(from) === realPath(folder);
}

function belongsTo(project: string, service: Service): boolean {
  return service.labels[PROJECT] === project && !isOneOff(service);
}

/** The files in a label, if they are all still there. */
function listed(label: string | undefined, folder: string): string[] | undefined {
  const files = label ? label.split(",").map((file) => resolve(folder, file)) : undefined;
  return files?.every((file) => statOf(file)) ? files : undefined;
}

async function findProgram(
  found: ComposeFiles,
  engine: ContainerEngine,
  place: EngineAccess,
): Promise<string[]> {
  const programs = engine.runtime === "podman"
    ? [["podman", "compose"], ["podman-compose"], ["docker-compose"]]
    : [["docker", "compose"], ["docker-compose"]];
  for (const program of programs) {
    if ("output" in await ask([...program, "version"], place)) return program;
  }
  throw new Failure(
    `Cannot read ${found.files[0]}: found neither ${programs.map(joinWords).join(" nor ")}. ` +
      `Install Compose or put it on PATH, ${WAY_OUT}.`,
  );
}

async function readConfig(
  command: readonly string[],
  folder: string,
  place: EngineAccess,
): Promise<ComposeConfig> {
  const argv = [...command, "config"];
  const failure = (cause: string): Failure =>
    new Failure(
      `Cannot read the Compose project: \`${joinWords(argv)}\` ${cause}. Mend that, ` +
        "or set both --container-exec and --docker-root.",
    );
  const answer = await ask(argv, place);
  if ("error" in answer) throw failure(`failed: ${answer.error}`);
  try {
    return parseComposeConfig(answer.output, folder);
  } catch {
    throw failure("printed something unexpected");
  }
}

function combine(compose: Omit<Compose, "services">, running: readonly Service[]): Compose {
  const names = new Set([...compose.declared, ...running].map(({ name }) => name));
  const services = [...names].flatMap((name) => {
    const declared = compose.declared.find((service) => service.name === name);
    const live = running.find((service) => service.name === name);
    if (!live || !declared) return live ?? declared ?? [];
    // Under WSL, Docker Desktop hides a mount's source behind a path of its own.
    const mounts = live.mounts.map((mount) =>
      statOf(mount.host)
        ? mount
        : declared.mounts.find(({ container }) => container === mount.container) ?? mount
    );
    return { ...live, mounts, dockerfile: declared.dockerfile };
  });
  return { ...compose, services };
}
