// @ts-types="@modelcontextprotocol/sdk/client/index"
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
// @ts-types="@modelcontextprotocol/sdk/client/stdio"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { Failure, messageOf } from "../failure.ts";
import { VERSION } from "../version.ts";

export interface DemoClient extends AsyncDisposable {
  /** The text of the result, also of one that is an error. */
  call(tool: string, args: Record<string, unknown>, signal?: AbortSignal): Promise<string>;
}

/** Starts an xdbg server and connects to it, as an agent's host would. */
export async function connectTo(argv: readonly string[], cwd: string): Promise<DemoClient> {
  const [command = "", ...args] = argv;
  // The user's own settings, such as XDBG_READ_ONLY, are meant for their projects.
  const env = Object.entries(Deno.env.toObject()).filter(([name]) => !name.startsWith("XDBG_"));
  const client = new Client({ name: "xdbg-demo", version: VERSION });
  const broken = (error: unknown): never => {
    throw new Failure(
      `Cannot talk to the xdbg server: ${messageOf(error)}. Check that this starts: ${
        argv.join(" ")
      }`,
    );
  };
  await client.connect(
    new StdioClientTransport({ command, args, cwd, env: Object.fromEntries(env) }),
  ).catch(broken);
  return {
    async call(name, args, signal): Promise<string> {
      const result = await client.callTool({ name, arguments: args }, undefined, { signal })
        .catch(broken);
      const { content } = CallToolResultSchema.parse(result);
      return content.flatMap((part) => part.type === "text" ? part.text : []).join("\n");
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
