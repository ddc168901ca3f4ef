import type { Subcommand } from "./flags.ts";
import { openWorkspace, SETTING_FLAGS } from "./setting-flags.ts";
import { untilShutdown } from "./shutdown.ts";

export const mcpCommand: Subcommand = {
  name: "mcp",
  usage: "[options]",
  summary: "Serve the debugging tools over MCP on stdio (the default)",
  flags: SETTING_FLAGS,
  async run(args) {
    const { McpServer } = await import("../mcp/server.ts");
    const server = new McpServer();
    await server.serve(openWorkspace(args, () => server.clientRoots()));
    await untilShutdown(server.abandoned, () => server.close());
    return 0;
  },
};
