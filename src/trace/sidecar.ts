import { Buffer } from "node:buffer";
import { EXPIRED, type WaitOptions, within } from "../deadline.ts";
import APACHE_SERVER from "../php/scripts/sidecar/apache-server.php" with { type: "text" };
import BUILT_IN_SERVER from "../php/scripts/sidecar/built-in-server.php" with { type: "text" };
import CHANNEL from "../php/scripts/sidecar/channel.php" with { type: "text" };
import EXCHANGE from "../php/scripts/sidecar/exchange.php" with { type: "text" };
import FILE_SENDER from "../php/scripts/sidecar/file-sender.php" with { type: "text" };
import FOLDER from "../php/scripts/sidecar/folder.php" with { type: "text" };
import FPM_SERVER from "../php/scripts/sidecar/fpm-server.php" with { type: "text" };
import INI from "../php/scripts/sidecar/ini.php" with { type: "text" };
import MAIN from "../php/scripts/sidecar/main.php" with { type: "text" };
import PRIVATE_SERVER from "../php/scripts/sidecar/private-server.php" with { type: "text" };
import RELAY from "../php/scripts/sidecar/relay.php" with { type: "text" };
import RESTORE from "../php/scripts/sidecar/restore.php" with { type: "text" };
import USER from "../php/scripts/sidecar/user.php" with { type: "text" };
import { Obstacle } from "./obstacle.ts";

/** The files are evaluated in this order. */
const PROGRAM = [
  CHANNEL,
  FOLDER,
  FILE_SENDER,
  INI,
  EXCHANGE,
  PRIVATE_SERVER,
  FPM_SERVER,
  APACHE_SERVER,
  BUILT_IN_SERVER,
  USER,
  RELAY,
  MAIN,
];
/** The letters of messages. `channel.php` has the format. */
const SAY = {
  watch: "W",
  serve: "S",
  go: "G",
  follow: "F",
  sync: "Y",
  cap: "C",
  kill: "K",
  quit: "Q",
};
const HEARD = { reply: "R", error: "E", data: "D" };
const HEAD_BYTES = 5;
/** The sidecar sends a megabyte at a time. */
const MAX_MESSAGE_BYTES = 2 << 20;
const ANSWER_MS = 15_000;
const QUIT_WAIT: WaitOptions = { timeoutMs: 1000 };

export interface ServeOrder {
  /** The name of the private server's folder. */
  readonly name: string;
  /** What the real worker will say first. */
  readonly key: string;
  readonly changesUser: boolean;
  /** The settings in which the private server differs from the real one. */
  readonly settings: Readonly<Record<string, string>>;
}

/**
 * Our end of a small PHP process beside the traced one. It sends us the files that Xdebug writes,
 * runs the private server if there is one, and clears up when this connection closes.
 */
export class Sidecar {
  /** Resolves once all that it sent has been taken in. */
  readonly closed: Promise<void>;
  readonly #conn: Deno.Conn;
  readonly #receivers = new Map<string, (bytes: Uint8Array) => void>();
  /** The sidecar answers in order. */
  readonly #awaited: PromiseWithResolvers<string>[] = [];
  #writing: Promise<void> = Promise.resolve();
  #end: Obstacle | undefined;

  /** Sends the program to a process that runs `connect.php`. */
  static async boot(conn: Deno.Conn): Promise<Sidecar> {
    const sidecar = new Sidecar(conn);
    const program = Buffer.from(PROGRAM.join("\0"));
    sidecar.#write(Buffer.concat([Buffer.from(`${program.length}\n`), program]));
    await sidecar.#answer();
    return sidecar;
  }

  private constructor(conn: Deno.Conn) {
    this.#conn = conn;
    this.closed = this.#readAll();
  }

  /** Has it take charge of a folder that a script has made. */
  async watch(folder: string): Promise<void> {
    await this.#ask(SAY.watch, folder);
  }

