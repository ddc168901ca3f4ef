import { shellQuote } from "../host/shell.ts";
import type { Tool } from "../tools/tool.ts";
import { CURL_FLAGS } from "./curl-flags.ts";
import { type Arguments, type Flag, type Subcommand, UsageFailure } from "./flags.ts";
import { openWorkspace, SETTING_FLAGS } from "./setting-flags.ts";

const DEFAULT_MAX_STOPS = 10;

const DEBUG_FLAGS: Record<string, Flag> = {
  break: {
    value: "PLACE",
    repeatable: true,
    help: "Report at file:line or a function, with an optional ' if CONDITION'",
  },
  log: {
    value: "'PLACE TEXT'",
    repeatable: true,
    help: "Print values at each pass: 'src/Cart.php:42 sum={$sum}'",
  },
  "stop-on-exception": {
    optionalValue: "CLASS",
    help: "Report at each throw in project code, or of that class",
  },
  record: {
    value: "SUBJECT",
    help: "List each statement of a function or file, with what it changed",
  },
  trace: { help: "Print the project's calls in order, with their values" },
  track: {
    value: "TEXT",
    repeatable: true,
    help: "Print where this text or number came from, was lost, and went out",
  },
  writes: {
    value: "NAME",
    repeatable: true,
    help: "Print each write to $name, ->name or ['name']",
  },
  calls: { value: "NAME", repeatable: true, help: "Print each call of a function or method" },
  hook: {
    value: "NAME",
    repeatable: true,
    help: "Print what each callback of a filter, action, event or 'middleware' did",
  },
  "max-stops": { value: "N", help: `Report at most this many stops (${DEFAULT_MAX_STOPS})` },
  show: {
    value: "STREAM",
    repeatable: true,
    help: "Print all of body, headers, stdout, stderr, log, errors, sql or effects at the end",
  },
};

async function debugOnce(
  tool: string | Tool,
  trigger: Record<string, unknown>,
  args: Arguments,
): Promise<number> {
  const { flags } = args;
  const [given = String(DEFAULT_MAX_STOPS)] = flags["max-stops"] ?? [];
  if (!/^\d+$/.test(given)) {
    throw new UsageFailure(`--max-stops must be a whole number, not "${given}".`);
  }
  const unknown = flags.show?.find((stream) =>
    !/^(body|headers|stdout|stderr|log|errors|sql|effects)$/.test(stream)
  );
  if (unknown !== undefined) {
    throw new UsageFailure(
      `--show takes body, headers, stdout, stderr, log, errors, sql or effects, not "${unknown}".`,
    );
  }
  const workspace = openWorkspace(args);
  const { runToEnd } = await import("./run-to-end.ts");
  const questions = [
    ...flags.trace ? [{}] : [],
    ...["track", "writes", "calls", "hook"].flatMap((name) =>
      (flags[name] ?? []).map((subject) => {
        if (subject.trim() === "") throw new UsageFailure(`--${name} must not be empty.`);
        return { [name]: subject };
      })
    ),
  ];
  const options = {
    trace: questions.length > 0 || undefined,
    breakpoints: flags.break,
    log: flags.log,
    record: flags.record?.[0],
    stopOnException: flags["stop-on-exception"]?.[0],
  };
  return await runToEnd(workspace, {
    tool,
    args: { ...trigger, ...options },
    maxStops: Number(given),
    questions,
    streams: flags.show ?? [],
  });
}

export const runCommand: Subcommand = {
  name: "run",
  usage: "[options] -- COMMAND",
  summary: "Debug one command in the container, and exit with its code",
  flags: { ...DEBUG_FLAGS, cwd: { value: "DIR", help: "The folder to run in" }, ...SETTING_FLAGS },
  takesPositionals: true,
  run(args) {
    const [first, ...rest] = args.positionals;
    if (first === undefined) {
      throw new UsageFailure(
        "Give the command after --, as in: xdbg run -- php bin/console app:sync",
      );
    }
    // One word is a shell line, so that it can hold a pipe. Several are the words themselves.
    const command = rest.length === 0 ? first : args.positionals.map(quoteWord).join(" ");
    return debugOnce("run_command", { command, cwd: args.flags.cwd?.[0] }, args);
  },
};

function quoteWord(word: string): string {
  const [, assignment = "", value = ""] = /^(\w+=)?(.*)$/s.exec(word) ?? [];
  return assignment + shellQuote(value);
}

export const requestCommand: Subcommand = {
  name: "request",
  usage: "[options] URL",
  summary: "Debug one HTTP request. It takes curl's flags, so a browser's \"Copy as cURL\" runs",
  flags: { ...CURL_FLAGS, ...DEBUG_FLAGS, ...SETTING_FLAGS },
  takesPositionals: true,
  async run(args) {
    const { flags, positionals } = args;
    const [url, ...more] = [...flags.url ?? [], ...positionals];
    if (url === undefined || more.length > 0) {
      throw new UsageFailure("Give one URL, as in: xdbg request http://localhost:8080/orders");
    }
    const { tool, saveCookies } = await (await import("./curl.ts")).prepareCurl(args, url);
    const show = [
      ...new Set([...flags.include || flags.head ? ["headers"] : [], ...flags.show ?? []]),
    ];
    const code = await debugOnce(tool, { url }, { ...args, flags: { ...flags, show } });
    await saveCookies();
    return code;
  },
};
