import type { Subcommand } from "./flags.ts";
import { demoCommand } from "./demo.ts";
import { doctorCommand } from "./doctor.ts";
import { initCommand } from "./init.ts";
import { mcpCommand } from "./mcp.ts";
import { schemaCommand } from "./schema.ts";
import { superviseCommand } from "./supervise.ts";

export const SUBCOMMANDS: readonly Subcommand[] = [
  mcpCommand,
  doctorCommand,
  initCommand,
  demoCommand,
  schemaCommand,
  superviseCommand,
];
