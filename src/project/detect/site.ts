import { Failure } from "../../failure.ts";
import { type Compose, isOneOff, readCompose, readComposeOf, withAllProfiles } from "./compose.ts";
import { type ContainerEngine, findEngine, type Runtime } from "./engine.ts";
import { type Exec, parseExec } from "./exec-prefix.ts";
import {
  describeTrouble,
  type LocationKind,
  type LocationSearch,
  type PhpLocation,
  stateOf,
  troubleOf,
} from "./location.ts";
import { type ComposeFiles, contains } from "./markers.ts";
import { localSite, nativeServerOf } from "./native.ts";
import { type Choice, choosePhpService, namedService } from "./php-service.ts";
import { joinWords } from "./presets.ts";
import { ddevSite, landoService, landoSite } from "./tool-site.ts";

export async function findSite(search: LocationSearch): Promise<PhpLocation> {
  const { preset, compose } = search.markers;
  const { service } = search.settings;
  const engine = await findEngine(search.place);
  if (preset?.name === "ddev") return await ddevSite(service ?? "web", engine, search);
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
  if (exec.tool === "ddev") return await ddevSite(exec.target, engine, search);
  if (exec.tool === "lando") return landoSite(exec.target, engine, search);
  if (exec.tool === "compose") {
    const compose = await readComposeOf(exec.command, markers.compose, engine, place);
    const isListed = compose.services.some(({ name }) => name === exec.target);
    const { services } = isListed ? compose : await withAllProfiles(compose, place);
    const choice = { service: namedService(services, exec.target), reason: "given" };
    return serviceSite(choice, compose, engine, search);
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
  if (choice) return serviceSite(choice, compose, engine, search);
  // The default files may hold only a database, beside a PHP container started another way.
  const other = await containerSite(engine, search);
  if (other.exec !== "") return other;
  const names = compose.services.map(({ name }) => name).join(", ");
  return {
    ...other,
    ...other.kind === "local" && { reason: `no Compose service has PHP (${names})` },
    compose,
    runtime: engine.runtime,
  };
}

function serviceSite(
  choice: Choice,
  compose: Compose,
  engine: ContainerEngine,
  { markers: { preset }, place }: LocationSearch,
): PhpLocation {
  const { service } = choice;
  const user = preset?.user && preset.service === service.name ? ["-u", preset.user] : [];
  const start = preset?.start ?? joinWords([...compose.command, "up", "-d", service.name]);
  // When Compose cannot read its files now, it cannot exec either.
  const exec = compose.declared.length === 0 && engine.runtime && service.container
    ? [engine.runtime, "exec", "-i", ...user, service.container]
    : [...compose.command, "exec", "-T", ...user, service.name];
  const state = stateOf(engine, service, `the service ${service.name}`, start);
  const native = state.trouble && nativeServerOf(place);
  return {
    kind: preset?.service ? preset.name : "compose",
    exec: joinWords(exec),
    reason: `Compose service ${service.name}: ${choice.reason}`,
    mounts: service.mounts,
    compose,
    env: preset?.env,
    ...state,
    ...native && {
      trouble: {
        ...state.trouble,
        cause: `${native} serves this project too: for its PHP, put {"containerExec": ""} in ` +
          `xdbg.json. ${state.trouble?.cause}`,
      },
    },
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
    throw new Failure(describeTrouble(troubleOf(engine, "wp-env's container", start)));
  }
  const choice = await choosePhpService(own, engine, place);
  if (choice) return directSite(choice, engine, "container");
  const seen = engine.unreachable
    ? `${engine.runtime} does not answer`
    : "no PHP container mounts the project";
  return await localSite(`no Compose file, and ${seen}`, place);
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
