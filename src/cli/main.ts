import "./bundled-require.ts";
import { Failure } from "../failure.ts";
import { nearest } from "../suggest.ts";
import { VERSION } from "../version.ts";
import { type Flag, parseFlags, type Subcommand, UsageFailure } from "./flags.ts";
import { SUBCOMMANDS } from "./subcommands.ts";

const COMMON_FLAGS: Record<string, Flag> = {
  help: { short: "h", help: "Show this help" },
  version: { help: "Show the version" },
};

/** Runs one command line and returns its exit code. */
export async function main(argv: readonly string[]): Promise<number> {
  const [first, ...rest] = argv;
  const named = first !== undefined && !first.startsWith("-");
  try {
    const command = findSubcommand(named ? first : "mcp");
    const args = parseFlags(named ? rest : argv, { ...command.flags, ...COMMON_FLAGS });
    if (args.flags.help || args.flags.version) {
      console.log(args.flags.help ? helpText(command, !named) : `xdbg ${VERSION}`);
      return 0;
    }
    if (!command.takesPositionals && args.positionals.length > 0) {
      throw new UsageFailure(`xdbg ${command.name} takes no argument "${args.positionals[0]}".`);
    }
    return await command.run(args);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(`xdbg: ${error.message}`);
    if (!(error instanceof UsageFailure)) return 1;
    const isKnown = SUBCOMMANDS.some(({ name }) => name === first);
    console.error(`See: xdbg ${isKnown ? `${first} ` : ""}--help`);
    return 2;
  }
}

function findSubcommand(name: string): Subcommand {
  const command = SUBCOMMANDS.find((candidate) => candidate.name === name);
  if (command) return command;
  const meant = nearest(name, SUBCOMMANDS.map((candidate) => candidate.name));
  throw new UsageFailure(`Unknown command "${name}"${meant ? `: did you mean ${meant}?` : "."}`);
}

function helpText(command: Subcommand, withOverview: boolean): string {
  const flags = Object.entries({ ...command.flags, ...COMMON_FLAGS }).map(([name, flag]) => [
    `${flag.short ? `-${flag.short}, ` : ""}--${name}${flag.value ? ` ${flag.value}` : ""}` +
    (flag.optionalValue ? `[=${flag.optionalValue}]` : ""),
    flag.help,
  ]);
  const head = withOverview
    ? "xdbg lets an AI agent debug live PHP.\n\nUsage: xdbg [COMMAND] [options]\n\nCommands:\n" +
      columns(SUBCOMMANDS.map(({ name, summary }) => [name, summary]))
    : `${command.summary}\n\nUsage: xdbg ${command.name} ${command.usage}`.trimEnd();
  return `${head}\n\nOptions:\n${columns(flags)}`;
}

function columns(rows: readonly (readonly string[])[]): string {
  const width = Math.max(...rows.map(([left = ""]) => left.length));
  return rows.map(([left = "", right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}
