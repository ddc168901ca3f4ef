import { shellQuote } from "../../host/shell.ts";

/** The modes that change what the application sees. The others only write files. */
const VISIBLE_MODES = ["develop", "coverage"];
/** Without its extensions PHP starts in a third of the time, and complains only to stderr. */
const READ_INI = "XDEBUG_MODE=off php -d extension_dir=/dev/null -d error_log= " +
  `-d display_errors=0 -r 'echo get_cfg_var("xdebug.mode");' </dev/null 2>/dev/null`;

/** A word of a shell line with its quotes, or an operator after which a command begins. */
const TOKEN = /[&|;(\n]|(?:'[^']*'?|"(?:\\[^]|[^"])*"?|\\[^]|[^\s&|;()])+/g;
const ASSIGNMENT = /^["']?\w+=/;
const KEEPS_ASSIGNING = /^([&|;(\n{!]|env|export|set|time|exec|then|else|do)$/;
const MODE_VARIABLE = /^(["']?XDEBUG_MODE=["']?)([a-z][a-z, ]*)(["']?)$/;
const MODE_OPTION = /^(?:-d)?["']?xdebug\.mode=["']?([a-z][a-z, ]*)["']?$/;

/** Has sh run `line` in `mode`, and in the visible modes that its environment or php.ini gives it. */
export function withUsualModes(line: string, mode: string): string {
  return `xdbg_usual=\${XDEBUG_MODE:-$(${READ_INI})}; export XDEBUG_MODE=${shellQuote(mode)}; ` +
    `for xdbg_mode in ${VISIBLE_MODES.join(" ")}; do ` +
    "case $xdbg_usual in *$xdbg_mode*) XDEBUG_MODE=$XDEBUG_MODE,$xdbg_mode ;; esac; done; " +
    `exec "$0" -c -- ${shellQuote(line)}`;
}

/**
 * Gives the value of `XDEBUG_MODE` for a shell line: `ours`, and what the line asks for.
 * Where the line sets the variable itself, `ours` are added there, unless it says `off`.
 */
export function mergeModes(
  line: string,
  ours: readonly string[],
): { line: string; mode: string } {
  const asked: string[] = [];
  let isAssigning = true;
  let previous = "";
  const merged = line.replace(TOKEN, (word) => {
    const [, head, value, tail] = (isAssigning ? MODE_VARIABLE.exec(word) : null) ?? [];
    // The variable wins over the option, so the option's modes must be in it.
    if (previous === "-d" || word.startsWith("-d")) {
      asked.push(...listOf(MODE_OPTION.exec(word)?.[1] ?? ""));
    }
    if (/^--coverage\b/.test(word)) asked.push("coverage");
    isAssigning = /^[&|;(\n]$/.test(word) ||
      isAssigning && (KEEPS_ASSIGNING.test(word) || ASSIGNMENT.test(word));
    previous = word;
    return value && value.trim() !== "off" ? `${head}${union(listOf(value), ours)}${tail}` : word;
  });
  return { line: merged, mode: union(ours, asked) };
}

function listOf(modes: string): string[] {
  return modes.split(",").map((mode) => mode.trim()).filter((mode) => mode && mode !== "off");
}

function union(...lists: readonly (readonly string[])[]): string {
  return [...new Set(lists.flat())].join();
}
