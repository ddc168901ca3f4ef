import { posix, win32 } from "node:path";
import { statOf } from "./files.ts";

export type Platform = typeof Deno.build.os;

const CMD = ["cmd.exe", "/d", "/s", "/c"];

/** `text` as one word of a POSIX shell line. */
export function shellQuote(text: string): string {
  return /^[\w@+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The argv that runs `line` in the host's shell. */
export function hostShell(line: string, platform: Platform = Deno.build.os): string[] {
  return platform === "windows" ? [...CMD, `"${line}"`] : ["/bin/sh", "-c", line];
}

/** cmd.exe does not undo the usual quoting of arguments, so its line must be passed as it is. */
export function needsRawArguments(argv: readonly string[]): boolean {
  return CMD.every((word, index) => argv[index] === word);
}

const POSIX_PIECE = /'([^']*)'?|"((?:\\[^]|[^"])*)"?|\\([^])|([^])/g;
const POSIX_TOKEN = /[&|;]+|(?:'[^']*'?|"(?:\\[^]|[^"])*"?|\\[^]|[^ \t\r\n&|;])+/g;
const WINDOWS_TOKEN = /[&|]+|(?:"[^"]*"?|[^ \t\r\n&|])+/g;

/** The words of a shell line, unquoted but not expanded. `&&`, `|` and `;` are words of their own. */
export function splitWords(line: string, platform: Platform = Deno.build.os): string[] {
  if (platform === "windows") {
    return (line.match(WINDOWS_TOKEN) ?? []).map((word) => word.replaceAll('"', ""));
  }
  return (line.match(POSIX_TOKEN) ?? []).filter((word) => !/^(\\\n)+$/.test(word)).map(unquote);
}

function unquote(word: string): string {
  return word.replace(
    POSIX_PIECE,
    (piece: string, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(?:\n|([$`"\\]))/g, "$1") ?? escaped?.replace("\n", "") ?? piece,
  );
}

/** Whether the host's shell, started in `cwd`, would find a program called `word`. */
export function isHostProgram(word: string, cwd: string = Deno.cwd()): boolean {
  const env = { PATH: Deno.env.get("PATH"), PATHEXT: Deno.env.get("PATHEXT") };
  return findProgram(word, cwd, env) !== undefined;
}

/** The file that a shell with these variables, started in `cwd`, would run for `word`. */
export function findProgram(
  word: string,
  cwd: string,
  env: Readonly<Record<string, string | undefined>>,
): string | undefined {
  const search = { cwd, path: env.PATH ?? env.Path, extensions: env.PATHEXT };
  return programCandidates(word, search, Deno.build.os).find(isExecutable);
}

/** The files that a shell tries for `word`, in order. */
export function programCandidates(
  word: string,
  search: { cwd: string; path?: string; extensions?: string },
  platform: Platform,
): string[] {
  const { cwd, path = "", extensions = ".COM;.EXE;.BAT;.CMD" } = search;
  if (platform !== "windows") {
    const folders = word.includes("/") ? [""] : path.split(":");
    return folders.map((folder) => posix.resolve(cwd, folder, word));
  }
  const folders = /[\\/]/.test(word) ? [""] : ["", ...path.split(";").filter(Boolean)];
  const endings = extensions.split(";").filter(Boolean);
  const hasEnding = endings.some((ending) => word.toLowerCase().endsWith(ending.toLowerCase()));
  const names = hasEnding ? [word] : endings.map((ending) => word + ending);
  return folders.flatMap((folder) =>
    names.map((name) => win32.resolve(cwd, folder.replaceAll('"', ""), name))
  );
}

function isExecutable(path: string): boolean {
  const { isFile = false, mode } = statOf(path) ?? {};
  return isFile && (Deno.build.os === "windows" || ((mode ?? 0) & 0o111) !== 0);
}
