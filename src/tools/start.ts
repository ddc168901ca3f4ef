import * as z from "zod";
import type { Launch, TriggerSpec } from "../debugger/api.ts";
import { Failure } from "../failure.ts";
import { describeTrouble } from "../project/detect/location.ts";
import { howToTrigger } from "../format/status.ts";
import { resultOfEvent } from "./event-result.ts";
import { launchOptions, text } from "./fields.ts";
import { defineTool, type LastLaunch, type ToolContext } from "./tool.ts";

type LaunchOptions = Omit<Launch, "trigger">;

/** The launch options among a tool's arguments. */
function optionsIn(args: LaunchOptions): LaunchOptions {
  const isOption = (name: string): boolean => name in launchOptions && name !== "timeoutMs";
  return Object.fromEntries(
    Object.entries(args).filter(([name, value]) => isOption(name) && value !== undefined),
  );
}

/** Remembers the launch for `rerun` as soon as it is built, so that a bad option is easy to mend. */
export async function buildLaunch(
  last: LastLaunch,
  { workspace, memory }: ToolContext,
): Promise<Launch> {
  const launch = await last.build();
  const { trouble } = await workspace.project();
  const { trigger } = launch;
  if (trouble && trigger.kind === "command" && !trigger.onHost && !trigger.service) {
    throw new Failure(`Cannot run the command: ${describeTrouble(trouble)}`);
  }
  memory.lastLaunch = last;
  return launch;
}

export async function start(
  trigger: () => TriggerSpec | Promise<TriggerSpec>,
  args: LaunchOptions,
  context: ToolContext,
): Promise<string> {
  const build = async (): Promise<Launch> => ({ ...optionsIn(args), trigger: await trigger() });
  const launch = await buildLaunch({ build, timeoutMs: context.wait.timeoutMs }, context);
  return await resultOfEvent(await context.debugger.launch(launch, context.wait), context);
}

export const commandLine = text.refine((line) => !line.includes("\0"), "must not hold a NUL byte");

const runCommand = defineTool({
  name: "run_command",
  description:
    "Debug a PHP CLI script or test with Xdebug: run a shell command (php script.php, artisan, bin/console, phpunit) in the container. " +
    "Returns the first stop, or the exit code and output with any post-mortem. Options as on request.",
  effect: "evaluates",
  shape: {
    command: commandLine,
    cwd: commandLine.optional(),
    service: commandLine.optional().describe("Another Compose service"),
    background: z.boolean().optional().describe(
      "A queue worker or server: keep debugging it through later launches",
    ),
    host: z.boolean().optional().describe(
      "Run a trigger such as curl on the host, and debug what connects",
    ),
    ...launchOptions,
  },
  forbidden: ({ allowHostCommands }): Record<string, string> =>
    allowHostCommands ? {} : { host: "xdbg must be started with --allow-host-commands" },
  run(args, context) {
    if (args.host && args.service) {
      throw new Failure(
        "Cannot run one command both on the host and in a service. Give host or service.",
      );
    }
    const trigger: TriggerSpec = {
      kind: "command",
      command: args.command,
      cwd: args.cwd,
      service: args.service,
      onHost: args.host,
      background: args.background,
    };
    return start(() => trigger, args, context);
  },
});

const listen = defineTool({
  name: "listen",
  description:
    "Wait for PHP that something else starts with XDEBUG_SESSION=1 (cookie, query or env), and pause at its start. With background, " +
    "return at once and stay armed: scripts run on to a breakpoint, which wait gives. Options as on request.",
  effect: "steers",
  shape: { background: z.boolean().optional(), ...launchOptions },
  async run(args, context) {
    const { background = false } = args;
    const launch = { ...optionsIn(args), trigger: { kind: "listen", background } } as const;
    const event = await context.debugger.launch(launch, context.wait);
    return background
      ? `listening. ${howToTrigger(context.settings)} Then call wait.`
      : await resultOfEvent(event, context);
  },
});

export function lastLaunch({ memory }: ToolContext, action: string): LastLaunch {
  if (memory.lastLaunch) return memory.lastLaunch;
  throw new Failure(
    `Cannot ${action}: there has been no request or command yet. Start with request or run_command.`,
  );
}

const rerun = defineTool({
  name: "rerun",
  description:
    "Repeat the last request or command, as after an edit. Options given replace the earlier ones; [] clears one.",
  effect: "triggers",
  shape: launchOptions,
  async run(args, context) {
    const last = lastLaunch(context, "rerun");
    const wait = {
      ...context.wait,
      timeoutMs: args.timeoutMs ||
        Math.max(last.timeoutMs, args.trace || args.track ? context.wait.timeoutMs : 0),
      endsEarlier: true,
    };
    const build = async (): Promise<Launch> => ({ ...await last.build(), ...optionsIn(args) });
    const launch = await buildLaunch({ build, timeoutMs: wait.timeoutMs }, context);
    return await resultOfEvent(await context.debugger.launch(launch, wait), { ...context, wait });
  },
});

export const START_TOOLS = [runCommand, listen, rerun];
