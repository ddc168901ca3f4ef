import { EXPIRED, type WaitOptions, within } from "../deadline.ts";
import { Capture } from "./capture.ts";
import { type Exit, type ProcessOptions, ProcessTree } from "./process-tree.ts";
import { hostShell } from "./shell.ts";

export type { Exit, ProcessOptions };
export { onShutdownSignal, signalTree } from "./signals.ts";

export interface RunningProcess {
  readonly pid: number;
  readonly stdout: Capture;
  readonly stderr: Capture;
  /** Resolves once the process has exited and its output is read. Never rejects. */
  readonly exited: Promise<Exit>;
  /** Ends the process and all that it started, within a second. */
  end(): Promise<void>;
  /** Stops watching over background children that nobody will end. */
  disown(): void;
}

export interface Finished {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
  /** The deadline or the signal ended it. */
  readonly timedOut: boolean;
}

/** The grace is served in rounds, so that a stalled event loop cannot use it up without a read. */
const DRAIN_ROUNDS = 5;
const DRAIN_ROUND_MS = 40;

export function startProcess(
  argv: readonly string[],
  { cwd, env }: ProcessOptions = {},
): RunningProcess {
  const tree = new ProcessTree(argv, { cwd, env });
  const stdout = drain(tree.child.stdout);
  const stderr = drain(tree.child.stderr);
  const drained = Promise.all([stdout.done, stderr.done]);
  const exited = tree.status.then(async (exit) => {
    // A background grandchild may hold the pipes open for ever.
    for (let round = 0; round < DRAIN_ROUNDS; round++) {
      if (await within(drained, { timeoutMs: DRAIN_ROUND_MS }) !== EXPIRED) break;
    }
    return exit;
  });
  const end = async (): Promise<void> => {
    await tree.end();
    await within(exited, { timeoutMs: 300 });
    await Promise.all([stdout.cancel(), stderr.cancel()]);
  };
  let ending: Promise<void> | undefined;
  return {
    pid: tree.child.pid,
    stdout: stdout.capture,
    stderr: stderr.capture,
    exited,
    end: () => ending ??= end(),
    disown: () => tree.disown(),
  };
}

/** Runs a line in the host's shell. */
export function startOnHost(command: string, options: ProcessOptions): RunningProcess {
  return startProcess(hostShell(command), options);
}

/** Runs a program to its end. Unlike a wait for a run, the deadline here ends the program. */
export async function runProcess(
  argv: readonly string[],
  options: ProcessOptions & WaitOptions,
): Promise<Finished> {
  if (options.signal?.aborted) return { code: 1, stdout: "", stderr: "", timedOut: true };
  const running = startProcess(argv, options);
  const timedOut = await within(running.exited, options) === EXPIRED;
  if (timedOut) await running.end();
  // A process that we may not signal, such as one under sudo, outlives `end`.
  const exit = await within(running.exited, { timeoutMs: 0 });
  running.disown();
  return {
    code: exit === EXPIRED ? 1 : exit.code,
    stdout: running.stdout.text(),
    stderr: running.stderr.text(),
    timedOut,
  };
}

export interface Drain {
  readonly capture: Capture;
  readonly done: Promise<void>;
  cancel(): Promise<void>;
}

/** Reads a pipe to its end, so that its writer never blocks. */
export function drain(pipe: ReadableStream<Uint8Array>): Drain {
  const capture = new Capture();
  // One buffer, used over and over: a new one for each chunk of a flood outruns the collector.
  const reader = pipe.getReader({ mode: "byob" });
  const read = async (): Promise<void> => {
    for (let buffer = new ArrayBuffer(64 * 1024);;) {
      const { done, value } = await reader.read(new Uint8Array(buffer));
      if (done) return;
      capture.write(value);
      buffer = value.buffer;
    }
  };
  return { capture, done: read().catch(() => {}), cancel: () => reader.cancel().catch(() => {}) };
}
