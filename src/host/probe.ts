import { Buffer } from "node:buffer";
import type * as z from "zod";
import type { WaitOptions } from "../deadline.ts";
import { toPhp, withoutOpenTag } from "../php/snippet.ts";
import { Failure } from "../failure.ts";
import PRELUDE_PHP from "../php/scripts/prelude.php" with { type: "text" };
import type { Container } from "./container.ts";
import type { Finished } from "./process.ts";

/** Sets our answers apart from PHP's notices and from what exec prefixes print. */
const MARK = "xdbg-answer:";

/** No code of the application's (prepended or preloaded), and none of its restrictions. */
const ALONE = ["auto_prepend_file=", "opcache.enable_cli=0", "open_basedir=", "disable_functions="]
  .flatMap((setting) => ["-d", setting]);

/** Looking up a name that is unknown must not take long. */
const PROBE_ENV = { RES_OPTIONS: "timeout:1 attempts:1" };

/** PHP that gives `script` its question as `$ask`, and `$answer` to call with each answer. */
export function withQuestion(script: string | readonly string[], ask: object): string {
  // Windows allows a command line 8,191 characters.
  const code = [PRELUDE_PHP, script].flat().map(withoutOpenTag).join("").replace(
    /^ *\/\/.*|^ +/gm,
    "",
  );
  return `$question=${toPhp(JSON.stringify(ask))};$mark=${toPhp(MARK)};${code}`;
}

function evaluating(code: string): string {
  return `eval(base64_decode('${Buffer.from(code).toString("base64")}'));`;
}

/** A line that runs `code` and nothing else, in sh and in cmd alike. */
export function commandLineFor(code: string): string {
  return `php ${ALONE.join(" ")} -r "${evaluating(code)}"`;
}

/** Runs `code` where PHP runs, by default with Xdebug off. The XDEBUG_MODE that it had is in XDBG_MODE. */
export async function probe(
  { container }: { readonly container: Container },
  code: string,
  { mode = "off", ...wait }: WaitOptions & { mode?: string },
): Promise<Finished> {
  const env = { ...PROBE_ENV, XDEBUG_MODE: mode };
  try {
    return await container.runPhp([...ALONE, "-r", evaluating(code)], env, wait);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { code: 127, stdout: "", stderr: error.message, timedOut: false };
  }
}

/** The last whole answer in `output`. */
export function answerIn<T>(output: string, schema: z.ZodType<T>): T | undefined {
  const line = output.split("\n").slice(0, -1).findLast((one) => one.startsWith(MARK));
  try {
    return line === undefined ? undefined : schema.parse(JSON.parse(line.slice(MARK.length)));
  } catch {
    return undefined;
  }
}

/** What a process that gave no answer said instead. */
export function complaintOf({ code, stdout, stderr, timedOut }: Finished): string {
  if (timedOut) return "it gave no answer in time";
  return lastWords(stderr) || lastWords(stdout) || `it exited with ${code}`;
}

export function lastWords(output: string): string {
  // A shell that complains may repeat our whole script.
  return output.replace(/[\w+/]{200,}=*/g, "…").trim().split(/\s*\n\s*/).slice(-3).join(" ").slice(
    -300,
  ).replace(/\.$/, "");
}
