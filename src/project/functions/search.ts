import { basename } from "node:path";
import { nearest } from "../../suggest.ts";
import {
  type ClassDeclaration,
  type Declarations,
  shortName,
} from "../../php/source/declarations.ts";
import type { Role, SourceTree } from "./source-tree.ts";

export type Area = "project" | "vendor";

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

function remember<K, V>(memory: Map<K, V>, key: K, compute: () => V): V {
  const value = memory.get(key) ?? compute();
  memory.set(key, value);
  return value;
}

/** One look at the source tree: it checks each file for changes once, and only when needed. */
export class SourceSearch {
  readonly #tree: SourceTree;
  readonly #signal: AbortSignal;
  readonly #project: Promise<{ files: string[]; vendors: string[] }>;
  #vendorFiles?: Promise<string[]>;
  readonly #refreshed = new Map<Area, Promise<string[]>>();
  readonly #indexes = new Map<string, Promise<Map<string, string[]>>>();
  readonly #classes = new Map<string, Promise<ClassDeclaration[]>>();

  constructor(tree: SourceTree, signal: AbortSignal) {
    this.#signal = signal;
    this.#tree = tree;
    this.#project = tree.listProject(signal);
  }

  /** The declarations in those files of an area that mention the last part of `name`. */
  async mentioning(area: Area, role: Role, name: string): Promise<Declarations> {
    return this.#declarations(await this.filesMentioning(area, role, name));
  }

  async filesMentioning(area: Area, role: Role, name: string): Promise<readonly string[]> {
    return (await this.#index(area, role)).get(shortName(name).toLowerCase()) ?? [];
  }

  /** The declarations in vendor files that are named after the class, as autoloaders want. */
  async namedAfter(className: string): Promise<Declarations> {
    const wanted = `${shortName(className)}.php`;
    const files = (await this.#listVendors()).filter((file) => sameName(basename(file), wanted));
    await this.#tree.refresh(files, this.#signal);
    return this.#declarations(files);
  }

  /** The declarations in project files that mention a name much like the last part of `name`. */
  async resembling(role: Role, name: string): Promise<Declarations> {
    const known = [...(await this.#index("project", role)).keys()];
    return this.mentioning("project", role, nearest(shortName(name), known) ?? "");
  }

  /** The class with this full name. Some projects declare one twice and load either. */
  classes(name: string): Promise<ClassDeclaration[]> {
    const exact = ({ classes }: Declarations): ClassDeclaration[] =>
      classes.filter((declared) => sameName(declared.name, name));
    return remember(this.#classes, name.toLowerCase(), async () => {
      const own = exact(await this.mentioning("project", "class", name));
      if (own.length > 0) return own;
      const named = exact(await this.namedAfter(name));
      // Without a namespace it is most likely built in, and not worth reading all of vendor for.
      if (named.length > 0 || !name.includes("\\")) return named;
      return exact(await this.mentioning("vendor", "class", name));
    });
  }

  /** All that extends, implements or uses the class, directly or not. */
  async descendants(name: string, areas: readonly Area[]): Promise<ClassDeclaration[]> {
    const found = new Set<ClassDeclaration>();
    const ancestors = new Set([name]);
    for (const ancestor of ancestors) {
      for (const area of areas) {
        for (const declared of (await this.mentioning(area, "parent", ancestor)).classes) {
          const bases = [...declared.parents, ...declared.traits];
          if (!bases.some((base) => sameName(base, ancestor))) continue;
          found.add(declared);
          if (!declared.isAnonymous) ancestors.add(declared.name);
        }
      }
    }
    return [...found];
  }

  #listVendors(): Promise<string[]> {
    return this.#vendorFiles ??= this.#project.then(({ vendors }) =>
      this.#tree.listVendors(vendors, this.#signal)
    );
  }

  #index(area: Area, role: Role): Promise<Map<string, string[]>> {
    const refreshed = remember(this.#refreshed, area, async () => {
      const files = area === "project" ? (await this.#project).files : await this.#listVendors();
      await this.#tree.refresh(files, this.#signal);
      return files;
    });
    const build = async (): Promise<Map<string, string[]>> =>
      this.#tree.index(await refreshed, role);
    return remember(this.#indexes, `${area} ${role}`, build);
  }

  async #declarations(files: readonly string[]): Promise<Declarations> {
    const all: Declarations[] = [];
    for (const file of files) all.push(await this.#tree.declarations(file, this.#signal));
    return {
      classes: all.flatMap(({ classes }) => classes),
      functions: all.flatMap(({ functions }) => functions),
    };
  }
}
