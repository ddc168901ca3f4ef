import { type Arguments, type Subcommand, UsageFailure } from "./flags.ts";

/** Timers overflow a little above this: 24 days. */
const MAX_SECONDS = 2_000_000;

export const superviseCommand: Subcommand = {
  name: "supervise",
  usage: "[--cwd DIR] [--restart-every SECONDS] [--watch GLOB] [-- COMMAND]",
  summary: "Keep a PHP MCP server alive and fresh (by default: php bin/debug-mcp)",
  takesPositionals: true,
  flags: {
    cwd: { value: "DIR", help: "The server's folder (default: $DEBUG_MCP_DIR, else this one)" },
    "restart-every": { value: "SECONDS", help: "Time between restarts; 0 for never (default: 60)" },
    watch: {
      value: "GLOB",
      repeatable: true,
      help: "Restart when such a file changes; repeatable",
    },
    grace: { value: "SECONDS", help: "Time for calls in flight before a restart (default: 30)" },
    "start-timeout": {
      value: "SECONDS",
      help: "Time for a new server to answer the handshake; 0 for no limit (default: 30)",
    },
  },

  async run(args: Arguments): Promise<number> {
    const timing = {
      restartEveryMs: milliseconds(args, "restart-every", 60) || Infinity,
      graceMs: milliseconds(args, "grace", 30),
      startTimeoutMs: milliseconds(args, "start-timeout", 30) || Infinity,
    };
    const { resolveServerCommand } = await import("../supervise/server-command.ts");
    const { watchSource } = await import("../supervise/watch.ts");
    const { Supervisor } = await import("../supervise/supervisor.ts");
    const { onShutdownSignal } = await import("../host/process.ts");

    const launch = resolveServerCommand(args.flags.cwd?.[0], args.positionals);
    const supervisor = new Supervisor(launch, timing);
    watchSource(launch.cwd, args.flags.watch ?? [], (path) => supervisor.sourceChanged(path));
    onShutdownSignal((signal) => supervisor.stop(signal));
    await supervisor.run();
    return 0;
  },
};

function milliseconds({ flags }: Arguments, name: string, defaultSeconds: number): number {
  const text = flags[name]?.[0];
  if (text === undefined) return defaultSeconds * 1000;
  if (!/^\d*\.?\d+$/.test(text) || Number(text) > MAX_SECONDS) {
    throw new UsageFailure(
      `Cannot use --${name} "${text}": it is not a number of seconds from 0 to ${MAX_SECONDS}. ` +
        `Write it like --${name} ${defaultSeconds}.`,
    );
  }
  return Math.ceil(Number(text) * 1000);
}
