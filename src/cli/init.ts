import { type ClientProfile, CLIENTS, findClient } from "../setup/init/clients.ts";
import { nearest } from "../suggest.ts";
import { type Subcommand, UsageFailure } from "./flags.ts";

const NAMES = CLIENTS.map(({ name }) => name);

export const initCommand: Subcommand = {
  name: "init",
  usage: "[--client NAME]... [--skill] [--dry-run]",
  summary: "Register xdbg with MCP clients",
  flags: {
    client: {
      value: "NAME",
      repeatable: true,
      help: `${NAMES.join(", ")} (default: those that the project uses)`,
    },
    skill: { help: "Also install the skill that teaches the agent to debug" },
    "dry-run": { help: "Show the changes and write nothing" },
    "local-root": { value: "DIR", help: "The project (default: found from the working directory)" },
  },
  async run(args): Promise<number> {
    const clients = (args.flags.client ?? []).flatMap((list) => list.split(",")).map(clientNamed);
    const { openWorkspace } = await import("./setting-flags.ts");
    const { init } = await import("../setup/init/init.ts");
    const { ownCommand } = await import("../setup/init/launcher.ts");
    const { lines, failures } = await init({
      root: await openWorkspace(args).root(),
      env: Deno.env.toObject(),
      ownCommand: ownCommand(),
      clients: [...new Set(clients)],
      skill: args.flags.skill !== undefined,
      dryRun: args.flags["dry-run"] !== undefined,
    });
    for (const line of lines) console.log(line);
    for (const failure of failures) console.error(`xdbg: ${failure}`);
    return failures.length > 0 ? 1 : 0;
  },
};

function clientNamed(name: string): ClientProfile {
  const client = findClient(name);
  if (client) return client;
  const meant = nearest(name, NAMES);
  const hint = meant ? `did you mean ${meant}?` : `choose from ${NAMES.join(", ")}.`;
  throw new UsageFailure(`Unknown client "${name}": ${hint}`);
}
