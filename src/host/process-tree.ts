import { poll, within } from "../deadline.ts";
import { Failure, messageOf } from "../failure.ts";
import { statOf } from "./files.ts";
import { familyOf, listProcesses } from "./process-table.ts";
import { needsRawArguments } from "./shell.ts";
import { signalTree, trySignal } from "./signals.ts";

export interface Exit {
  readonly code: number;
  readonly signal: string | null;
}

export interface ProcessOptions {
  readonly cwd?: string;
  /** Added to our own environment. */
  readonly env?: Record<string, string>;
}

const TERM_GRACE_MS = 300;
const POLL_MS = 10;
const HAS_GROUPS = Deno.build.os !== "windows";

/** A child process with all that it starts. Whoever creates one must read or cancel both pipes. */
export class ProcessTree {
  readonly child: Deno.ChildProcess;
  readonly status: Promise<Exit>;
  /** `orphans`: the leader has exited, but its group has not. Once `gone`, the pid is not ours. */
  #state: "running" | "orphans" | "gone" = "running";
  #orphanWatch: ReturnType<typeof setInterval> | undefined;
  #ending: Promise<void> | undefined;

  constructor(argv: readonly string[], options: ProcessOptions & { stdin?: "null" | "piped" }) {
    const [program = "", ...args] = argv;
    try {
      this.child = new Deno.Command(program, {
        args,
        cwd: options.cwd,
        env: options.env,
        stdin: options.stdin ?? "null",
        stdout: "piped",
        stderr: "piped",
        detached: HAS_GROUPS,
        windowsRawArguments: needsRawArguments(argv),
      }).spawn();
    } catch (error) {
      throw new Failure(`Cannot run ${program}: ${whyNotStarted(error, options.cwd)}`);
    }
    this.status = this.child.status.catch(() => ({ code: 1, signal: null })).then((status) => {
      this.#watchOrphans();
      return { code: status.code, signal: status.signal };
    });
  }

  /** Asks every process of the tree to exit, then forces those that have not. */
  end(): Promise<void> {
    return this.#ending ??= this.#end();
  }

  async #end(): Promise<void> {
    if (this.#isOurs()) {
      if (HAS_GROUPS) await this.#endGroups();
      else signalTree(this.child.pid, "SIGKILL");
    }
    await within(this.status, { timeoutMs: TERM_GRACE_MS });
    this.disown();
  }

  async #endGroups(): Promise<void> {
    // Programs such as `timeout` move their children to a group of their own.
    const family = familyOf(this.child.pid, await listProcesses());
    let groups = [...new Set([this.child.pid, ...family.map(({ group }) => group)])];
    groups = groups.filter((group) => signalTree(group, "SIGTERM"));
    const haveEnded = (): boolean =>
      (groups = groups.filter((group) => trySignal(-group, 0))).length === 0;
    await poll(haveEnded, { timeoutMs: TERM_GRACE_MS }, POLL_MS);
    for (const group of groups) signalTree(group, "SIGKILL");
  }

  /** A pid is not reused while a group bears it, so we must notice when the group empties. */
  #watchOrphans(): void {
    if (this.#state === "gone") return;
    this.#state = "orphans";
    if (!this.#isOurs()) return;
    const watch = setInterval(() => this.#isOurs(), 1000);
    Deno.unrefTimer(watch);
    this.#orphanWatch = watch;
  }

  #isOurs(): boolean {
    if (this.#state === "orphans") {
      const { pid } = this.child;
      if (!HAS_GROUPS || !trySignal(-pid, 0) || trySignal(pid, 0)) this.disown();
    }
    return this.#state !== "gone";
  }

  /** Leaves what is left of the tree to itself. */
  disown(): void {
    this.#state = "gone";
    clearInterval(this.#orphanWatch);
  }
}

function whyNotStarted(error: unknown, cwd: string | undefined): string {
  if (cwd !== undefined && !statOf(cwd)?.isDirectory) {
    return `there is no folder ${cwd}. Check the path.`;
  }
  if (error instanceof Deno.errors.NotFound) return "it was not found. Install it, or fix PATH.";
  if (error instanceof Deno.errors.PermissionDenied) {
    return "permission denied. Make it executable.";
  }
  return `${messageOf(error).replace(/^Failed to spawn '.*?': /, "")}. Check the command.`;
}
