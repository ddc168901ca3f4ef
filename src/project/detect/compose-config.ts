import { resolve } from "node:path";
import { parse } from "yaml";
import * as z from "zod";
import { isAbsolute, type Mapping } from "../paths.ts";
import { type Service, splitAssignment } from "./engine.ts";

// Compose writes a literal dollar sign doubled.
const text = z.union([z.string(), z.number(), z.boolean()])
  .transform((value) => String(value).replaceAll("$$", () => "$"));
const line = z.union([text, z.array(text).transform((words) => words.join(" "))]).optional();
const pairs = z.union([
  z.array(text),
  z.record(z.string(), z.union([text, z.array(text)])).transform((record) =>
    Object.entries(record).flatMap(([name, value]) => [value].flat().map((one) => `${name}=${one}`))
  ),
]).default([]);

const Volume = z.union([
  text,
  z.object({ type: text.optional(), source: text.optional(), target: text }),
]);
const Port = z.union([text, z.object({ published: text.default(""), target: text })]);

/** Docker Compose prints the long forms; docker-compose 1 and podman-compose, also the short ones. */
const Config = z.object({
  name: text.optional(),
  services: z.record(
    z.string(),
    z.object({
      image: text.default(""),
      build: z.union([
        text.transform((context) => ({ context, dockerfile: "Dockerfile" })),
        z.object({ context: text.default("."), dockerfile: text.default("Dockerfile") }),
      ]).optional(),
      command: line,
      entrypoint: line,
      working_dir: text.optional(),
      network_mode: text.optional(),
      volumes: z.array(Volume).default([]),
      ports: z.array(Port).default([]),
      extra_hosts: pairs,
      environment: pairs,
    }),
  ).default({}),
});

export interface ComposeConfig {
  readonly name?: string;
  readonly services: readonly Service[];
}

/** Reads the output of `compose config`. It throws on anything else. */
export function parseComposeConfig(output: string, folder: string): ComposeConfig {
  const withoutNull = (_key: unknown, value: unknown): unknown => value ?? undefined;
  const { name, services } = Config.parse(
    parse(output, withoutNull, { merge: true, logLevel: "error" }),
  );
  return {
    name,
    services: Object.entries(services).map(([name, service]) => ({
      name,
      image: service.image,
      command: [service.entrypoint, service.command].filter(Boolean).join(" "),
      workingDir: service.working_dir,
      dockerfile: service.build && resolve(folder, service.build.context, service.build.dockerfile),
      mounts: service.volumes.flatMap((volume) => bindMount(volume, folder) ?? []),
      extraHosts: service.extra_hosts.map((entry) => entry.replace("=", ":")),
      environment: Object.fromEntries(service.environment.map(splitAssignment)),
      ports: service.ports.map(publishedPort),
      networkMode: service.network_mode,
      labels: {},
    })),
  };
}

function bindMount(volume: z.infer<typeof Volume>, folder: string): Mapping | undefined {
  const [source, target] = typeof volume === "string"
    ? /^((?:[A-Za-z]:)?[^:]+):([^:]+)/.exec(volume)?.slice(1) ?? []
    : [volume.source, volume.target];
  if (!source || !target) return undefined;
  if (isAbsolute(source)) return { host: source, container: target };
  const isBind = source.startsWith(".") || (typeof volume !== "string" && volume.type === "bind");
  return isBind ? { host: resolve(folder, source), container: target } : undefined;
}

function publishedPort(port: z.infer<typeof Port>): Service["ports"][number] {
  if (typeof port !== "string") return port;
  const [target = "", published = ""] = port.replace(/\/\w+$/, "").split(":").reverse();
  return { published, target };
}
