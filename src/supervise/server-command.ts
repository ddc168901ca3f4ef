import { basename, resolve } from "node:path";
import { Failure } from "../failure.ts";
import { statOf } from "../host/files.ts";
import { isHostProgram } from "../host/shell.ts";

export interface ServerCommand {
  readonly cwd: string;
  readonly program: string;
  readonly args: readonly string[];
}

const DEFAULT_SCRIPT = "bin/debug-mcp";

/** What to start and where, checked so that a mistake is one error and not a loop of crashes. */
export function resolveServerCommand(
  folder: string | undefined,
  command: readonly string[],
): ServerCommand {
  const cwd = resolve(folder ?? Deno.env.get("DEBUG_MCP_DIR") ?? ".");
  if (kindOf(cwd) !== "folder") {
    throw new Failure(
      `Cannot supervise: there is no folder ${cwd}. ` +
        "Give the server's folder with --cwd or DEBUG_MCP_DIR.",
    );
  }

  const php = Deno.env.get("PHP_BINARY") || "php";
  const [word = php, ...args] = command.length > 0 ? command : [php, DEFAULT_SCRIPT];
  const program = basename(word) === word ? word : resolve(cwd, word);
  if (!isHostProgram(program, cwd)) {
    throw new Failure(
      `Cannot supervise: ${program} is not a program that can be run here. ` +
        (command.length > 0 ? "Check the command after --." : "Set PHP_BINARY to PHP's path."),
    );
  }

  const isPhp = word === php || /^php[\d.]*(\.exe)?$/i.test(basename(word));
  const script = isPhp ? scriptOf(args) : undefined;
  if (script !== undefined && kindOf(resolve(cwd, script)) !== "file") {
    throw new Failure(
      `Cannot supervise: there is no script ${resolve(cwd, script)}. ` +
        "Give the server's folder with --cwd, or its command after --.",
    );
  }
  return { cwd, program, args };
}

/** The file that `php ARGS` runs, unless an option such as `-r` makes that uncertain. */
function scriptOf([first, ...rest]: readonly string[]): string | undefined {
  if (!first?.startsWith("-")) return first;
  if (/^-[cdz]$/.test(first)) return scriptOf(rest.slice(1));
  return /^-([cdz].+|[fnq])$/.test(first) ? scriptOf(rest) : undefined;
}

export function kindOf(path: string): "folder" | "file" | undefined {
  const info = statOf(path);
  return info && (info.isDirectory ? "folder" : "file");
}
