import { Failure } from "../failure.ts";
import type { Container } from "../host/container.ts";
import { shellQuote } from "../host/shell.ts";

const ERRAND_MS = 10_000;

/** The files that PHP writes for one profiled run. Their names start with `prefix`. */
export class RunFiles {
  readonly prefix = `xdbg-${crypto.randomUUID().replaceAll("-", "").slice(0, 16)}`;
  readonly folders = new Set<string>();
  readonly #container: Container;

  constructor(container: Container) {
    this.#container = container;
  }

  async list(signal?: AbortSignal): Promise<string[]> {
    if (this.folders.size === 0) return [];
    const found = this.#container.isLocal
      ? await this.#listLocal()
      : await this.#run("", [], signal);
    // One folder may be known by two names.
    return [...new Map(found.map((path) => [path.slice(path.lastIndexOf("/")), path])).values()];
  }

  /** Removes them and `others`, and returns those that stay. */
  async remove(others: readonly string[]): Promise<string[]> {
    if (this.folders.size === 0) return [];
    if (!this.#container.isLocal) {
      return await this.#run('rm -f -- "$@";', others).catch((error) => {
        if (error instanceof Failure) return [...this.folders].map((f) => `${f}/${this.prefix}*`);
        throw error;
      });
    }
    const paths = [...new Set([...await this.list(), ...others])];
    await this.#container.removeFiles(paths);
    const found = await Promise.allSettled(paths.map((path) => Deno.lstat(path)));
    return paths.filter((_, index) => found[index]?.status === "fulfilled");
  }

  async #listLocal(): Promise<string[]> {
    const paths: string[] = [];
    for (const folder of this.folders) {
      for (const { name } of await Array.fromAsync(Deno.readDir(folder)).catch(() => [])) {
        if (name.startsWith(this.prefix)) paths.push(`${folder}/${name}`);
      }
    }
    return paths.sort();
  }

  /** Runs `action` on the files, and then lists those that exist. */
  async #run(action: string, others: readonly string[], signal?: AbortSignal): Promise<string[]> {
    const patterns = [...this.folders].map((folder) => `${shellQuote(folder)}/${this.prefix}*`);
    const script = `set -- ${[...patterns, ...others.map(shellQuote)].join(" ")}; ${action} ` +
      `for file; do if [ -e "$file" ]; then printf 'file %s\\n' "$file"; fi; done`;
    const { code, stdout, stderr } = await this.#container.run(script, {
      timeoutMs: ERRAND_MS,
      signal,
    });
    if (code !== 0) {
      throw new Failure(
        `Cannot reach the profile's files in the container: ${
          stderr.trim().slice(-300) || `exit code ${code}`
        }. Check --container-exec.`,
      );
    }
    return [...new Set(stdout.match(/(?<=^file ).*/gm))];
  }
}
