import { shellQuote } from "../host/shell.ts";
import { type Subcommand, UsageFailure } from "./flags.ts";

const flagsOf = ({ flags }: Subcommand): string[] =>
  [...Object.keys(flags), "help", "version"].map((name) => `--${name}`);

function bash(commands: readonly Subcommand[]): string {
  const names = commands.map(({ name }) => name).join(" ");
  const cases = commands.map((command) =>
    `    ${command.name}${command.name === "mcp" ? "|-*" : ""}) words="${
      flagsOf(command).join(" ")
    }" ;;`
  );
  return `_xdbg() {
  local current=\${COMP_WORDS[COMP_CWORD]} words=
  case \${COMP_WORDS[1]} in
${cases.join("\n")}
  esac
  if [[ $current != -* ]]; then
    words=
    [[ $COMP_CWORD == 1 ]] && words="${names}"
  fi
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _xdbg xdbg`;
}

function zsh(commands: readonly Subcommand[]): string {
  const escape = (text: string): string => text.replace(/[\\[\]:]/g, "\\$&");
  const cases = commands.map(({ name, flags }) => {
    const specs = Object.entries(flags).map(([flag, { help, value, repeatable }]) =>
      shellQuote(
        `${repeatable ? "*" : ""}--${flag}[${escape(help)}]${value ? ":value:_files" : ""}`,
      )
    );
    return `  ${name}) shift words; (( CURRENT-- )); _arguments ${
      [...specs, "--help", "'*:argument:_files'"].join(" ")
    } ;;`;
  });
  return `#compdef xdbg
local -a subcommands=(${
    commands.map(({ name, summary }) => shellQuote(`${name}:${summary}`)).join(" ")
  })
(( CURRENT == 2 )) && { _describe command subcommands; return }
case $words[2] in
${cases.join("\n")}
esac`;
}

function fish(commands: readonly Subcommand[]): string {
  const quote = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
  return commands.flatMap(({ name, summary, flags }) => [
    `complete -c xdbg -f -n __fish_use_subcommand -a ${name} -d ${quote(summary)}`,
    ...Object.entries(flags).map(([flag, { help, value, short }]) =>
      `complete -c xdbg -n '__fish_seen_subcommand_from ${name}' -l ${flag}${
        short ? ` -s ${short}` : ""
      }${value ? " -r" : ""} -d ${quote(help)}`
    ),
  ]).join("\n");
}

const SHELLS = new Map([["bash", bash], ["zsh", zsh], ["fish", fish]]);

export function completionsCommand(commands: () => readonly Subcommand[]): Subcommand {
  return {
    name: "completions",
    usage: "bash|zsh|fish",
    summary: "Print shell completions",
    flags: {},
    takesPositionals: true,
    run({ positionals }) {
      const script = SHELLS.get(positionals.join());
      if (!script) throw new UsageFailure("Name one shell: xdbg completions bash, zsh or fish.");
      console.log(script(commands()));
      return Promise.resolve(0);
    },
  };
}
