import { join } from "node:path";
import { Failure } from "../../failure.ts";
import { nearest } from "../../suggest.ts";
import { ask, type ContainerEngine, type EngineAccess, type Service } from "./engine.ts";
import { holdsCode, readOrEmpty } from "./markers.ts";

export interface Choice {
  readonly service: Service;
  readonly reason: string;
}

interface ServiceCandidate {
  readonly service: Service;
  readonly hasPhp: boolean;
  readonly hasCode: boolean;
  readonly hasXdebug: boolean;
}

const SAYS_PHP = /php|wordpress|drupal|laravel|symfony|magento|artisan|bin\/console/i;
/** Written in PHP, but not the project. */
const TOOL_IMAGE = /(^|\/)(php(my|pg|redis|ldap)admin|adminer|composer|roundcubemail)([:@/]|$)/i;
const OTHER_IMAGE =
  /(^|\/)(nginx|caddy|httpd|traefik|node|bun|python|ruby|golang|mysql|mariadb|postgres|mongo|redis)([:@]|$)/;
const SERVES_WEB = /fpm|apache|frankenphp|\s-S\s|\bserve\b|octane|\brr\b/;

/** In order of weight. The first that tells the candidates apart is the reason given. */
const MERITS: readonly (readonly [string, (candidate: ServiceCandidate) => boolean])[] = [
  ["has PHP", ({ hasPhp }) => hasPhp],
  ["mounts the project", ({ hasCode }) => hasCode],
  ["is named php", ({ service }) => service.name === "php"],
  ["is running", ({ service }) => service.container !== undefined],
  ["has Xdebug", ({ hasXdebug }) => hasXdebug],
  ["serves the web", ({ service }) => SERVES_WEB.test(service.command)],
];

/** The service that runs the project's PHP, if any does. A tie is a failure. */
export async function choosePhpService(
  services: readonly Service[],
  engine: ContainerEngine,
  place: EngineAccess,
): Promise<Choice | undefined> {
  const examined = await Promise.all(services.map((service) => examine(service, engine, place)));
  let best = examined.flatMap((candidate) => candidate ?? []);
  let reason = best[0]?.hasPhp ? "the only one with PHP" : "the only one that may have PHP";
  for (const [merit, holds] of MERITS) {
    const kept = best.filter(holds);
    if (kept.length === 0 || kept.length === best.length) continue;
    reason = `it ${merit}, unlike ${namesOf(best.filter((one) => !holds(one))).join(", ")}`;
    best = kept;
  }
  if (best.length > 1) {
    const names = namesOf(best);
    throw new Failure(
      `Cannot tell where PHP runs: ${names.join(" and ")} fit equally. Name one: put ` +
        `{"service": "${names[0]}"} in ${join(place.cwd, "xdbg.json")}, or pass --service.`,
    );
  }
  return best[0] && { service: best[0].service, reason };
}

export function namedService(services: readonly Service[], name: string): Service {
  const service = services.find((one) => one.name === name || one.container === name);
  if (service) return service;
  const names = services.map((one) => one.name);
  const meant = nearest(name, names);
  const others = names.length > 0 ? `Choose from ${names.join(", ")}.` : "Start it first.";
  throw new Failure(
    `Cannot use the service "${name}": there is none of that name. ` +
      (meant ? `Did you mean "${meant}"?` : others),
  );
}

function namesOf(candidates: readonly ServiceCandidate[]): string[] {
  return candidates.map(({ service }) => service.name).sort();
}

/** A running container is asked; a stopped service is judged by what it declares. */
async function examine(
  service: Service,
  { runtime }: ContainerEngine,
  place: EngineAccess,
): Promise<ServiceCandidate | undefined> {
  if (TOOL_IMAGE.test(service.image)) return undefined;
  const hasCode = service.mounts.some(({ host }) => holdsCode(host, place.cwd));
  const { name, image, command, dockerfile } = service;
  const recipe = dockerfile ? readOrEmpty(dockerfile) : "";
  const declared = [name, image, command, recipe, ...Object.keys(service.environment)].join("\n");
  if (runtime && service.container) {
    const argv = [runtime, "exec", "-e", "XDEBUG_MODE=off", service.container, "php", "-m"];
    const answer = await ask(argv, place);
    if ("output" in answer) {
      const hasXdebug = /^xdebug/im.test(answer.output);
      const isOwn = hasCode || hasXdebug || dockerfile !== undefined || name === "php";
      return isOwn ? { service, hasPhp: true, hasCode, hasXdebug } : undefined;
    }
    // Any other error, as from a container that is restarting, says nothing about PHP.
    if (/not found|no such file/i.test(answer.error)) return undefined;
  }
  const bases = [...recipe.matchAll(/^FROM\s+(?:--\S+\s+)*(\S+)/gim)].map(([, base = ""]) => base);
  if (OTHER_IMAGE.test(bases.at(-1) ?? image) && !/^RUN.*php/im.test(recipe)) return undefined;
  const hasPhp = SAYS_PHP.test(declared);
  const hasXdebug = /xdebug/i.test(declared);
  return hasPhp || hasCode ? { service, hasPhp, hasCode, hasXdebug } : undefined;
}
