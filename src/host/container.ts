import { resolve } from "node:path";
import { type WaitOptions, within } from "../deadline.ts";
import { Failure } from "../failure.ts";
import DEEP_STACK_PHP from "../php/scripts/await-deep-stack.php" with { type: "text" };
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
import { engineOf, execArgv } from "./exec-prefix.ts";
import { streamLocalFile, streamOutput } from "./file-stream.ts";
import {
  type Finished,
  type ProcessOptions,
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
const SCRIPT_WAIT: WaitOptions = { timeoutMs: 10_000 };
const END_WAIT_MS = 1400;

export interface ContainerOptions {
  readonly exec: string;
  readonly cwd: string;
  readonly platform?: Platform;
  /** Added to the environment of the exec prefix, or of local PHP. */
  readonly env?: Record<string, string>;
  /** The host's command that brings edits into a container which has a copy of the files. */
  readonly sync?: readonly string[];
}

/** Where PHP runs: behind the user's exec prefix, or on this machine when the prefix is empty. */
export class Container {
  readonly isLocal: boolean;
  /** The prefix enters a container on this machine, rather than another machine or a mere shell. */
  readonly isInEngine: boolean;
  readonly isInPodman: boolean;
  readonly #exec: string;
  readonly #env: Record<string, string>;
  readonly #sync: readonly string[] | undefined;
  readonly #cwd: string;
  readonly #platform: Platform;
  /** The local commands that still run, with their tokens. */
  readonly #tokens = new Map<RunningProcess, string | undefined>();

  constructor(options: ContainerOptions) {
    this.#exec = options.exec.trim();
    this.#cwd = options.cwd;
    this.#platform = options.platform ?? Deno.build.os;
    this.#env = options.env ?? {};
    this.#sync = options.sync;
    this.isLocal = this.#exec === "";
    const engine = engineOf(this.#exec, this.#platform);
    this.isInEngine = engine !== undefined;
    this.isInPodman = engine === "podman";
  }

  /** Starts a shell line inside. Ending it there takes `endMarked` as well as `end`. */
  start(launch: ContainerCommand): RunningProcess {
    if (!this.isLocal) return startProcess(this.#argv(commandScript(launch)), this.#place);
    const inherited = launch.env.XDEBUG_CONFIG ?? Deno.env.get("XDEBUG_CONFIG");
    const config = [inherited, launch.xdebugConfig].filter(Boolean).join(" ");
    const running = startOnHost(launch.command, {
      cwd: resolve(this.#cwd, launch.cwd ?? "."),
      env: { ...this.#env, ...launch.env, ...config && { XDEBUG_CONFIG: config } },
    });
    this.#tokens.set(running, launch.env.DBGP_COOKIE);
    running.exited.then(() => this.#tokens.delete(running));
    return running;
  }

  /** Runs an sh script inside. */
  run(script: string, { timeoutMs, signal }: WaitOptions): Promise<Finished> {
    return runProcess(this.#argv(script), { ...this.#place, timeoutMs, signal });
  }

  /** Runs `php -r` inside, with Xdebug off unless `env` sets XDEBUG_MODE. */
  php(
    code: string,
    args: readonly string[],
    options: WaitOptions & { env?: Record<string, string> },
  ): Promise<Finished> {
    const env = { XDEBUG_MODE: "off", ...options.env };
    return this.runPhp(["-r", code, "--", ...args], env, options);
  }

  /** Runs `php` inside. XDBG_MODE tells it the XDEBUG_MODE that it would have had without `env`. */
  async runPhp(
    args: readonly string[],
    env: Record<string, string>,
    { timeoutMs, signal }: WaitOptions,
  ): Promise<Finished> {
    const argv = ["php", ...args];
    if (this.isLocal) {
      const all = { ...this.#env, XDBG_MODE: Deno.env.get("XDEBUG_MODE") ?? "", ...env };
      return await runProcess(argv, { cwd: this.#cwd, env: all, timeoutMs, signal });
    }
    const exports = `export XDBG_MODE="$XDEBUG_MODE"; ${exportsScript(env)}`;
    return await this.run(`${exports}exec ${argv.map(shellQuote).join(" ")}`, {
      timeoutMs,
      signal,
    });
  }

  /** Waits until the host's edits have arrived inside. A failure only means that they come later. */
  async syncFiles({ signal }: WaitOptions): Promise<void> {
    if (this.#sync) {
      await succeeded(runProcess(this.#sync, { ...this.#place, ...SCRIPT_WAIT, signal }));
    }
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
      await succeeded(this.run(`rm -f -- ${paths.map(shellQuote).join(" ")}`, SCRIPT_WAIT));
    }
  }

  /** Ends every process inside whose environment holds `DBGP_COOKIE=token`. */
  async endMarked(token: string): Promise<void> {
    if (!this.#hasProc) return;
    // Behind a slow prefix the caller stops waiting, but the script still gets to do its job.
    await within(succeeded(this.run(endMarkedScript(token), SCRIPT_WAIT)), {
      timeoutMs: END_WAIT_MS,
    });
  }

  /** Signals `pid` only if it belongs to the command that was started with `token`. */
  async signalMarked(
    target: { pid: number; token: string; signal: "URG" | "WINCH" },
  ): Promise<boolean> {
    const { pid, token, signal } = target;
    if (!isPid(pid)) return false;
    if (this.#hasProc) {
      return succeeded(this.run(signalMarkedScript(pid, token, signal), SCRIPT_WAIT));
    }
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
    return await succeeded(this.run(killWorkerScript(worker), SCRIPT_WAIT));
  }

  /** Asks for a pause through Xdebug's control socket. True once the request is delivered. */
  async pauseBySocket(target: { pid: number; socketName?: string }): Promise<boolean> {
    if (!isPid(target.pid) || !this.#hasProc) return false;
    // The name comes from a peer, which must not steer us to some other program's socket.
    const advertised = /^@?(xdebug-ctrl\.\d+)(yx*)?$/.exec(target.socketName ?? "")?.[1];
    const name = advertised ?? `xdebug-ctrl.${target.pid}`;
    const args = ["-n", "-r", withoutOpenTag(PAUSE_PHP), "--", name, DONE];
    return await succeeded(this.runPhp(args, {}, SCRIPT_WAIT));
  }

  /** Waits until the C stack of the command's process `pid` has reached a size, and says if it has. */
  async awaitDeepStack(
    { pid, token, kilobytes }: { pid: number; token: string; kilobytes: number },
    wait: WaitOptions,
  ): Promise<boolean> {
    if (!isPid(pid) || !this.#hasProc) return false;
    const values = [pid, token, kilobytes, wait.timeoutMs / 1000, DONE].map(String);
    const args = ["-n", "-r", withoutOpenTag(DEEP_STACK_PHP), "--", ...values];
    return await succeeded(this.runPhp(args, {}, wait));
  }

  get #hasProc(): boolean {
    return !this.isLocal || this.#platform === "linux";
  }

  get #place(): ProcessOptions {
    return { cwd: this.#cwd, env: this.#env };
  }

  #argv(script: string): string[] {
    return this.isLocal ? ["sh", "-c", script] : execArgv(this.#exec, script, this.#platform);
  }
}

/** Whether one of our own scripts did its job. */
async function succeeded(work: Promise<Finished>): Promise<boolean> {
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
