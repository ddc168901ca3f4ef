import { Failure } from "../../failure.ts";
import type { Container } from "../../host/container.ts";
import { realPath } from "../../host/files.ts";
import { shellQuote } from "../../host/shell.ts";
import { below, type Mapping, normalize, PathMap } from "../paths.ts";
import { entriesOf } from "./markers.ts";

/** Maps each folder under every name that it has on the host, the root's given name first. */
export function buildPathMap(root: string, mappings: readonly Mapping[], cwd: string): PathMap {
  const given = normalize(root);
  const real = normalize(realPath(root));
  const namesOf = (host: string): string[] =>
    [normalize(host), normalize(realPath(host))].flatMap((path) => {
      const rest = below(given, path) ?? below(real, path);
      return rest === undefined ? [path] : [given, real].map((top) => normalize(`${top}/${rest}`));
    });
  const aliased = mappings.flatMap(({ host, container }) =>
    namesOf(host).map((name) => ({ host: name, container: normalize(container) }))
  );
  // A mount above the root covers only one of its names.
  const inside = new PathMap({ root, mappings: aliased, showRelative: false }).toContainer(real);
  const ofRoot = inside ? [given, real].map((host) => ({ host, container: inside })) : [];
  const unique = new Map([...ofRoot, ...aliased].map((one) => [JSON.stringify(one), one]));
  const showRelative = real === normalize(realPath(cwd));
  return new PathMap({ root, mappings: [...unique.values()], showRelative });
}

const USUAL_ROOTS = ["/var/www/html", "/app", "/var/www", "/srv/app", "/usr/src/app", "/code"];
const FOUND = "xdbg-root=";

/** Where no mount tells, looks inside for the folder that holds the project's own files. */
export async function lookForRoot(container: Container, root: string): Promise<string | undefined> {
  const names = entriesOf(root).map(({ name }) => name).filter((name) => !name.startsWith("."));
  const telling = names.filter((name) => /^(composer\.json|src|public)$|\.php$/.test(name));
  const sample = (telling.length > 0 ? telling : names).slice(0, 3);
  if (sample.length === 0) return undefined;
  const test = sample.map((name) => `[ -e "$d"/${shellQuote(name)} ]`).join(" && ");
  const folders = [root, ...USUAL_ROOTS].map(shellQuote).join(" ");
  const script =
    `for d in "$PWD" ${folders}; do if ${test} && cd "$d"; then echo "${FOUND}$(pwd -P)"; break; fi; done`;
  try {
    const { stdout } = await container.run(script, { timeoutMs: 10_000 });
    return new RegExp(`^${FOUND}(/.*)$`, "m").exec(stdout)?.[1];
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
