import { Buffer } from "node:buffer";
import { within } from "../deadline.ts";
import { ProcessTree } from "../host/process-tree.ts";
import type { Client } from "./client.ts";
import type { ConditionVariable } from "./condition.ts";
import type { ServerCommand } from "./server-command.ts";
import type { LongLine } from "./long-line.ts";
import { readLines, readText } from "./streams.ts";

/** Well under the 2 s after which MCP clients kill a server that they asked to end. */
const END_OF_INPUT_MS = 500;
/** Only a daemon that left the process group keeps the pipes open longer than this. */
const LAST_OUTPUT_MS = 200;
const STDERR_TAIL_CHARACTERS = 2000;

export interface ChildExit {
  readonly exitCode: number;
  readonly signal: string | null;
  /** The end of stderr, with whatever on stdout was not JSON-RPC. */
  readonly stderr: string;
}

interface ChildOptions {
  readonly client: Client;
  readonly changes: ConditionVariable;
  readonly onLine: (line: string | LongLine) => void;
}

/** One server process with its own children: its pipes, and the way it is ended. */
export class Child {
  readonly #tree: ProcessTree;
  readonly #stdin: WritableStreamDefaultWriter<Uint8Array>;
  readonly #readers: readonly ReadableStreamDefaultReader<Uint8Array>[];
  readonly #output: Promise<unknown>;
  readonly #client: Client;
  readonly #changes: ConditionVariable;
  #stderrTail = "";
  #exited = false;
  #lostAPipe = false;

  constructor({ cwd, program, args }: ServerCommand, { client, changes, onLine }: ChildOptions) {
    this.#client = client;
    this.#changes = changes;
    this.#tree = new ProcessTree([program, ...args], { cwd, stdin: "piped" });
    this.#stdin = this.#tree.child.stdin.getWriter();
    const stdout = this.#tree.child.stdout.getReader();
    const stderr = this.#tree.child.stderr.getReader();
    this.#readers = [stdout, stderr];
    this.#output = Promise.all([
      this.#relay(readLines(stdout), onLine).then(() => this.#losePipe()),
      this.#relay(readText(stderr), (text) => this.toStderr(text)),
    ]);
    this.#tree.status.then(() => {
      this.#exited = true;
      changes.notify();
    });
  }

  get pid(): number {
    return this.#tree.child.pid;
  }

  /** It has exited, or can no longer be talked to. */
  get gone(): boolean {
    return this.#exited || this.#lostAPipe;
  }

  /** Resolves with false when the whole line cannot have reached the server. */
  async send(line: string): Promise<boolean> {
    try {
      await this.#stdin.write(Buffer.from(`${line}\n`));
      return true;
    } catch {
      this.#losePipe();
      return false;
    }
  }

  toStderr(text: string): void {
    this.#stderrTail = (this.#stderrTail + text).slice(-STDERR_TAIL_CHARACTERS);
    this.#client.stderr.write(text);
  }

  /** End of input, SIGTERM, SIGKILL. When it resolves, the last output has been relayed. */
  async end(): Promise<ChildExit> {
    this.#stdin.close().catch(() => {});
    await this.#changes.until(() => this.#exited, END_OF_INPUT_MS);
    await this.#tree.end();
    const { code, signal } = await this.#tree.status;
    await within(this.#output, { timeoutMs: LAST_OUTPUT_MS });
    await Promise.allSettled(this.#readers.map((reader) => reader.cancel()));
    await this.#output;
    return { exitCode: code, signal, stderr: this.#stderrTail.trim().toWellFormed() };
  }

  async #relay<T>(source: AsyncIterable<T>, sink: (piece: T) => void): Promise<void> {
    const { stdout, stderr } = this.#client;
    for await (const piece of source) {
      sink(piece);
      await this.#changes.until(() => this.#exited || !(stdout.congested || stderr.congested));
    }
  }

  #losePipe(): void {
    this.#lostAPipe = true;
    this.#changes.notify();
  }
}
