import process from "node:process";
import type { Run } from "../debugger/launch/run.ts";
import type { Workspace } from "../project/workspace.ts";
import { MAX_TIMEOUT_MS } from "../tools/fields.ts";
import { type Result, Toolbox } from "../tools/toolbox.ts";
import { untilShutdown } from "./shutdown.ts";

const INTERRUPTED = 130;

export interface Play {
  readonly tool: string;
  readonly args: Record<string, unknown>;
  readonly maxStops: number;
  /** To print in full at the end. */
  readonly streams: readonly string[];
}

/** Makes the calls that an agent would, from the launch to the outcome, and gives the exit code. */
export async function runToEnd(workspace: Workspace, play: Play): Promise<number> {
  const toolbox = new Toolbox(workspace);
  return await untilShutdown(drive(toolbox, play), () => toolbox.close()) ?? INTERRUPTED;
}

async function drive(toolbox: Toolbox, { tool, args, maxStops, streams }: Play): Promise<number> {
  const { roster, breakpoints } = toolbox.debugger;
  const call = (name: string, given: Record<string, unknown> = {}): Promise<Result> =>
    toolbox.call(
      name,
      Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
      { client: "shell" },
    );
  const printPages = async (name: string, given: Record<string, unknown>): Promise<void> => {
    for (let page = 1, hasNext = true; hasNext; page++) {
      const { text } = await call(name, { ...given, page });
      const [, content = text, next] =
        /^(.*)\n\(page \d+ of \d+(; next: page \d+)?\)$/s.exec(text) ?? [];
      console.log(content);
      hasNext = next !== undefined;
    }
  };

  let result = await call(tool, { ...args, timeoutMs: MAX_TIMEOUT_MS });
  for (
    let stops = 0;
    roster.told && !roster.told.isReported;
    result = await call("run", { timeoutMs: MAX_TIMEOUT_MS })
  ) {
    if (!result.text.startsWith("break") || ++stops > maxStops + 1) continue;
    if (stops <= maxStops) console.log(`${result.text}\n`);
    else {
      console.log(`(further stops are not reported: --max-stops is ${maxStops})\n`);
      for (const { id, log } of breakpoints.all()) {
        if (!log) await call("breakpoint_remove", { id });
      }
    }
  }
  (result.isError ? console.error : console.log)(result.text);
  const run = roster.told;
  if (run?.recording?.steps.length) await printPages("history", {});
  if (run) { for (const stream of streams) await printPages("output", { stream }); }
  return exitCodeOf(run, result);
}

function exitCodeOf(run: Run | undefined, { isError }: Result): number {
  const exit = run?.action?.kind === "command" ? run.action.exit : undefined;
  const { signals } = process.getBuiltinModule("node:os").constants;
  const signal = Object.entries(signals).find(([name]) => name === exit?.signal)?.[1];
  return signal ? 128 + signal : exit?.code ?? Number(isError);
}
