import type { Engine } from "../../dbgp/engine.ts";
import { processFacts } from "../../php/snippets.ts";
import { entriesIn, textOf } from "../../php/value.ts";
import type { Mapping } from "../../project/paths.ts";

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

export async function examineProcess(
  engine: Engine,
  { mappings, armSignal }: { mappings: readonly Mapping[]; armSignal: boolean },
): Promise<PhpProcess> {
  const answers = entriesIn(
    await engine.evaluate(processFacts(mappings.map(({ container }) => container), armSignal)),
  );
  const [sapi = "", hostname = "", stat, armed, ...real] = answers.map(({ value }) =>
    textOf(value)
  );
  return {
    sapi,
    hostname,
    // The name in brackets may hold spaces; the start time is the 20th field after it.
    startTime: stat?.replace(/.*\) /s, "").split(" ")[19],
    pausesOnSignal: armed === "1",
    aliases: mappings.flatMap(({ host, container }, index) => {
      const path = real[index];
      return path && path !== container ? [{ host, container: path }] : [];
    }),
  };
}
