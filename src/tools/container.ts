import { Failure } from "../failure.ts";
import { lines } from "../format/text.ts";
import { type Finished, runProcess } from "../host/process.ts";
import { hostShell, isHostProgram, shellQuote } from "../host/shell.ts";
import { timeoutMs } from "./fields.ts";
import { defineTool, type Tool, type ToolContext } from "./tool.ts";

/** Some switches rebuild or recreate the container. */
const SWITCH_TIMEOUT_MS = 120_000;
const OUTPUT_KEPT = 3000;

async function runSwitch(
  command: string,
  { settings: { root }, workspace, wait }: ToolContext,
): Promise<Finished> {
  const isOneWord = /^[\w@%+=:,./-]+$/.test(command);
  if (!isOneWord || isHostProgram(command, root)) {
    return await runProcess(hostShell(command), { cwd: root, ...wait });
  }
  return await (await workspace.project()).container.run(shellQuote(command), wait);
}

function switchTool(action: "status" | "enable" | "disable", description: string): Tool {
  return defineTool({
    name: `container_${action}`,
    description,
    effect: action === "status" ? "looks" : "triggers",
    defaultTimeoutMs: SWITCH_TIMEOUT_MS,
    shape: { timeoutMs },
    unavailable: ({ switches }) =>
      switches[action] ? undefined : `xdbg must be started with --xdebug-${action}-cmd`,
    async run(_, context) {
      const command = context.settings.switches[action]?.trim() ?? "";
      const { code, stdout, stderr, timedOut } = await runSwitch(command, context);
      const whole = lines(stdout.trim(), stderr.trim());
      const output = whole.length > OUTPUT_KEPT
        ? `(${whole.length - OUTPUT_KEPT} earlier characters left out)\n…${
          whole.slice(-OUTPUT_KEPT)
        }`
        : whole;
      if (action !== "status") context.workspace.forget();
      if (code === 0 && !timedOut) return output || "done (no output)";
      const how = timedOut
        ? "did not finish in time, and was ended. Give a longer timeoutMs."
        : `failed with exit code ${code}. Check --xdebug-${action}-cmd.`;
      throw new Failure(lines(`${command} ${how}`, output));
    },
  });
}

export const CONTAINER_TOOLS = [
  switchTool("status", "Whether Xdebug is on in the container."),
  switchTool("enable", "Switch Xdebug on in the container."),
  switchTool("disable", "Switch Xdebug off in the container."),
];
