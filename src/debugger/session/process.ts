import { type Bytes, toText } from "../../bytes.ts";
import type { Engine } from "../../dbgp/engine.ts";
import type { Container } from "../../host/container.ts";
import { PROCESS } from "../../php/facts.ts";
import type { Mapping } from "../../project/paths.ts";
import type { OtherService, Services } from "../../project/services.ts";

/** What we need to know about a PHP process in order to interrupt it, and no other, later on. */
export interface PhpProcess {
  readonly sapi: string;
  readonly hostname: string;
  /** In the kernel's ticks since boot. With the pid it names one process. */
  readonly startTime: string | undefined;
  readonly pausesOnSignal: boolean;
  /** The real paths of mapped folders that are symlinks. */
  readonly aliases: readonly Mapping[];
}

interface ProcessFacts extends Pick<PhpProcess, "sapi" | "hostname" | "pausesOnSignal"> {
  readonly stat: Bytes;
  readonly realFolders: readonly (Bytes | false)[];
}

export async function examineProcess(
  engine: Engine,
  { mappings, armSignal }: { mappings: readonly Mapping[]; armSignal: boolean },
): Promise<PhpProcess> {
  const folders = mappings.map(({ container }) => container);
  const { sapi = "", hostname = "", stat, pausesOnSignal = false, realFolders = [] } =
    await engine.call<ProcessFacts>(PROCESS.call("describe", folders, armSignal)) ?? {};
  return {
    sapi,
    hostname,
    // The name in brackets may hold spaces; the start time is the 20th field after it.
    startTime: stat?.replace(/.*\) /s, "").split(" ")[19],
    pausesOnSignal,
    aliases: mappings.flatMap(({ host, container }, index) => {
      const path = toText(realFolders[index] || "");
      return path && path !== container ? [{ host, container: path }] : [];
    }),
  };
}

/** Makes a running engine halt, if there is a way. True once the request is on its way. */
export async function interruptProcess(
  { engine, container, process }: { engine: Engine; container: Container; process?: PhpProcess },
): Promise<boolean> {
  const { pid, controlSocket, cookie: token = "" } = engine.info;
  if (process?.pausesOnSignal) return await container.signalMarked({ pid, token, signal: "URG" });
  const { hasControlSocket, announcesControlSocket } = engine.can;
  const mayHaveSocket = announcesControlSocket ? controlSocket !== undefined : hasControlSocket;
  return mayHaveSocket && await container.pauseBySocket({ pid, socketName: controlSocket });
}

/** Breakpoints need to know this before the script runs, so it is asked only where it can matter. */
export async function serviceOf(
  engine: Engine,
  services: Services,
): Promise<OtherService | undefined> {
  if (!services.mayHaveOthers) return undefined;
  const hostname = await engine.call<string>(PROCESS.call("hostname"));
  return hostname ? await services.withHostname(hostname) : undefined;
}
