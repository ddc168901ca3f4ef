import { join } from "node:path";
import { Failure } from "../failure.ts";
import { connectTo } from "./demo-client.ts";
import { describePhp, LOOPBACK, servePhp } from "./demo-php.ts";
import { writeShop } from "./demo-shop.ts";
import { type DemoStep, story } from "./demo-story.ts";
import { ownCommand } from "./init/launcher.ts";

/** Finds and fixes the bug in a temporary copy of the example, through a real xdbg server. */
export async function demo(print: (text: string) => void, signal: AbortSignal): Promise<void> {
  const versions = await describePhp(signal);
  await using cleanUp = new AsyncDisposableStack();
  const root = await Deno.realPath(await Deno.makeTempDir({ prefix: "xdbg-demo-" }));
  cleanUp.defer(() => Deno.remove(root, { recursive: true }));
  await writeShop(root);
  const { url, dbgPort } = cleanUp.use(await servePhp(root, signal));
  const flags = [
    `--local-root=${root}`,
    "--container-exec=",
    `--dbg-host=${LOOPBACK}`,
    `--dbg-port=${dbgPort}`,
  ];
  const xdbg = cleanUp.use(await connectTo([...ownCommand(), "mcp", ...flags], root));

  print(`Debugging the example shop on ${versions}. Each → is a real MCP call.`);
  const steps = story(url);
  for (const step of steps) {
    print(`\n# ${step.why}\n→ ${step.tool} ${JSON.stringify(step.args)}`);
    for (const [file, text] of Object.entries(step.edits ?? {})) {
      await Deno.writeTextFile(join(root, file), text);
    }
    const result = await xdbg.call(step.tool, step.args, signal);
    print(result.replace(/^(?=.)/gm, "  "));
    check(step, result);
  }
  print(`\nFound and fixed in ${steps.length} calls. To debug your own project: xdbg init`);
}

function check({ tool, shows }: DemoStep, result: string): void {
  const missing = shows.find((text) => !result.includes(text));
  if (missing === undefined) return;
  throw new Failure(
    `Cannot finish the demo: the result of ${tool} does not show ${missing}. ` +
      "If it gives no cause, report this output as a bug.",
  );
}
