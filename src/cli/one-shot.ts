import { shellQuote } from "../host/shell.ts";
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
  "stop-on-exception": { help: "Report at each throw in project code" },
  record: {
    value: "SUBJECT",
    help: "List each statement of a function or file, with what it changed",
  },
  "max-stops": { value: "N", help: `Report at most this many stops (${DEFAULT_MAX_STOPS})` },
  show: {
    value: "STREAM",
    repeatable: true,
    help: "Print all of body, headers, stdout, stderr, log or errors at the end",
  },
};

async function debugOnce(
  tool: string,
  trigger: Record<string, unknown>,
  args: Arguments,
): Promise<number> {
  const { flags } = args;
  const [given = String(DEFAULT_MAX_STOPS)] = flags["max-stops"] ?? [];
  if (!/^\d+$/.test(given)) {
    throw new UsageFailure(`--max-stops must be a whole number, not "${given}".`);
  }
  const unknown = flags.show?.find((stream) =>
    !/^(body|headers|stdout|stderr|log|errors)$/.test(stream)
  );
  if (unknown !== undefined) {
    throw new UsageFailure(
      `--show takes body, headers, stdout, stderr, log or errors, not "${unknown}".`,
    );
  }
  const workspace = openWorkspace(args);
  const { runToEnd } = await import("./run-to-end.ts");
  const options = {
    breakpoints: flags.break,
    log: flags.log,
    record: flags.record?.[0],
    stopOnException: flags["stop-on-exception"] && true,
  };
  return await runToEnd(workspace, {
    tool,
    args: { ...trigger, ...options },
    maxStops: Number(given),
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
  summary: "Debug one HTTP request",
  flags: {
    request: { short: "X", value: "METHOD", help: "The method (GET, or POST with -d)" },
    header: {
      short: "H",
      value: "'NAME: VALUE'",
      repeatable: true,
      help: "A header, or @FILE for a file of them, whose values are masked",
    },
    data: {
      short: "d",
      value: "BODY",
      repeatable: true,
      help: "The body, or @FILE. Several are joined with &",
    },
    insecure: { short: "k", help: "Skip the check of the TLS certificate" },
    ...DEBUG_FLAGS,
    ...SETTING_FLAGS,
  },
  takesPositionals: true,
  async run(args) {
    const { flags: { request, header = [], data, insecure }, positionals: [url, ...more] } = args;
    if (url === undefined || more.length > 0) {
      throw new UsageFailure("Give one URL, as in: xdbg request http://localhost:8080/orders");
    }
    const base = {
      url,
      method: request?.[0] ?? (data ? "POST" : "GET"),
      insecure: insecure && true,
    };
    const [headersFile, bodyFile] = await Promise.all([
      fileIn(header, "-H"),
      fileIn(data ?? [], "-d"),
    ]);
    if (headersFile && data && !bodyFile) {
      throw new UsageFailure("With -H @FILE, give the body as -d @FILE too.");
    }
    if (headersFile || (bodyFile && header.length === 0)) {
      return await debugOnce("request_from_files", {
        ...base,
        headers_file: headersFile,
        body_file: bodyFile,
      }, args);
    }
    return await debugOnce("request", {
      ...base,
      headers: header,
      body: bodyFile ? await readText(bodyFile) : data?.join("&"),
    }, args);
  },
};

async function fileIn(values: readonly string[], flag: string): Promise<string | undefined> {
  const path = values.find((value) => value.startsWith("@"))?.slice(1);
  if (path !== undefined && values.length > 1) {
    throw new UsageFailure(`${flag} @FILE must be the only ${flag}. Put the rest into the file.`);
  }
  return path && await Deno.realPath(path).catch(() => {
    throw new UsageFailure(`${flag} @${path}: there is no such file.`);
  });
}

async function readText(path: string): Promise<string> {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(
      await Deno.readFile(path),
    );
  } catch {
    throw new UsageFailure(
      `Cannot read ${path} as UTF-8 text. For raw bytes, give the headers as -H @FILE too.`,
    );
  }
}
