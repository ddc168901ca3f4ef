import { hostShell, type Platform, shellQuote, splitWords } from "./shell.ts";

/** The host's argv that runs the sh `script` behind the exec prefix. */
export function execArgv(prefix: string, script: string, platform: Platform): string[] {
  const isWindows = platform === "windows";
  let words = ["sh", "-c", isWindows ? armourForCmd(script) : script];
  for (let shells = shellsOnTheWay(prefix, platform); shells > 0; shells--) {
    words = [words.map(shellQuote).join(" ")];
  }
  const quote = isWindows ? quoteForCmd : shellQuote;
  return hostShell(`${prefix.trim()} ${words.map(quote).join(" ")}`, platform);
}

/** The container tool that a prefix calls on this machine, if it calls one. */
export function engineOf(prefix: string, platform: Platform): string | undefined {
  const tool = /(?:^|[\\/])(ssh|docker|podman|nerdctl|ddev|lando|sail)(?:-compose)?(?:\.exe)?$/;
  const first = splitWords(prefix, platform).map((word) => tool.exec(word)?.[1]).find(Boolean);
  return first === "ssh" ? undefined : first;
}

/** How many more shells parse our words: one for each `ssh`, and one for a final `-c`. */
function shellsOnTheWay(prefix: string, platform: Platform): number {
  const all = splitWords(prefix, platform);
  const words = all.slice(all.findLastIndex((word) => /^[&|;]+$/.test(word)) + 1);
  const takesLine = /^(-l?c|--command)$/.test(words.at(-1) ?? "");
  // After `exec` or `run`, "ssh" is the name of a service.
  const end = words.findIndex((word) => word === "exec" || word === "run");
  const hops = (end < 0 ? words : words.slice(0, end)).filter((word, index) =>
    /(^|[\\/])ssh(\.exe)?$/i.test(word) &&
    // The value of one of ssh's own options is a file, whatever its name.
    !(index > 1 && /^-[FiSE]$/.test(words[index - 1] ?? "") &&
      words.slice(0, index).some((earlier) => /ssh(\.exe)?$/i.test(earlier))) &&
    !(takesLine && /^(vagrant|lando)$/.test(words[index - 1] ?? ""))
  );
  return hops.length + (takesLine ? 1 : 0);
}

/**
 * No quoting carries `"`, `%` or a line break through cmd.exe and the batch files that it may
 * call. So they travel as octal escapes, which `printf` undoes inside.
 */
function armourForCmd(script: string): string {
  const escaped = Array.from(new TextEncoder().encode(`unset IFS; set +f; ${script}`), (byte) => {
    const character = String.fromCharCode(byte);
    return /[\w $(){}[\]*+,./:;=?@#~-]/.test(character)
      ? character
      : `\\${byte.toString(8).padStart(3, "0")}`;
  });
  return `IFS=; set -f; eval $(printf '${escaped.join("")}')`;
}

function quoteForCmd(word: string): string {
  return word.includes(" ") ? `"${word}"` : word;
}
