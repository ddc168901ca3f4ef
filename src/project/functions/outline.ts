import { statOf } from "../../host/files.ts";
import type { ExitScope } from "../../php/source/exits.ts";
import type { PathMap } from "../paths.ts";
import { SourceSearch } from "./search.ts";
import { SourceTree } from "./source-tree.ts";

/** Looking at this many files again for every run would be felt, so the outline is kept a while. */
const MANY_FILES = 500;
const KEPT_MS = 60_000;
const READING_MS = 60_000;
/** A launch waits no longer for Composer's packages. The rest of them is read after its run. */
const LIBRARY_WAIT_MS = 300;
const TEST_FOLDER = /\/(tests?|examples?|docs?|bin)$/i;

export interface Subclass {
  readonly name: string;
  readonly base: string;
}

export interface ExitSite extends ExitScope {
  /** The file, as the container names it. */
  readonly path: string;
  /** What Xdebug may call the function. The top level has no name. */
  readonly engineNames: readonly string[];
}

/** What a run must know of the project's code before it starts. */
export interface ProjectOutline {
  readonly subclasses: readonly Subclass[];
  readonly exits: readonly ExitSite[];
  /** The files that may assign to `$object->$name`, as the container names them. */
  readonly namedWriteFiles: readonly string[];
}

interface GrowingOutline {
  readonly subclasses: Subclass[];
  readonly exits: ExitSite[];
  readonly namedWriteFiles: string[];
}

export interface OutlineQuestion {
  /** The classes whose subclasses are wanted. */
  readonly bases: readonly string[];
  /** The classes that a closure outside any class may be bound to. */
  readonly closureOwners: readonly string[];
  /** The folders in `vendor` whose exits are not wanted. */
  readonly knownVendors: readonly string[];
}

interface OutlineReading {
  /** The tree that holds the file. */
  readonly tree: SourceTree;
  /** For the project's subclasses. */
  readonly search: SourceSearch;
  readonly signal: AbortSignal;
}

function versionOf(file: string): number | undefined {
  return statOf(file)?.mtime?.getTime();
}

/** Reads the outline from the project's own files. */
export class OutlineReader {
  readonly #paths: PathMap;
  readonly #question: OutlineQuestion;
  readonly #tree: SourceTree;
  readonly #libraryTree: SourceTree;
  /** The files in `vendor` that mention an exit, once they are too many to look for again. */
  #libraryFiles: readonly string[] | undefined;
  /** The files with exits. After an edit, their lines would name the wrong statements. */
  readonly #versions = new Map<string, number | undefined>();
  #kept: { outline: ProjectOutline; until: number } | undefined;
  #isUnfinished = false;
  #background: AbortController | undefined;

  constructor(paths: PathMap, question: OutlineQuestion) {
    this.#paths = paths;
    this.#question = question;
    const isWanted = (host: string): boolean => paths.isProjectCode(paths.toContainer(host) ?? "");
    const folders = [...new Set(paths.mappings.map(({ host }) => host))];
    this.#tree = new SourceTree(folders, isWanted);
    this.#libraryTree = new SourceTree(
      folders.map((folder) => `${folder}/vendor`),
      (host) =>
        !isWanted(host) && !TEST_FOLDER.test(host) &&
        !question.knownVendors.some((name) => host.endsWith(`/vendor/${name}`)),
    );
  }

  /** Never fails, and gives as much as it could read in the time. */
  async read(timeoutMs: number): Promise<ProjectOutline> {
    this.#background?.abort();
    const kept = this.#kept;
    const isCurrent = kept && Date.now() < kept.until &&
      this.#versions.entries().every(([file, version]) => versionOf(file) === version);
    return isCurrent
      ? kept.outline
      : await this.#read(AbortSignal.timeout(timeoutMs), LIBRARY_WAIT_MS);
  }

  /** Completes a reading that ran out of time, unless `read` is called meanwhile. */
  readOn(): void {
    if (!this.#isUnfinished) return;
    this.#background?.abort();
    const { signal } = this.#background = new AbortController();
    this.#read(AbortSignal.any([signal, AbortSignal.timeout(READING_MS)]), READING_MS);
  }

  /** The tree remembers each file that it has parsed, so a reading goes on where the last one ended. */
  async #read(signal: AbortSignal, libraryMs: number): Promise<ProjectOutline> {
    const outline: GrowingOutline = { subclasses: [], exits: [], namedWriteFiles: [] };
    this.#kept = undefined;
    this.#versions.clear();
    this.#isUnfinished = await this.#fill(outline, signal, libraryMs).then(() => false, () => true);
    if (!this.#isUnfinished && this.#tree.size > MANY_FILES) {
      this.#kept = { outline, until: Date.now() + KEPT_MS };
    }
    return outline;
  }

  async #fill(
    { subclasses, exits, namedWriteFiles }: GrowingOutline,
    signal: AbortSignal,
    libraryMs: number,
  ): Promise<void> {
    const search = new SourceSearch(this.#tree, signal);
    for (const base of this.#question.bases) {
      for (const { name, isAnonymous } of await search.descendants(base, ["project"])) {
        if (!isAnonymous) subclasses.push({ name, base });
      }
    }
    for (const file of await search.filesMentioning("project", "construct", "namedWrite")) {
      namedWriteFiles.push(this.#paths.toContainer(file) ?? file);
    }
    for (const file of await search.filesMentioning("project", "construct", "exit")) {
      exits.push(...await this.#exitsIn(file, { tree: this.#tree, search, signal }));
    }
    const tree = this.#libraryTree;
    const soon = AbortSignal.any([signal, AbortSignal.timeout(libraryMs)]);
    const files = this.#libraryFiles ??
      await new SourceSearch(tree, soon).filesMentioning("project", "construct", "exit");
    if (tree.size > MANY_FILES) this.#libraryFiles = files;
    await tree.refresh(files, soon);
    for (const file of files) {
      const sites = await this.#exitsIn(file, { tree, search, signal: soon });
      exits.push(...sites.filter(({ kind }) => kind !== "file"));
    }
  }

  async #exitsIn(file: string, reading: OutlineReading): Promise<ExitSite[]> {
    const path = this.#paths.toContainer(file) ?? file;
    this.#versions.set(file, versionOf(file));
    const sites: ExitSite[] = [];
    for (const scope of await reading.tree.exitScopes(file, reading.signal)) {
      const engineNames = await this.#namesOf(scope, { file, path }, reading);
      sites.push({ ...scope, path, engineNames });
    }
    return sites;
  }

  /** Xdebug names a method after its object's class, and a closure after its place as well. */
  async #namesOf(
    { kind, line, endLine, namespace }: ExitScope,
    { file, path }: { file: string; path: string },
    { tree, search, signal }: OutlineReading,
  ): Promise<string[]> {
    if (kind === "file") return [];
    const { classes, functions } = await tree.declarations(file, signal);
    const own = kind === "named" && functions.find(({ span }) => span.line === line);
    if (own) return [own.name];
    const holder = classes.findLast(({ span }) => span.line <= line && line <= span.endLine);
    const heirs = holder ? [holder, ...await search.descendants(holder.name, ["project"])] : [];
    const owners = holder ? heirs.map(({ name }) => name) : this.#question.closureOwners;
    if (kind === "named") {
      const method = holder?.methods.find(({ span }) => span.line === line);
      return method ? owners.map((owner) => `${owner}::${method.name}`) : [];
    }
    const closure = `${namespace && `${namespace}\\`}{closure:${path}:${line}-${endLine}}`;
    return [closure, ...owners.map((owner) => `${owner}::${closure}`)];
  }
}
