import process from "node:process";
import { addressShell } from "../audience.ts";
import type { RunView } from "../debugger/api.ts";
import { plural } from "../format/text.ts";
import type { Workspace } from "../project/workspace.ts";
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from "../tools/fields.ts";
import type { Tool } from "../tools/tool.ts";
import { Toolbox, type ToolResult } from "../tools/toolbox.ts";
import { adviseCwd } from "./cwd-advice.ts";
import { withProgress } from "./progress.ts";
import { INTERRUPTED, untilShutdown } from "./shutdown.ts";

export interface ShellRun {
  readonly tool: string | Tool;
  readonly args: Record<string, unknown>;
  readonly maxStops: number;
  /** The arguments of each call of `trace` to make at the end. */
  readonly questions: readonly Record<string, unknown>[];
  /** The streams to print in full at the end. */
  readonly streams: readonly string[];
}

/** Makes the calls that an agent would, from the launch to the outcome, and gives the exit code. */
export async function runToEnd(workspace: Workspace, shellRun: ShellRun): Promise<number> {
  addressShell();
  const toolbox = new Toolbox(workspace);
  return await untilShutdown(drive(toolbox, workspace, shellRun), () => toolbox.close()) ??
    INTERRUPTED;
}

async function drive(
  toolbox: Toolbox,
  workspace: Workspace,
  { tool, args, maxStops, questions, streams }: ShellRun,
): Promise<number> {
  const { debugger: own } = toolbox;
  const call = (name: string | Tool, given: Record<string, unknown>): Promise<ToolResult> =>
    withProgress(
      toolbox.call(
        name,
        Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
        { client: "shell", isUnpaged: true },
      ),
      () => describeProgress(own.currentRun()),
    );

  let result = await call(tool, { ...args, timeoutMs: MAX_TIMEOUT_MS });
  for (let stops = 0;; result = await call("run", { timeoutMs: MAX_TIMEOUT_MS })) {
    const { lastEvent } = own.status();
    if (!lastEvent || lastEvent === "outcome") break;
    if (lastEvent !== "stop" || ++stops > maxStops + 1) continue;
    if (stops <= maxStops) console.log(`${result.text}\n`);
    else {
      console.log(`(further stops are not reported: --max-stops is ${maxStops})\n`);
      for (const { id, log } of await own.breakpoints.list({ timeoutMs: DEFAULT_TIMEOUT_MS })) {
        if (!log) await call("breakpoint_remove", { id });
      }
    }
  }
  (result.isError ? console.error : console.log)(result.text);
  const run = own.currentRun();
  const advice = run && adviseCwd(run, (await workspace.settings()).root);
  if (advice) console.error(advice);
  if (run?.reports.steps.recording?.steps.length) {
    console.log((await call("history", { page: 1 })).text);
  }
  // The outcome has said why a run has no trace.
  for (const question of run?.reports.trace?.files.length ? questions : []) {
    const { text, isError } = await call("trace", question);
    (isError ? console.error : console.log)(text);
  }
  for (const stream of run ? streams : []) console.log((await call("output", { stream })).text);
  return exitCodeOf(run, result);
}

function describeProgress(run: RunView | undefined): string {
  if (!run) return "starting";
  if (run.hasEnded) return "reading what PHP left";
  if (run.connections === 0) return "waiting for PHP";
  const { total } = run.reports.log;
  return total > 0 ? `running, ${plural(total, "log line")}` : "running";
}

function exitCodeOf(run: RunView | undefined, { isError }: ToolResult): number {
  const exit = run?.result?.kind === "command" ? run.result.exit : undefined;
  const { signals } = process.getBuiltinModule("node:os").constants;
  const signal = Object.entries(signals).find(([name]) => name === exit?.signal)?.[1];
  return signal ? 128 + signal : exit?.code ?? Number(isError);
}