  /** `handOver` has the real worker connect to an address. Gives the private server's kind. */
  async serve(order: ServeOrder, handOver: (address: string) => Promise<void>): Promise<string> {
    const { name, key, changesUser, settings } = order;
    const parts = [name, key, changesUser ? "1" : "", RESTORE];
    const address = await this.#ask(SAY.serve, ...parts, ...Object.entries(settings).flat());
    const started = this.#expect();
    await handOver(address);
    return await this.#answer(started);
  }

  /** Lets the private server have the request. */
  go(): void {
    this.#say(SAY.go);
  }

  /** From now on `receive` gets the file's bytes. They are valid only during its call. */
  async follow(name: string, path: string, receive: (bytes: Uint8Array) => void): Promise<void> {
    this.#receivers.set(name, receive);
    await this.#ask(SAY.follow, name, path);
  }

  /** Waits until all that PHP has written so far is here, or nothing more will come. */
  async sync(wait: WaitOptions): Promise<void> {
    const synced = this.#expect().catch(() => {});
    this.#say(SAY.sync);
    await within(synced, wait);
  }

  /** Has it throw away what Xdebug writes from now on. */
  cap(): void {
    this.#say(SAY.cap);
  }

  /** Ends the private server with its script. */
  kill(): void {
    this.#say(SAY.kill);
  }

  /** A request that the private server is still serving goes on to its end. */
  async close(): Promise<void> {
    this.#say(SAY.quit);
    await within(this.closed, QUIT_WAIT);
    this.#close(new Obstacle("failed", "the run has ended"));
    await this.closed;
  }

  #ask(type: string, ...parts: string[]): Promise<string> {
    this.#say(type, ...parts);
    return this.#answer();
  }

  #expect(): Promise<string> {
    const answer = Promise.withResolvers<string>();
    answer.promise.catch(() => {});
    if (this.#end) answer.reject(this.#end);
    else this.#awaited.push(answer);
    return answer.promise;
  }

  async #answer(expected = this.#expect()): Promise<string> {
    const answer = await within(expected, { timeoutMs: ANSWER_MS });
    if (answer !== EXPIRED) return answer;
    throw this.#close(new Obstacle("failed", "xdbg's process beside PHP did not answer"));
  }

  #say(type: string, ...parts: string[]): void {
    const data = Buffer.from(parts.join("\0"));
    const head = Buffer.alloc(HEAD_BYTES, type);
    head.writeUInt32BE(data.length, 1);
    this.#write(Buffer.concat([head, data]));
  }

  /** A failed write closes nothing, since what the sidecar sent last may still be unread. */
  #write(data: Uint8Array): void {
    this.#writing = this.#writing.then(async () => {
      for (let at = 0; at < data.length;) at += await this.#conn.write(data.subarray(at));
    }).catch(() => {});
  }

  async #readAll(): Promise<void> {
    const buffer = Buffer.allocUnsafe(MAX_MESSAGE_BYTES);
    const fill = async (size: number): Promise<boolean> => {
      for (let at = 0, count; at < size; at += count) {
        count = await this.#conn.read(buffer.subarray(at, size)).catch(() => null);
        if (!count) return false;
      }
      return true;
    };
    while (await fill(HEAD_BYTES)) {
      const [type, size] = [buffer.toString("latin1", 0, 1), buffer.readUInt32BE(1)];
      if (size > buffer.length || !await fill(size)) break;
      this.#receive(type, buffer.subarray(0, size));
    }
    this.#close(new Obstacle("failed", "xdbg's process beside PHP ended"));
  }

  #receive(type: string, data: Buffer): void {
    if (type === HEARD.reply) return this.#awaited.shift()?.resolve(data.toString());
    const split = data.indexOf(0);
    const [name, rest] = [data.toString("utf8", 0, split), data.subarray(split + 1)];
    if (type === HEARD.data) this.#receivers.get(name)?.(rest);
    if (type === HEARD.error) this.#awaited.shift()?.reject(new Obstacle(name, rest.toString()));
  }

  #close(cause: Obstacle): Obstacle {
    this.#end ??= cause;
    this.#conn[Symbol.dispose]();
    for (const answer of this.#awaited.splice(0)) answer.reject(cause);
    return cause;
  }
}
