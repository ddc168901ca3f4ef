import * as z from "zod";
import { Failure } from "../../failure.ts";
import { statOf } from "../../host/files.ts";
import { runProcess } from "../../host/process.ts";
import type { Mapping } from "../paths.ts";
import { type Environment } from "./markers.ts";

export type Runtime = "docker" | "podman";

export interface EngineAccess {
  readonly cwd: string;
  readonly env: Environment;
}

/** A Compose service or a plain container. Once it runs, these are the running one's facts. */
export interface Service {
  readonly name: string;
  readonly image: string;
  readonly command: string;
  readonly workingDir?: string;
  /** The path of the Dockerfile, where the project builds the image. */
  readonly dockerfile?: string;
  /** Bind mounts only. */
  readonly mounts: readonly Mapping[];
  /** Each as `name:address`. */
  readonly extraHosts: readonly string[];
  readonly environment: Environment;
  /** Ports published on the host. `published` is empty where the engine picks one. */
  readonly ports: readonly { readonly published: string; readonly target: string }[];
  readonly networkMode?: string;
  /** The running container's name and id. */
  readonly container?: string;
  readonly id?: string;
  readonly hostname?: string;
  readonly labels: Environment;
}

export interface ContainerEngine {
  /** Missing when neither is installed. */
  readonly runtime?: Runtime;
  readonly running: readonly Service[];
  /** Why the engine could not be asked. */
  readonly unreachable?: string;
}

export type Answer = { readonly output: string } | { readonly error: string; isMissing?: true };

const TIMEOUT_MS = 10_000;

export async function ask(argv: readonly string[], place: EngineAccess): Promise<Answer> {
  try {
    const { code, stdout, stderr, timedOut } = await runProcess(argv, {
      ...place,
      timeoutMs: TIMEOUT_MS,
    });
    if (timedOut) return { error: `no answer in ${TIMEOUT_MS / 1000} s` };
    if (code === 0) return { output: stdout };
    const lines = (stderr.trim() || stdout.trim()).split(/\s*\n\s*/)
      .filter((line) => !/level=warning|^WARN/.test(line));
    return { error: lines.slice(-3).join(" ").slice(0, 400).replace(/\.$/, "") || `exit ${code}` };
  } catch (error) {
    if (error instanceof Failure) return { error: error.message, isMissing: true };
    throw error;
  }
}

/** The first of `runtimes` that answers, or else the first that is installed. */
export async function findEngine(
  place: EngineAccess,
  runtimes: readonly Runtime[] = ["docker", "podman"],
): Promise<ContainerEngine> {
  let silent: ContainerEngine | undefined;
  for (const runtime of runtimes) {
    const answer = await listRunning(runtime, place);
    if ("running" in answer) return { runtime, running: answer.running };
    if (!answer.isMissing) silent ??= { runtime, running: [], unreachable: answer.error };
  }
  return silent ?? { running: [] };
}

const words = z.union([z.array(z.string()), z.string().transform((word) => [word])]).nullish();

const Inspected = z.array(z.object({
  Id: z.string(),
  Name: z.string(),
  Mounts: z.array(
    z.object({ Type: z.string(), Source: z.string().default(""), Destination: z.string() }),
  )
    .nullish(),
  Config: z.object({
    Image: z.string(),
    Hostname: z.string().optional(),
    Cmd: words,
    Entrypoint: words,
    Env: words,
    WorkingDir: z.string().nullish(),
    Labels: z.record(z.string(), z.string()).nullish(),
  }),
  HostConfig: z.object({
    ExtraHosts: words,
    NetworkMode: z.string().optional(),
    PortBindings: z.record(z.string(), z.array(z.object({ HostPort: z.string() })).nullish())
      .nullish(),
  }),
}));

async function listRunning(
  runtime: Runtime,
  place: EngineAccess,
  tries = 3,
): Promise<{ running: Service[] } | { error: string; isMissing?: true }> {
  const listed = await ask([runtime, "ps", "--quiet"], place);
  if ("error" in listed) return listed;
  const ids = listed.output.split(/\s+/).filter(Boolean);
  if (ids.length === 0) return { running: [] };
  const inspected = await ask([runtime, "container", "inspect", ...ids], place);
  // A container that goes between the two calls fails the second.
  if ("error" in inspected) return tries > 1 ? listRunning(runtime, place, tries - 1) : inspected;
  try {
    return { running: Inspected.parse(JSON.parse(inspected.output)).map(toService) };
  } catch {
    return { error: `\`${runtime} container inspect\` printed something unexpected` };
  }
}

function toService(inspected: z.infer<typeof Inspected>[number]): Service {
  const { Config: config, HostConfig: host } = inspected;
  const container = inspected.Name.replace(/^\//, "");
  const labels = config.Labels ?? {};
  return {
    name: labels["com.docker.compose.service"] ?? container,
    container,
    id: inspected.Id,
    hostname: config.Hostname,
    labels,
    image: config.Image,
    command: [...config.Entrypoint ?? [], ...config.Cmd ?? []].join(" "),
    workingDir: config.WorkingDir || undefined,
    mounts: (inspected.Mounts ?? []).filter((mount) => mount.Type === "bind")
      .map((mount) => ({ host: onThisMachine(mount.Source), container: mount.Destination })),
    extraHosts: host.ExtraHosts ?? [],
    environment: Object.fromEntries((config.Env ?? []).map(splitAssignment)),
    ports: Object.entries(host.PortBindings ?? {}).flatMap(([port, bindings]) =>
      (bindings ?? []).map(({ HostPort }) => ({
        published: HostPort,
        target: port.replace(/\/.*/, ""),
      }))
    ),
    networkMode: host.NetworkMode,
  };
}

export function splitAssignment(text: string): [string, string] {
  const [name = "", ...value] = text.split("=");
  return [name, value.join("=")];
}

/** Docker Desktop reports a mount's source as its virtual machine sees it. */
function onThisMachine(source: string): string {
  if (statOf(source)) return source;
  const [, drive, rest = ""] =
    /^(?:\/host_mnt|\/run\/desktop\/mnt\/host)\/([a-z])(\/.*)?$/.exec(source) ?? [];
  if (drive) return Deno.build.os === "windows" ? `${drive}:${rest}` : `/mnt/${drive}${rest}`;
  return source.replace(/^\/host_mnt(?=\/)/, "");
}
