import * as z from "zod";
import { MAX_STEPS, type StepMotion } from "../debugger/api.ts";
import { Failure } from "../failure.ts";
import { formatDebuggerStatus, formatPauseRefusal } from "../format/status.ts";
import { formatStop } from "../format/stop.ts";
import { clip, lines } from "../format/text.ts";
import { resultOfEvent } from "./event-result.ts";
import { positive, text, timeoutMs } from "./fields.ts";
import { defineTool, type Tool, type ToolContext, unlessEvaluating } from "./tool.ts";

const status = defineTool({
  name: "status",
  description: "State, place, sessions and settings. Never waits. session chooses the current one.",
  effect: "looks",
  shape: { session: positive.optional() },
  run({ session }, context) {
    const settings = context.workspace.describe().map(({ name, value, source }) =>
      `${name} = ${clip(value, 200)} (${source})`
    );
    return lines(
      formatDebuggerStatus(context.debugger.status(session)),
      session === undefined && settings,
    );
  },
});

const run = defineTool({
  name: "run",
  description: "Resume until the next stop, or the end with the response or output.",
  effect: "steers",
  shape: { to: text.optional().describe("file:line"), timeoutMs },
  async run({ to }, context) {
    const event = await context.debugger.control.resume({ motion: "run", to }, context.wait);
    return lines(
      await resultOfEvent(event, context),
      to && event.kind === "outcome" && `${to} was not reached.`,
    );
  },
});

function stepTool(motion: StepMotion, description: string): Tool {
  const shape = {
    count: positive.max(MAX_STEPS).optional(),
    until: text.optional(),
    skipVendor: z.boolean().optional(),
    timeoutMs,
  };
  const { skipVendor: _, ...plain } = shape;
  return defineTool({
    name: motion,
    description,
    effect: "steers",
    shape: motion === "step_into" ? shape : plain,
    forbidden: unlessEvaluating("until"),
    run: async (args, context) =>
      await resultOfEvent(
        await context.debugger.control.resume({ ...args, motion }, context.wait),
        context,
      ),
  });
}

const wait = defineTool({
  name: "wait",
  description: "Wait for the next stop or outcome.",
  effect: "looks",
  shape: { timeoutMs },
  run: async (_, context) =>
    await resultOfEvent(await context.debugger.control.wait(context.wait), context),
});

const pause = defineTool({
  name: "pause",
  description: "Interrupt running PHP to see where it is.",
  effect: "steers",
  shape: { timeoutMs },
  async run(_, context) {
    const result = await context.debugger.control.pause(context.wait);
    if (result.kind === "impossible") throw new Failure(formatPauseRefusal(result));
    if (result.kind === "stop") return formatStop(result, true);
    if (result.kind !== "pending") return await resultOfEvent(result, context);
    return "running: PHP is inside a blocking call, such as a query, and will pause when that returns. Call wait, or stop.";
  },
});

async function leave(how: "detach" | "stop", context: ToolContext): Promise<string> {
  const result = await context.debugger.control.leave(how, context.wait);
  switch (result.kind) {
    case "nothing":
      return `${how === "stop" ? "stopped" : "detached"} (no session)`;
    case "abandoned":
      return "stopped waiting: the request was dropped, but its script has no debug session, so it may run on.";
    case "lingering": {
      const { pid, sapi } = result.session;
      return `running: pid ${pid} (${sapi}) may be a whole server or is not ours, so it was not signalled. ` +
        "The script will be stopped at its next break; if it loops for ever, restart that server.";
    }
    case "outcome":
      return await resultOfEvent(result, context);
    default:
      return how === "stop" ? "stopped" : "detached; the script runs on. wait gives its outcome.";
  }
}

const detach = defineTool({
  name: "detach",
  description: "Let the script finish undebugged, and stop listening.",
  effect: "steers",
  shape: {},
  run: (_, context) => leave("detach", context),
});

const stop = defineTool({
  name: "stop",
  description: "End the script now, paused or running.",
  effect: "triggers",
  shape: {},
  run: (_, context) => leave("stop", context),
});

export const CONTROL_TOOLS = [
  status,
  run,
  stepTool(
    "step_over",
    "Run the current statement and show what changed. With count, or until (a PHP expression), take many steps and list each line's changes.",
  ),
  stepTool(
    "step_into",
    "As step_over, but enter calls. skipVendor passes on to the next project line.",
  ),
  stepTool("step_out", "Run until the current function returns, and show its value."),
  wait,
  pause,
  detach,
  stop,
];
