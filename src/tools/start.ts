import { resolve } from "node:path";
import * as z from "zod";
import type { Launch, TriggerSpec } from "../debugger/api.ts";
import { Failure, messageOf } from "../failure.ts";
import { howToTrigger } from "../format/status.ts";
import { expandHome } from "../host/files.ts";
import { parseHeaderFile, parseHeaderLines } from "../host/header-file.ts";
import type { Header } from "../host/http.ts";
import { resultOfEvent } from "./event-result.ts";
import { describedLaunchOptions, launchOptions, text } from "./fields.ts";
import { defineTool, type LastLaunch, type ToolContext } from "./tool.ts";

const REQUEST_TIMEOUT_MS = 15_000;
const MAX_FILE_BYTES = 256 * 1024 * 1024;

const requestFields = {
  url: text,
  method: z.string().optional(),
  insecure: z.boolean().optional(),
};

type LaunchOptions = Omit<Launch, "trigger">;

/** The launch options among a tool's arguments. */
function optionsIn(args: LaunchOptions): LaunchOptions {
  const isOption = (name: string): boolean => name in launchOptions && name !== "timeoutMs";
  return Object.fromEntries(
    Object.entries(args).filter(([name, value]) => isOption(name) && value !== undefined),
  );
}

export function requestTrigger(
  { url, method, insecure = false }: { url: string; method?: string; insecure?: boolean },
  headers: readonly Header[] = [],
  body?: Uint8Array,
): TriggerSpec {
  const type = body && !headers.some(([name]) => /^content-type$/i.test(name)) && impliedType(body);
  const all: Header[] = type ? [...headers, ["Content-Type", type]] : [...headers];
  return {
    kind: "request",
    request: { url, method: method?.toUpperCase() || "GET", headers: all, body, insecure },
  };
}

/** Without a type PHP leaves `$_POST` empty, and frameworks ignore JSON. */
function impliedType(body: Uint8Array): string | undefined {
  const start = new TextDecoder().decode(body.subarray(0, 100));
  if (/^\s*[[{]/.test(start)) return "application/json";
  return /^[\w%.[\]-]+=/.test(start) ? "application/x-www-form-urlencoded" : undefined;
}

/** Remembers the launch for `rerun` as soon as it is built, so that a bad option is easy to mend. */
export async function buildLaunch(
  last: LastLaunch,
  { workspace, memory }: ToolContext,
): Promise<Launch> {
  const launch = await last.build();
  const { trouble } = await workspace.project();
  if (trouble && launch.trigger.kind === "command" && !launch.trigger.onHost) {
    throw new Failure(`Cannot run the command: ${trouble}`);
  }
  memory.lastLaunch = last;
  return launch;
}

async function start(
  trigger: () => TriggerSpec | Promise<TriggerSpec>,
  args: LaunchOptions,
  context: ToolContext,
): Promise<string> {
  const build = async (): Promise<Launch> => ({ ...optionsIn(args), trigger: await trigger() });
  const launch = await buildLaunch({ build, timeoutMs: context.wait.timeoutMs }, context);
  return await resultOfEvent(await context.debugger.launch(launch, context.wait), context);
}

const request = defineTool({
  name: "request",
  description:
    "Send an HTTP request to the PHP app under the debugger. Returns the first stop (source, variables, " +
    "stack) or the response. A 5xx brings a post-mortem unasked: the exception and the variables at the throw.",
  effect: "triggers",
  defaultTimeoutMs: REQUEST_TIMEOUT_MS,
  shape: {
    ...requestFields,
    headers: z.union([z.record(z.string(), z.coerce.string()), z.array(z.string())]).optional()
      .describe('Object, or ["Name: value"]'),
    body: z.string().optional(),
    ...describedLaunchOptions,
  },
  run(args, context) {
    const { headers = [], body } = args;
    const given = Array.isArray(headers) ? parseHeaderLines(headers) : Object.entries(headers);
    const trigger = requestTrigger(
      args,
      given,
      body === undefined ? undefined : new TextEncoder().encode(body),
    );
    return start(() => trigger, args, context);
  },
});

async function readGivenFile(argument: string, path: string, root: string): Promise<Uint8Array> {
  const absolute = resolve(root, expandHome(path, Deno.env.toObject()));
  try {
    const { isFile, size } = await Deno.stat(absolute);
    if (!isFile) throw new Failure("it is not a file");
    if (size > MAX_FILE_BYTES) throw new Failure("it is over 256 MiB");
    return await Deno.readFile(absolute);
  } catch (error) {
    const cause = error instanceof Deno.errors.NotFound
      ? "there is no such file"
      : messageOf(error);
    throw new Failure(
      `Cannot read ${argument} ${absolute}: ${cause}. Give a host path, absolute or relative to the project.`,
    );
  }
}

const requestFromFiles = defineTool({
  name: "request_from_files",
  description:
    "As request, with headers (Name: Value lines or JSON) and body from host files. Header secrets are masked in all results.",
  effect: "triggers",
  defaultTimeoutMs: REQUEST_TIMEOUT_MS,
  shape: {
    ...requestFields,
    headers_file: z.string().optional(),
    body_file: z.string().optional(),
    ...launchOptions,
  },
  run(args, context) {
    const { settings: { root }, secrets } = context;
    const trigger = async (): Promise<TriggerSpec> => {
      const headers = args.headers_file
        ? parseHeaderFile(await readGivenFile("headers_file", args.headers_file, root))
        : [];
      secrets.learn(headers);
      return requestTrigger(
        args,
        headers,
        args.body_file ? await readGivenFile("body_file", args.body_file, root) : undefined,
      );
    };
    return start(trigger, args, context);
  },
});

export const commandLine = text.refine((line) => !line.includes("\0"), "must not hold a NUL byte");

const runCommand = defineTool({
  name: "run_command",
  description:
    "Run a shell command (php script.php, bin/console, phpunit) in the container under the debugger. " +
    "Returns the first stop, or the exit code and output with any post-mortem. Options as on request.",
  effect: "evaluates",
  shape: {
    command: commandLine,
    cwd: commandLine.optional(),
    host: z.boolean().optional().describe(
      "Run a trigger such as curl on the host, and debug what connects",
    ),
    ...launchOptions,
  },
  forbidden: ({ allowHostCommands }): Record<string, string> =>
    allowHostCommands ? {} : { host: "xdbg must be started with --allow-host-commands" },
  run(args, context) {
    const trigger: TriggerSpec = {
      kind: "command",
      command: args.command,
      cwd: args.cwd,
      onHost: args.host,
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
    const { dbgPort, triggerValue } = context.settings;
    const launch = { ...optionsIn(args), trigger: { kind: "listen", background } } as const;
    const event = await context.debugger.launch(launch, context.wait);
    return background
      ? `listening. ${howToTrigger(dbgPort, triggerValue)} Then call wait.`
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
      timeoutMs: args.timeoutMs || last.timeoutMs,
      endsEarlier: true,
    };
    const build = async (): Promise<Launch> => ({ ...await last.build(), ...optionsIn(args) });
    const launch = await buildLaunch({ build, timeoutMs: wait.timeoutMs }, context);
    return await resultOfEvent(await context.debugger.launch(launch, wait), { ...context, wait });
  },
});

export const START_TOOLS = [request, requestFromFiles, runCommand, listen, rerun];
