import { resolve } from "node:path";
import * as z from "zod";
import type { LaunchOptions } from "../debugger/launch/prepare.ts";
import type { Trigger } from "../debugger/launch/trigger.ts";
import { Failure, messageOf } from "../failure.ts";
import { howToTrigger } from "../format/status.ts";
import { expandHome } from "../host/files.ts";
import { parseHeaderFile, parseHeaderLines } from "../host/header-file.ts";
import type { Header } from "../host/http.ts";
import { describedLaunchOptions, launchOptions, text } from "./fields.ts";
import { tell } from "./event-result.ts";
import { type Context, defineTool, type Launch } from "./tool.ts";

const REQUEST_TIMEOUT_MS = 15_000;
const MAX_FILE_BYTES = 256 * 1024 * 1024;

const requestFields = {
  url: text,
  method: z.string().optional(),
  insecure: z.boolean().optional(),
};

function optionsIn(
  { breakpoints, log, stopOnEntry, stopOnException, record, others }: LaunchOptions,
): LaunchOptions {
  const options = { breakpoints, log, stopOnEntry, stopOnException, record, others };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

export function requestTrigger(
  { url, method, insecure = false }: { url: string; method?: string; insecure?: boolean },
  headers: readonly Header[] = [],
  body?: Uint8Array,
): Trigger {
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

/** Remembers the launch for `rerun` as soon as it has a trigger, so that a bad option is easy to mend. */
export async function resolveTrigger(
  launch: Launch,
  { workspace, memory }: Context,
): Promise<Trigger> {
  const trigger = await launch.trigger();
  const { trouble } = await workspace.project();
  if (trouble && trigger.kind === "command" && !trigger.onHost) {
    throw new Failure(`Cannot run the command: ${trouble}`);
  }
  memory.lastLaunch = launch;
  return trigger;
}

async function start(
  trigger: Launch["trigger"],
  options: LaunchOptions,
  context: Context,
  endsEarlier = false,
): Promise<string> {
  const launch = { trigger, options, timeoutMs: context.wait.timeoutMs };
  const news = await context.debugger.launch(await resolveTrigger(launch, context), options, {
    ...context.wait,
    endsEarlier,
  });
  return await tell(news, context);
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
    return start(() => Promise.resolve(trigger), optionsIn(args), context);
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
    const trigger = async (): Promise<Trigger> => {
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
    return start(trigger, optionsIn(args), context);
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
    const trigger: Trigger = {
      kind: "command",
      command: args.command,
      cwd: args.cwd,
      onHost: args.host,
    };
    return start(() => Promise.resolve(trigger), optionsIn(args), context);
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
    const news = await context.debugger.launch(
      { kind: "listen", background },
      optionsIn(args),
      context.wait,
    );
    return background
      ? `listening. ${howToTrigger(dbgPort, triggerValue)} Then call wait.`
      : await tell(news, context);
  },
});

export function lastLaunch({ memory }: Context, action: string): Launch {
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
  run(args, context) {
    const last = lastLaunch(context, "rerun");
    const wait = { ...context.wait, timeoutMs: args.timeoutMs || last.timeoutMs };
    return start(
      last.trigger,
      { ...last.options, ...optionsIn(args) },
      { ...context, wait },
      true,
    );
  },
});

export const START_TOOLS = [request, requestFromFiles, runCommand, listen, rerun];
