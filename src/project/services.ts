import { withDeadline } from "../deadline.ts";
import { Failure } from "../failure.ts";
import { Container } from "../host/container.ts";
import type { ContainerEngine, Service } from "./detect/engine.ts";
import { parseExec } from "./detect/exec-prefix.ts";
import { contains, holdsCode, holdsPhp } from "./detect/markers.ts";
import { joinWords } from "./detect/presets.ts";
import type { Project } from "./detect/project.ts";
import type { Mapping, PathMap } from "./paths.ts";
import { ServicePaths } from "./service-paths.ts";

const PROJECT_LABEL = "com.docker.compose.project";
/** A service's name such as `db` may begin an id too. */
const SHORT_ID = 6;
const MAX_HOSTNAMES = 200;
const DOCKER_WAIT = { timeoutMs: 30_000 };
const SLOW_DOCKER = { what: "find the service", advice: "Docker is slow to answer: call again." };

/** A container of the project besides the main one. */
export interface OtherService {
  readonly container: Container;
  /** Missing where it has the main container's files under the same paths. */
  readonly paths: ServicePaths | undefined;
}

/** The folders of code that only other services mount, each under the host's own name. */
export function foldersOfOthers({ compose, root, paths }: Project): Mapping[] {
  return (compose?.services ?? []).flatMap((service) => codeMounts(service, root))
    .filter(({ host }) => !contains(host, root) || contains(root, host))
    .filter(({ host }) => paths.toContainer(host) === undefined)
    .map(({ host }) => ({ host, container: host }));
}

/** A folder beside the root counts too, as a second repository does. */
function codeMounts({ mounts }: Service, root: string): Mapping[] {
  return mounts.filter(({ host }) => holdsCode(host, root) || holdsPhp(host));
}

/** Finds the project's other containers: by a name that the user gives, or by what PHP says of itself. */
export class Services {
  readonly #project: Project;
  readonly #common: PathMap;
  readonly #byHostname = new Map<string, Promise<OtherService | undefined>>();

  constructor(project: Project, common: PathMap) {
    this.#project = project;
    this.#common = common;
  }

  /** Whether a session may come from another container than the main one, as far as we can ask. */
  get mayHaveOthers(): boolean {
    const { exec, compose, kind } = this.#project;
    if (kind !== "custom") return kind !== "local" || compose !== undefined;
    // With options such as --context, the engine that we would ask is not the one meant.
    const [program = "", second = ""] = parseExec(exec)?.command ?? [];
    return program !== "" && !(/^(docker|podman)$/.test(program) && second.startsWith("-"));
  }

  /** Nothing for the main service. Docker is asked afresh, since containers come and go. */
  async named(name: string, signal?: AbortSignal): Promise<OtherService | undefined> {
    const { compose, exec } = this.#project;
    if (!this.mayHaveOthers) {
      throw new Failure(
        `Cannot use the service "${name}": PHP runs ${
          exec ? `behind \`${exec}\`` : "on this machine"
        }, where xdbg sees no Compose project. Leave service out.`,
      );
    }
    const engine = await withDeadline(
      () => this.#askEngine(),
      { ...DOCKER_WAIT, signal },
      SLOW_DOCKER,
    );
    if (engine.unreachable) {
      throw new Failure(
        `Cannot use the service "${name}": ${engine.runtime} does not answer (${engine.unreachable}). Start it.`,
      );
    }
    const running = this.#ofProject(engine.running);
    const { namedService } = await import("./detect/php-service.ts");
    const service = namedService([...running, ...compose?.declared ?? []], name);
    if (service.container) return this.#open(service, engine);
    const start = joinWords([...compose?.command ?? [], "up", "-d", service.name]);
    throw new Failure(`Cannot use the service "${name}": it is not running. Run: ${start}`);
  }

  /** Nothing for the main service, nor for a host that is none of the project's containers. */
  withHostname(hostname: string): Promise<OtherService | undefined> {
    const { service, kind } = this.#project;
    if (hostname === (kind === "local" ? Deno.hostname() : service?.hostname)) {
      return Promise.resolve(undefined);
    }
    if (this.#byHostname.size >= MAX_HOSTNAMES) this.#byHostname.clear();
    const found = this.#byHostname.get(hostname) ?? this.#askEngine().then((engine) => {
      const fitting = this.#ofProject(engine.running).filter((one) => one.hostname === hostname);
      // Containers that share a network share its host name, and cannot be told apart.
      return fitting.length === 1 && fitting[0] ? this.#open(fitting[0], engine) : undefined;
    });
    this.#byHostname.set(hostname, found);
    return found;
  }

  async #askEngine(): Promise<ContainerEngine> {
    const { findEngine } = await import("./detect/engine.ts");
    const { root, env, runtime } = this.#project;
    return await findEngine({ cwd: root, env }, runtime && [runtime]);
  }

  #main(running: readonly Service[]): Service | undefined {
    const { service, exec } = this.#project;
    const target = service?.container ?? service?.name ?? parseExec(exec)?.target;
    if (target === undefined) return undefined;
    return running.find(({ container, id }) =>
      container === target || (target.length >= SHORT_ID && id?.startsWith(target))
    ) ??
      running.find((one) => one.name === target && this.#isStartedHere(one));
  }

  #isStartedHere({ labels }: Service): boolean {
    const folder = labels[`${PROJECT_LABEL}.working_dir`];
    const { root } = this.#project;
    return folder !== undefined && (contains(folder, root) || contains(root, folder));
  }

  /** A container of some other project is never entered. */
  #ofProject(running: readonly Service[]): Service[] {
    const main = this.#main(running);
    const name = main?.labels[PROJECT_LABEL];
    return running.filter((service) =>
      name ? service.labels[PROJECT_LABEL] === name : service === main ||
        this.#isStartedHere(service) ||
        service.mounts.some(({ host }) => contains(this.#project.root, host))
    );
  }

  async #open(service: Service, engine: ContainerEngine): Promise<OtherService | undefined> {
    const main = this.#main(engine.running);
    if (service === main) return undefined;
    const { root, hasGivenPaths } = this.#project;
    const exec = joinWords([engine.runtime ?? "docker", "exec", "-i", service.container ?? ""]);
    const container = new Container({ exec, cwd: root });
    const mounts = codeMounts(service, root);
    const isAlike = mounts.length === 0
      ? hasGivenPaths || service.image === main?.image || this.#isBuiltAlike(service, main)
      : main !== undefined && describe(mounts) === describe(codeMounts(main, root));
    if (isAlike) return { container, paths: undefined };
    const { buildPathMap } = await import("./detect/mappings.ts");
    const own = this.#common.replacing(buildPathMap(root, mounts, root).mappings);
    return { container, paths: new ServicePaths(service.name, own, this.#common) };
  }

  /** Compose names each service's image after the service, also where one Dockerfile makes both. */
  #isBuiltAlike(service: Service, main: Service | undefined): boolean {
    const [one, other] = [service, main].map((each) =>
      this.#project.compose?.declared.find(({ name }) => name === each?.name)?.dockerfile
    );
    return one !== undefined && one === other;
  }
}

function describe(mounts: readonly Mapping[]): string {
  return mounts.map(({ host, container }) => `${host}\0${container}`).sort().join("\0");
}
