import { Buffer } from "node:buffer";
import { join } from "node:path";
import { toBytes } from "../bytes.ts";

/** No text that is looked for is longer. */
const TAIL_BYTES = 512;
const SEARCH_BYTES = 96 * 1024;

/** A file on the host that grows as PHP writes its original. Only its owner can read it. */
export class ReceivedFile {
  readonly path: string;
  size = 0;
  #file: Deno.FsFile | undefined;
  #tail = Buffer.alloc(0);
  /** For each text that was looked for: how far, or `true` once it was found. */
  readonly #searches = new Map<string, number | true>();

  constructor(path: string) {
    this.path = path;
    this.#file = Deno.openSync(path, { createNew: true, write: true, mode: 0o600 });
  }

  /** False if the disk takes no more. */
  append(bytes: Uint8Array): boolean {
    if (!this.#file) return true;
    try {
      for (let at = 0; at < bytes.length;) at += this.#file.writeSync(bytes.subarray(at));
    } catch {
      return false;
    }
    this.size += bytes.length;
    this.#tail = Buffer.concat([this.#tail, bytes.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    return true;
  }

  endsNear(text: string): boolean {
    return this.#tail.includes(text);
  }

  /** Each call searches only what has arrived since the last one for that text. */
  holds(text: string): boolean {
    let at = this.#searches.get(text) ?? 0;
    if (at === true || at >= this.size) return at === true;
    using file = Deno.openSync(this.path);
    const buffer = Buffer.allocUnsafe(SEARCH_BYTES);
    while (at < this.size) {
      const start = file.seekSync(Math.max(0, at - TAIL_BYTES), Deno.SeekMode.Start);
      const count = file.readSync(buffer) ?? 0;
      // A string is searched ten times as fast as a buffer.
      if (buffer.toString("latin1", 0, count).includes(toBytes(text))) {
        this.#searches.set(text, true);
        return true;
      }
      if (start + count <= at) break;
      at = start + count;
    }
    this.#searches.set(text, at);
    return false;
  }

  close(): void {
    this.#file?.close();
    this.#file = undefined;
  }
}

/** The host's folder for the files of one run. It is made on first need. */
export class RunFiles {
  readonly #files: ReceivedFile[] = [];
  #folder: string | undefined;
  #watchdog: Deno.ChildProcess | undefined;

  get size(): number {
    return this.#files.reduce((sum, { size }) => sum + size, 0);
  }

  create(name: string): ReceivedFile {
    if (this.#folder === undefined) {
      this.#folder = Deno.makeTempDirSync({ prefix: "xdbg-run-" });
      this.#watchdog = removeOnExit(this.#folder);
    }
    const file = new ReceivedFile(join(this.#folder, name));
    this.#files.push(file);
    return file;
  }

  /** Nothing more is written, but the files stay. */
  close(): void {
    for (const file of this.#files) file.close();
  }

  async remove(): Promise<void> {
    const [folder, watchdog] = [this.#folder, this.#watchdog];
    this.#folder = this.#watchdog = undefined;
    this.close();
    if (folder) await Deno.remove(folder, { recursive: true }).catch(() => {});
    watchdog?.ref();
    await watchdog?.stdin.close();
    await watchdog?.status;
  }
}

/** A shell that waits for its input to close, which happens even if xdbg is killed. */
function removeOnExit(folder: string): Deno.ChildProcess | undefined {
  if (Deno.build.os === "windows") return undefined;
  const watchdog = new Deno.Command("/bin/sh", {
    args: ["-c", 'read -r _; rm -rf -- "$0"', folder],
    stdin: "piped",
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn();
  watchdog.unref();
  return watchdog;
}
