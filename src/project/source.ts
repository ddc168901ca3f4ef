import { Buffer } from "node:buffer";
import { fromBase64 } from "../bytes.ts";
import { Failure } from "../failure.ts";
import type { Container } from "../host/container.ts";
import { realPath } from "../host/files.ts";
import READ_FILE_PHP from "../php/scripts/read-file.php" with { type: "text" };
import { withoutOpenTag } from "../php/snippet.ts";
import { SourceText } from "../php/source/source-text.ts";
import { below, normalize, type PathMap } from "./paths.ts";

const MAX_SOURCE_BYTES = 16 * 1024 * 1024;
const MAX_CACHED_FILES = 500;
/** A syntax tree takes kilobytes for each line, so a count of files is no bound on memory. */
export const MAX_PARSED_LINES = 20_000;
const CONTAINER_READ_MS = 10_000;

/** Reads PHP files by the container's name for them. */
export class SourceFiles {
  readonly #paths: PathMap;
  readonly #container: Container;
  readonly #cache = new Map<string, { version: string; text: SourceText }>();

  constructor({ paths, container }: { paths: PathMap; container: Container }) {
    this.#paths = paths;
    this.#container = container;
  }

  /** Safe for a path that a peer named: nothing outside the mapped folders is read, links included. */
  onHost(containerPath: string, paths: PathMap = this.#paths): SourceText | undefined {
    const path = paths.toHost(containerPath);
    if (path === undefined) return undefined;
    try {
      const { isFile, size, mtime, ino } = Deno.statSync(path);
      if (!isFile || size > MAX_SOURCE_BYTES) return undefined;
      const version = `${ino} ${size} ${mtime?.getTime()}`;
      const cached = this.#cache.get(path);
      // A file written within the clock's last tick may change again under the same version.
      const isSettled = Date.now() - (mtime?.getTime() ?? 0) > 50;
      if (cached?.version === version) return cached.text;
      if (!this.#isInsideMappedFolders(path)) return undefined;
      const text = new SourceText(
        Buffer.from(Deno.readFileSync(path)).toString("latin1"),
        mtime?.getTime(),
      );
      if (this.#cache.size >= MAX_CACHED_FILES) this.#cache.clear();
      this.#forgetOldTrees();
      if (isSettled) this.#cache.set(path, { version, text });
      return text;
    } catch {
      return undefined;
    }
  }

  isNewerThan(containerPath: string, paths: PathMap, time: number): boolean {
    const modifiedAt = this.onHost(containerPath, paths)?.modifiedAt ?? 0;
    return time < modifiedAt && modifiedAt <= Date.now();
  }

  /** For a path that the user named, which may exist only in the container. */
  async anywhere(containerPath: string): Promise<SourceText | undefined> {
    return this.onHost(containerPath) ?? await this.#fromContainer(containerPath);
  }

  /** Only PHP can read a `phar://` path. */
  async inArchive(path: string): Promise<SourceText | undefined> {
    const code = withoutOpenTag(READ_FILE_PHP);
    const { code: status, stdout } = await this.#container.php(code, [path], {
      timeoutMs: CONTAINER_READ_MS,
    });
    return status === 0 ? new SourceText(fromBase64(stdout)) : undefined;
  }

  /** A session or a question keeps the files that it is using. */
  #forgetOldTrees(): void {
    let lines = 0;
    for (const [path, { text }] of [...this.#cache].reverse()) {
      if (text.isParsed && (lines += text.lines.length) > MAX_PARSED_LINES) {
        this.#cache.delete(path);
      }
    }
  }

  async #fromContainer(path: string): Promise<SourceText | undefined> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    const reading = new AbortController();
    const timer = setTimeout(() => reading.abort(), CONTAINER_READ_MS);
    try {
      for await (const chunk of this.#container.readFile(path, reading.signal)) {
        if ((size += chunk.length) > MAX_SOURCE_BYTES) return undefined;
        chunks.push(chunk);
      }
      return new SourceText(Buffer.concat(chunks).toString("latin1"));
    } catch (error) {
      if (error instanceof Failure || reading.signal.aborted) return undefined;
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  #isInsideMappedFolders(path: string): boolean {
    // It throws for a path that cannot be resolved, which is then not read.
    const real = normalize(Deno.realPathSync(path));
    return this.#paths.mappings.some(({ host }) =>
      below(normalize(realPath(host)), real) !== undefined
    );
  }
}
