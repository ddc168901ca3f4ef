import { resolve } from "node:path";
import { type WaitOptions, within } from "../deadline.ts";
import { Failure } from "../failure.ts";
import PAUSE_PHP from "../php/scripts/pause.php" with { type: "text" };
import { withoutOpenTag } from "../php/snippet.ts";
import {
  commandScript,
  type ContainerCommand,
  DONE,
  endMarkedScript,
  exportsScript,
  killWorkerScript,
  signalMarkedScript,
  type Worker,
} from "./container-scripts.ts";
import { execArgv } from "./exec-prefix.ts";
import { streamLocalFile, streamOutput } from "./file-stream.ts";
import {
  type Finished,
  type RunningProcess,
  runProcess,
  startOnHost,
  startProcess,
} from "./process.ts";
import { familyOf, listProcesses } from "./process-table.ts";
import { type Platform, shellQuote } from "./shell.ts";
import { trySignal } from "./signals.ts";

export { startOnHost };

/** For our own short scripts. Most of it is for a slow exec prefix. */
const ERRAND: WaitOptions = { timeoutMs: 10_000 };
const END_WAIT_MS = 1400;

/** Where PHP runs: behind the user's exec prefix, or on this machine when the prefix is empty. */
export class Container {
  readonly isLocal: boolean;
  readonly #exec: string;
  readonly #cwd: string;
  readonly #platform: Platform;
  /** The local commands that still run, with their tokens. */
  readonly #tokens = new Map<RunningProcess, string | undefined>();

  constructor(options: { exec: string; cwd: string; platform?: Platform }) {
    this.#exec = options.exec.trim();
    this.#cwd = options.cwd;
    this.#platform = options.platform ?? Deno.build.os;
    this.isLocal = this.#exec === "";
  }

  /** Starts a shell line inside. Ending it there takes `endMarked` as well as `end`. */
  start(launch: ContainerCommand): RunningProcess {
    if (!this.isLocal) return startProcess(this.#argv(commandScript(launch)), { cwd: this.#cwd });
    const inherited = launch.env.XDEBUG_CONFIG ?? Deno.env.get("XDEBUG_CONFIG");
    const config = [inherited, launch.xdebugConfig].filter(Boolean).join(" ");
    const running = startOnHost(launch.command, {
      cwd: resolve(this.#cwd, launch.cwd ?? "."),
      env: config ? { ...launch.env, XDEBUG_CONFIG: config } : launch.env,
    });
    this.#tokens.set(running, launch.env.DBGP_COOKIE);
    running.exited.then(() => this.#tokens.delete(running));
    return running;
  }

  /** Runs an sh script inside. */
  run(script: string, { timeoutMs, signal }: WaitOptions): Promise<Finished> {
    return runProcess(this.#argv(script), { cwd: this.#cwd, timeoutMs, signal });
  }

  /** Runs `php -r` inside, with Xdebug off unless `env` sets XDEBUG_MODE. */
  php(
    code: string,
    args: readonly string[],
    options: WaitOptions & { env?: Record<string, string> },
  ): Promise<Finished> {
    const env = { XDEBUG_MODE: "off", ...options.env };
    return this.#program(["php", "-r", code, "--", ...args], env, options);
  }

  readFile(path: string, signal?: AbortSignal): ReadableStream<Uint8Array> {
    if (this.isLocal) return streamLocalFile(resolve(this.#cwd, path), signal);
    const argv = this.#argv(`exec cat -- ${shellQuote(path)}`);
    return streamOutput(argv, { cwd: this.#cwd, path, signal });
  }

  /** Clears up as far as it can: a file that is missing or cannot be removed is no error. */
  async removeFiles(paths: readonly string[]): Promise<void> {
    if (this.isLocal) {
      await Promise.allSettled(paths.map((path) => Deno.remove(resolve(this.#cwd, path))));
    } else if (paths.length > 0) {
      await errand(this.run(`rm -f -- ${paths.map(shellQuote).join(" ")}`, ERRAND));
    }
  }

  /** Ends every process inside whose environment holds `DBGP_COOKIE=token`. */
  async endMarked(token: string): Promise<void> {
    if (!this.#hasProc) return;
    // Behind a slow prefix the caller stops waiting, but the script still gets to do its job.
    await within(errand(this.run(endMarkedScript(token), ERRAND)), { timeoutMs: END_WAIT_MS });
  }

  /** Signals `pid` only if it belongs to the command that was started with `token`. */
  async signalMarked(
    target: { pid: number; token: string; signal: "URG" | "WINCH" },
  ): Promise<boolean> {
    const { pid, token, signal } = target;
    if (!isPid(pid)) return false;
    if (this.#hasProc) return errand(this.run(signalMarkedScript(pid, token, signal), ERRAND));
    if (this.#platform === "windows") return false;
    const table = await listProcesses();
    const isOurs = [...this.#tokens].some(([running, itsToken]) =>
      itsToken === token && familyOf(running.pid, table).some((row) => row.pid === pid)
    );
    return isOurs && trySignal(pid, `SIG${signal}`);
  }

  /** Kills an FPM worker, only if it is the very process described: pids repeat across containers. */
  async killWorker(worker: Worker): Promise<boolean> {
    if (!isPid(worker.pid) || !this.#hasProc) return false;
    return await errand(this.run(killWorkerScript(worker), ERRAND));
  }

  /** Asks for a pause through Xdebug's control socket. True once the request is delivered. */
  async pauseBySocket(target: { pid: number; socketName?: string }): Promise<boolean> {
    if (!isPid(target.pid) || !this.#hasProc) return false;
    // The name comes from a peer, which must not steer us to some other program's socket.
    const advertised = /^@?(xdebug-ctrl\.\d+)(yx*)?$/.exec(target.socketName ?? "")?.[1];
    const name = advertised ?? `xdebug-ctrl.${target.pid}`;
    const argv = ["php", "-n", "-r", withoutOpenTag(PAUSE_PHP), "--", name, DONE];
    return await errand(this.#program(argv, {}, ERRAND));
  }

  get #hasProc(): boolean {
    return !this.isLocal || this.#platform === "linux";
  }

  async #program(
    argv: readonly string[],
    env: Record<string, string>,
    { timeoutMs, signal }: WaitOptions,
  ): Promise<Finished> {
    if (this.isLocal) return await runProcess(argv, { cwd: this.#cwd, env, timeoutMs, signal });
    const script = `${exportsScript(env)}exec ${argv.map(shellQuote).join(" ")}`;
    return await this.run(script, { timeoutMs, signal });
  }

  #argv(script: string): string[] {
    return this.isLocal ? ["sh", "-c", script] : execArgv(this.#exec, script, this.#platform);
  }
}

/** Whether one of our own scripts did its job. */
async function errand(work: Promise<Finished>): Promise<boolean> {
  try {
    return (await work).stdout.includes(DONE);
  } catch (error) {
    if (error instanceof Failure) return false;
    throw error;
  }
}

function isPid(pid: number): boolean {
  return Number.isSafeInteger(pid) && pid > 0;
}
