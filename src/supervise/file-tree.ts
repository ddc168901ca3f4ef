import { dirname, join } from "node:path";

/**
 * Remembers what is in a watched folder. When a folder is moved, copied or removed, the files
 * in it may get no events of their own.
 */
export class FileTree {
  readonly #children = new Map<string, Set<string>>();

  /** Looks at `path` again. Returns it with all that was under it, and all that is now. */
  refresh(path: string): string[] {
    return [...this.#forget(path), ...this.#learn(path)];
  }

  #forget(path: string): string[] {
    const children = [...this.#children.get(path) ?? []];
    this.#children.delete(path);
    this.#children.get(dirname(path))?.delete(path);
    return [path, ...children.flatMap((child) => this.#forget(child))];
  }

  #learn(path: string): string[] {
    try {
      const isFolder = Deno.lstatSync(path).isDirectory;
      this.#children.get(dirname(path))?.add(path);
      if (!isFolder) return [path];
      this.#children.set(path, new Set());
      return [...Deno.readDirSync(path)].flatMap(({ name }) => this.#learn(join(path, name)));
    } catch {
      return [];
    }
  }
}
