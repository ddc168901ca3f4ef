import { join, posix } from "node:path";
import * as z from "zod";
import { type WaitOptions, within } from "../deadline.ts";
import { Container } from "../host/container.ts";
import { statOf } from "../host/files.ts";
import { type HttpRequest, sendRequest } from "../host/http.ts";
import { joinWords } from "../project/detect/presets.ts";
import type { Project } from "../project/workspace.ts";
import FPM_PHP from "./php/fpm.php" with { type: "text" };
import WRITE_PAGE_PHP from "./php/write-page.php" with { type: "text" };
import { answerIn, probe, withQuestion } from "../host/probe.ts";
import { FileLine, SETTINGS_PROBE, Setup } from "./setup.ts";

/** Removes itself where it may, and exits so that no appended file runs. */
const SERVER_SCRIPT = `<?php @unlink(__FILE__);${SETTINGS_PROBE}exit;`;
const WEB_ROOTS = ["public", "web", "www", "html", "public_html", "htdocs", "docroot", "pub", ""];
const PAGE_WAIT_MS = 3000;

/**
 * Asks the container's PHP-FPM over FastCGI, which runs none of the application's code. Only a
 * container is searched: on a host, an FPM may well be another project's.
 */
export async function askFpm(
  project: Project,
  isPortHeld: boolean,
  wait: WaitOptions,
): Promise<Setup | undefined> {
  if (!project.service) return undefined;
  const code = withQuestion(FPM_PHP, { script: SERVER_SCRIPT, isPortHeld });
  const { stdout } = await probe(project, code, wait);
  const answer = answerIn(stdout, z.object({ output: z.string(), pool: z.array(FileLine) }));
  return answer && Setup.from(answer.output, answer.pool);
}

/** Asks whatever serves `request`, through a page that lies in the web root for a moment. */
export async function askByPage(
  project: Project,
  request: HttpRequest,
  wait: WaitOptions,
): Promise<Setup | undefined> {
  const place = findWebFolder(project, new URL(request.url).pathname);
  if (!place) return undefined;
  const name = `xdbg-${crypto.randomUUID()}.php`;
  const path = posix.join(place.folder, name);
  try {
    // Not interrupted, or the page might be written after its removal.
    const write = withQuestion(WRITE_PAGE_PHP, { path, script: SERVER_SCRIPT });
    const { stdout } = await probe(project, write, { timeoutMs: wait.timeoutMs });
    if (!answerIn(stdout, z.boolean()) || wait.signal?.aborted) return undefined;
    const url = new URL(posix.join(place.urlPath, name), request.url).href;
    const exchange = sendRequest({ ...request, url });
    await within(exchange.finished, { ...wait, timeoutMs: PAGE_WAIT_MS });
    exchange.abort();
    await exchange.finished;
    return Setup.from(exchange.body.text());
  } finally {
    await project.container.removeFiles([path]);
  }
}

/** The container's folder with the URL's script, or else with a front controller. */
function findWebFolder(
  { paths }: Project,
  pathname: string,
): { folder: string; urlPath: string } | undefined {
  const named = /^.*?\.php(?=\/|$)/.exec(pathname)?.[0] ?? posix.join(pathname, "index.php");
  const roots = paths.mappings.flatMap(({ host }) => WEB_ROOTS.map((name) => join(host, name)));
  for (const script of [posix.normalize(named), "/index.php"]) {
    const file = roots.map((root) => join(root, script)).find((one) => statOf(one)?.isFile);
    const inside = file && paths.toContainer(file);
    if (inside) return { folder: posix.dirname(inside), urlPath: posix.dirname(script) };
  }
  return undefined;
}

/** The project as the web server's PHP has it, which may run in a service of its own. */
export function homeOf({ facts: { hostname } }: Setup, project: Project): Project {
  const service = project.compose?.services.find(({ id }) => hostname && id?.startsWith(hostname));
  if (!service?.container || !project.runtime || service.id === project.service?.id) return project;
  const exec = joinWords([project.runtime, "exec", "-i", service.container]);
  const container = new Container({ exec, cwd: project.root });
  return { ...project, service, mounts: service.mounts, exec, container };
}
