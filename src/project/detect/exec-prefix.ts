/** What an exec prefix says about where its command goes. */
export interface Exec {
  readonly tool: "compose" | "engine" | "ddev" | "lando";
  /** The words before `exec`, such as `docker compose -f dev.yaml`. */
  readonly command: readonly string[];
  /** The service or container. DDEV has a default. */
  readonly target: string;
  /** The words that run inside. */
  readonly rest: readonly string[];
  /** Only well-known programs and options: all that it can do is enter a container. */
  readonly isPlain: boolean;
}

// Nothing that sh or cmd would expand or split: cmd takes no single quotes.
const QUOTED = Deno.build.os === "windows"
  ? /"([^"$`\\%!^\r\n]*)"/
  : /"([^"$`\\!\r\n]*)"|'([^'\r\n]*)'/;
const PIECE = new RegExp(`[\\w@+=:,./-]|${QUOTED.source}`, "g");
const WORD = new RegExp(`(?:${PIECE.source})+`, "g");

/** The words of a line that the shell would only split and unquote; otherwise nothing. */
export function plainWords(line: string): string[] | undefined {
  if (!/^[ \t]*$/.test(line.replace(WORD, ""))) return undefined;
  return (line.match(WORD) ?? []).map((word) =>
    word.replace(PIECE, (piece) => piece.length > 1 ? piece.slice(1, -1) : piece)
  );
}

const PROGRAMS = new Map<string, Exec["tool"]>([
  ["docker", "engine"],
  ["podman", "engine"],
  ["docker-compose", "compose"],
  ["podman-compose", "compose"],
  ["ddev", "ddev"],
  ["lando", "lando"],
]);
const PROJECT_OPTION = /^(-f|--file|-p|--project-name|--project-directory|--env-file|--profile)$/;
const VALUE_OPTION = /^(-u|--user|-w|--workdir|-e|--env|--index|-s|--service|--dir)$/;
const BARE_OPTION = /^(-T|-i|-iT|-Ti|--interactive|--no-TTY|--no-tty|--raw|-q|--quiet)$/;

export function parseExec(line: string): Exec | undefined {
  const words = plainWords(line) ?? [];
  const at = words.indexOf("exec");
  const program = PROGRAMS.get(words[0] ?? "");
  if (!program || at < 0) return undefined;
  const command = words.slice(0, at);
  const composeAt = program === "engine" ? command.indexOf("compose") : -1;
  const tool = composeAt > 0 ? "compose" : program;

  const before = command.slice(composeAt === 1 ? 2 : 1).flatMap(splitOption);
  let isPlain = before.length % 2 === 0 && (before.length === 0 || tool === "compose") &&
    before.every((word, index) => index % 2 === 0 ? PROJECT_OPTION.test(word) : !/:/.test(word));

  const rest = words.slice(at + 1);
  let target = tool === "lando" ? rest.shift() : undefined;
  while (rest[0]?.startsWith("-")) {
    const [option = "", inline] = splitOption(rest.shift() ?? "");
    if (option === "--") break;
    if (VALUE_OPTION.test(option)) {
      const value = inline ?? rest.shift();
      if (option === "-s" || option === "--service") target = value;
      // A bare name would copy one of the host's variables into the container.
      if (/^(-e|--env)$/.test(option) && !value?.includes("=")) isPlain = false;
    } else if (!BARE_OPTION.test(option)) isPlain = false;
  }
  target ??= tool === "ddev" ? "web" : rest.shift();
  return target && !target.startsWith("-") ? { tool, command, target, rest, isPlain } : undefined;
}

function splitOption(word: string): string[] {
  return /^(--[\w-]+)=(.*)$/.exec(word)?.slice(1) ?? [word];
}
