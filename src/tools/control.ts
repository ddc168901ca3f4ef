import * as z from "zod";
import { locate } from "../debugger/breakpoints/site.ts";
import { parsePlace } from "../debugger/breakpoints/spec.ts";
import { dismiss } from "../debugger/run/dismissal.ts";
import type { Session } from "../debugger/session/session.ts";
import { MAX_STEPS, type StepMotion } from "../debugger/session/goal.ts";
import { Failure } from "../failure.ts";
import { describeTrigger, sessionRows } from "../format/status.ts";
import { at, clip, lines } from "../format/text.ts";
import { positive, text, timeoutMs } from "./fields.ts";
import { tell } from "./event-result.ts";
import { type Context, defineTool, type Tool, unlessEvaluating } from "./tool.ts";

const status = defineTool({
  name: "status",
  description: "State, place, sessions and settings. Never waits. session chooses the current one.",
  effect: "looks",
  shape: { session: positive.optional() },
  run({ session: chosen }, { debugger: { roster, breakpoints }, workspace }) {
    if (chosen !== undefined) roster.choose(chosen);
    const { session, state } = roster;
    const place = session?.state.kind === "paused" ? at(session.state.stop.place) : "-";
    const settings = workspace.describe().map(({ name, value, source }) =>
      `${name} = ${clip(value, 200)} (${source})`
    );
    return lines(
      `state: ${state}, place: ${place}, breakpoints: ${breakpoints.all().length}`,
      state === "stopping" && "A run has ended: wait gives its outcome.",
      sessionRows(roster.runs.flatMap(({ live }) => live), session),
      roster.unattended.filter((run) => run !== roster.active).map(({ number, plan }) =>
        `run ${number} (${
          describeTrigger(plan.trigger)
        }) was detached and still runs: stop ends it when nothing else is under way`
      ),
      chosen === undefined && settings,
    );
  },
});

const run = defineTool({
  name: "run",
  description: "Resume until the next stop, or the end with the response or output.",
  effect: "steers",
  shape: { to: text.optional().describe("file:line"), timeoutMs },
  async run({ to }, context) {
    const site = to === undefined
      ? undefined
      : await locate(parsePlace(to), await context.debugger.codebase());
    const order = { motion: "run", to: site?.kind === "line" ? site.place : undefined } as const;
    const news = await context.debugger.resume(order, context.wait);
    return lines(
      await tell(news, context),
      to && news.kind === "outcome" && `${to} was not reached.`,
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
      await tell(await context.debugger.resume({ ...args, motion }, context.wait), context),
  });
}

const wait = defineTool({
  name: "wait",
  description: "Wait for the next stop or outcome.",
  effect: "looks",
  shape: { timeoutMs },
  async run(_, context) {
    const { session } = context.debugger.roster;
    const isRepeat = session?.state.kind === "paused" && session.isReported;
    return await tell(await context.debugger.wait(context.wait), context, { inFull: isRepeat });
  },
});

function whyNoPause({ engine, process, isOurCommand }: Session): string {
  const socket = engine.can.hasControlSocket
    ? "Xdebug's control socket is off or out of reach (set xdebug.control_socket=time)"
    : `Xdebug ${engine.info.xdebugVersion} has no control socket (3.3 has)`;
  const signal = isOurCommand
    ? "this PHP lacks pcntl"
    : `a signal works only for run_command, not for this ${process?.sapi} process`;
  return `Cannot pause: ${socket}, and ${signal}. The script runs on: call wait, or stop and rerun with a breakpoint or log in the suspected loop.`;
}

const pause = defineTool({
  name: "pause",
  description: "Interrupt running PHP to see where it is.",
  effect: "steers",
  shape: { timeoutMs },
  async run(_, context) {
    const result = await context.debugger.pause(context.wait);
    if (result.kind === "impossible") throw new Failure(whyNoPause(result.session));
    if (result.kind !== "pending") return await tell(result, context, { inFull: true });
    return "running: PHP is inside a blocking call, such as a query, and will pause when that returns. Call wait, or stop.";
  },
});

async function leave(how: "detach" | "stop", context: Context): Promise<string> {
  const result = await dismiss(context.debugger.roster, how);
  switch (result.kind) {
    case "nothing":
      return `${how === "stop" ? "stopped" : "detached"} (no session)`;
    case "abandoned":
      return "stopped waiting: the request was dropped, but its script has no debug session, so it may run on.";
    case "lingering": {
      const { engine, process } = result.session;
      return `running: pid ${engine.info.pid} (${process?.sapi}) may be a whole server or is not ours, so it was not signalled. ` +
        "The script will be stopped at its next break; if it loops for ever, restart that server.";
    }
    case "outcome":
      return await tell(result, context);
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
