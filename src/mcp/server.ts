import process from "node:process";
// @ts-types="@modelcontextprotocol/sdk/server/index"
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import type { Workspace } from "../project/workspace.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { VERSION } from "../version.ts";
import { INSTRUCTIONS } from "./instructions.ts";

const PROGRESS_EVERY_MS = 2000;

/** The MCP server on stdio. */
export class McpServer {
  /** Resolves when the client has gone. */
  readonly abandoned: Promise<void>;
  readonly #server = new Server({ name: "xdbg", version: VERSION }, {
    capabilities: { tools: {} },
    instructions: INSTRUCTIONS,
  });
  #toolbox: Promise<Toolbox> | undefined;

  constructor() {
    this.abandoned = new Promise((resolve) => {
      // The transport itself ignores both.
      process.stdin.on("end", resolve).on("error", () => resolve());
      process.stdout.on("error", () => resolve());
    });
  }

  /** The folders that the client works in, as URIs. */
  async clientRoots(): Promise<string[]> {
    if (!this.#server.getClientCapabilities()?.roots) return [];
    return (await this.#server.listRoots()).roots.map(({ uri }) => uri);
  }

  async serve(workspace: Workspace): Promise<void> {
    // Loaded on first need: clients start servers just to probe them.
    const toolbox = (): Promise<Toolbox> =>
      this.#toolbox ??= import("../tools/toolbox.ts").then(({ Toolbox }) => new Toolbox(workspace));
    this.#server.setRequestHandler(
      ListToolsRequestSchema,
      async () => ({ tools: await (await toolbox()).list() }),
    );
    this.#server.setRequestHandler(
      CallToolRequestSchema,
      async ({ params }, { signal, sendNotification }) => {
        const progressToken = params._meta?.progressToken;
        let progress = 0;
        const ticker = progressToken === undefined ? undefined : setInterval(() => {
          const update = { progressToken, progress: ++progress, message: "waiting for PHP" };
          sendNotification({ method: "notifications/progress", params: update }).catch(() => {});
        }, PROGRESS_EVERY_MS);
        try {
          const client = this.#server.getClientVersion()?.name ?? "unknown";
          const { text, isError } = await (await toolbox()).call(
            params.name,
            params.arguments ?? {},
            { client, signal },
          );
          return { content: [{ type: "text", text }], ...isError && { isError } };
        } finally {
          clearInterval(ticker);
        }
      },
    );
    await this.#server.connect(new StdioServerTransport());
  }

  /** Releases PHP, and ends what we started. */
  async close(): Promise<void> {
    await this.#server.close();
    await (await this.#toolbox)?.close();
  }
}
