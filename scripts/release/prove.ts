import { Failure } from "../../src/failure.ts";
import { connectTo } from "../../src/setup/demo-client.ts";
import { VERSION } from "../../src/version.ts";
import { step } from "./step.ts";

/** Fails unless `command`, in an empty folder, is this version of xdbg and speaks MCP. */
export async function prove(command: readonly string[]): Promise<void> {
  const cwd = await Deno.makeTempDir({ prefix: "xdbg-prove-" });
  const refusal = `Cannot release ${command.join(" ")}:`;
  try {
    const version = await step([...command, "--version"], `${refusal} it does not start.`, { cwd });
    if (version.trim() !== `xdbg ${VERSION}`) {
      throw new Failure(
        `${refusal} its --version is "${version.split("\n")[0]}", not "xdbg ${VERSION}". ` +
          "If DENORT_BIN is set, it must name Deno's compile runtime, denort, and not deno itself.",
      );
    }
    await using server = await connectTo(command, cwd);
    const status = await server.call("status", {});
    if (!status.includes("no session")) {
      throw new Failure(`${refusal} its status tool does not say "no session".\n${status}`);
    }
  } finally {
    await Deno.remove(cwd, { recursive: true });
  }
}
