import type { Engine } from "../../dbgp/engine.ts";
import type { Mapping } from "../../project/paths.ts";
import { entriesIn, textOf } from "../values/evaluator.ts";
import { quietly, quoted } from "../values/php.ts";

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

/** SIGURG is ignored by default, and next to no application uses it. */
const ARM_SIGNAL = "\\function_exists('pcntl_signal')&&\\function_exists('pcntl_async_signals')&&" +
  "[\\pcntl_async_signals(true),\\pcntl_signal(\\SIGURG,'xdebug_break')][1]?'1':''";

export async function examineProcess(
  engine: Engine,
  { mappings, armSignal }: { mappings: readonly Mapping[]; armSignal: boolean },
): Promise<PhpProcess> {
  const facts = [
    "\\PHP_SAPI",
    "\\function_exists('gethostname')?\\gethostname():''",
    "\\PHP_SAPI==='fpm-fcgi'?\\file_get_contents('/proc/self/stat'):''",
    armSignal ? ARM_SIGNAL : "''",
    ...mappings.map(({ container }) => `\\realpath(${quoted(container)})`),
  ];
  const answers = entriesIn(await engine.evaluate(quietly(`[${facts.join()}]`)));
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
