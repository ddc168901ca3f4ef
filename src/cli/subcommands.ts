import type { Subcommand } from "./flags.ts";
import { initCommand } from "./init.ts";
import { mcpCommand } from "./mcp.ts";
import { superviseCommand } from "./supervise.ts";

export const SUBCOMMANDS: readonly Subcommand[] = [mcpCommand, initCommand, superviseCommand];
