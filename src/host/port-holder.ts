import { type ListenAddress, socketPathOf } from "./address.ts";
import { runProcess } from "./process.ts";
import { linuxPids } from "./process-table.ts";

export interface PortHolder {
  readonly name: string;
  readonly pid: number;
}

export async function findHolder({ host, port }: ListenAddress): Promise<PortHolder | undefined> {
  const path = socketPathOf(host);
  if (path === undefined) return await findPortHolder(port);
  return await ownerOf(await socketInodes(path)).catch(() => undefined);
}

/** Linux's sockets that listen at `path`. Other systems show none. */
export async function socketInodes(path: string): Promise<string[]> {
  const table = await Deno.readTextFile("/proc/net/unix").catch(() => "");
  return table.split("\n").filter((line) => line.endsWith(` ${path}`))
    .map((line) => line.split(/ +/)).filter(([, , , flags]) => flags === "00010000")
    .flatMap((fields) => fields[6] ?? []);
}

/** The program that listens on `port`, where the system lets us see it. */
export async function findPortHolder(port: number): Promise<PortHolder | undefined> {
  try {
    if (Deno.build.os === "linux") return await findInProc(port);
    if (Deno.build.os !== "windows") return parseLsof(await outputOf(lsofArgv(port)));
    const pid = parseNetstat(await outputOf(["netstat", "-ano"]), port);
    if (pid === undefined) return undefined;
    const task = await outputOf(["tasklist", "/FI", `PID eq ${pid}`, "/FO", "CSV", "/NH"]);
    return { name: parseTasklist(task) ?? "a program", pid };
  } catch {
    return undefined;
  }
}

async function outputOf(argv: readonly string[]): Promise<string> {
  return (await runProcess(argv, { timeoutMs: 3000 })).stdout;
}

async function findInProc(port: number): Promise<PortHolder | undefined> {
  const tables = await Promise.all(
    ["tcp", "tcp6"].map((name) => Deno.readTextFile(`/proc/net/${name}`).catch(() => "")),
  );
  return await ownerOf(listeningInodes(tables.join("\n"), port));
}

async function ownerOf(inodes: readonly string[]): Promise<PortHolder | undefined> {
  const sockets = inodes.map((inode) => `socket:[${inode}]`);
  if (sockets.length === 0) return undefined;
  const pid = linuxPids().find((pid) => openFiles(pid).some((file) => sockets.includes(file)));
  if (pid === undefined) return undefined;
  return { name: (await Deno.readTextFile(`/proc/${pid}/comm`)).trim(), pid };
}

function openFiles(pid: number): string[] {
  const folder = `/proc/${pid}/fd`;
  return orNone(() => [...Deno.readDirSync(folder)])
    .flatMap(({ name }) => orNone(() => [Deno.readLinkSync(`${folder}/${name}`)]));
}

/** Entries of /proc vanish at any time, and those of other users cannot be read. */
function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

export function listeningInodes(procNetTcp: string, port: number): string[] {
  const ending = `:${port.toString(16).toUpperCase().padStart(4, "0")}`;
  return procNetTcp.split("\n").map((line) => line.trim().split(/ +/))
    .filter(([, local, , state]) => state === "0A" && local?.endsWith(ending))
    .flatMap((fields) => fields[9] ?? []);
}

export function lsofArgv(port: number): string[] {
  return ["lsof", "-nP", `-iTCP:${port}`, "-sTCP:LISTEN", "-Fpc"];
}

export function parseLsof(output: string): PortHolder | undefined {
  const [, pid, name] = /^p(\d+)\nc(.+)$/m.exec(output) ?? [];
  return name === undefined ? undefined : { name, pid: Number(pid) };
}

/** The state's name is translated, so a listener is known by its remote port, 0. */
export function parseNetstat(output: string, port: number): number | undefined {
  const pid = new RegExp(`^ *TCP +\\S+:${port} +\\S+:0 .* (\\d+) *$`, "m").exec(output)?.[1];
  return pid === undefined ? undefined : Number(pid);
}

export function parseTasklist(output: string): string | undefined {
  return /^"([^"]+)","\d+"/m.exec(output)?.[1];
}

export function describeHolder(holder: PortHolder | undefined): string {
  return holder ? `${holder.name} (pid ${holder.pid})` : "another program";
}
