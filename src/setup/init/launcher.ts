import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { statOf } from "../../host/files.ts";
import { findProgram } from "../../host/shell.ts";
import { type Environment, has } from "../../project/detect/markers.ts";
import { HEAP_FLAG } from "../../runtime.ts";

/** The words that start this very program again. */
export function ownCommand(): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  const isFile = Deno.mainModule.startsWith("file:");
  const script = isFile ? fileURLToPath(Deno.mainModule) : Deno.mainModule;
  const config = isFile && script.endsWith(".ts") && has(dirname(script), "deno.json")
    ? ["--config", join(dirname(script), "deno.json")]
    : ["--no-config"];
  return [Deno.execPath(), "run", "-A", HEAP_FLAG, ...config, script];
}

/** Whether a registered program is xdbg or its runtime, rather than a wrapper such as ssh. */
export function isOwnProgram(program: string): boolean {
  return /^(xdbg|deno(\.exe)?$)/.test(basename(program));
}

/**
 * The arguments of a registered command that is xdbg's own but no longer starts. A command that
 * starts, a wrapper such as ssh, and a path with the client's variables in it are left alone.
 */
export function argumentsIfStale(
  argv: readonly string[],
  place: { root: string; env: Environment; needsAbsolute: boolean },
): string[] | undefined {
  const [program, ...args] = argv;
  if (!program) return args;
  const name = basename(program);
  if (!isOwnProgram(program)) return undefined;
  const scriptAt = name.startsWith("deno") ? args.findIndex((arg) => /\.[jt]s$/.test(arg)) : -1;
  const script = args[scriptAt];
  if (name.startsWith("deno") && !script) return undefined;
  if (/[${]|:\/\//.test(program + (script ?? ""))) return undefined;
  const starts = findProgram(program, place.root, place.env) !== undefined &&
    (!script || statOf(resolve(place.root, script)) !== undefined) &&
    (!place.needsAbsolute || isAbsolute(program));
  return starts ? undefined : args.slice(scriptAt + 1);
}
