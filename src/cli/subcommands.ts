import { completionsCommand } from "./completions.ts";
import { demoCommand } from "./demo.ts";
import { doctorCommand } from "./doctor.ts";
import type { Subcommand } from "./flags.ts";
import { initCommand } from "./init.ts";
import { mcpCommand } from "./mcp.ts";
import { requestCommand, runCommand } from "./one-shot.ts";
import { schemaCommand } from "./schema.ts";
import { superviseCommand } from "./supervise.ts";

export const SUBCOMMANDS: readonly Subcommand[] = [
  mcpCommand,
  doctorCommand,
  initCommand,
  runCommand,
  requestCommand,
  demoCommand,
  superviseCommand,
  schemaCommand,
  completionsCommand(() => SUBCOMMANDS),
];
