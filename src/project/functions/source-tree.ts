import { sleep } from "../../deadline.ts";
import { type ExitScope, exitScopesIn } from "../../php/source/exits.ts";
import { parse } from "../../php/source/parse.ts";
import { normalize } from "../paths.ts";
import { type Declarations, declarationsIn } from "../../php/source/declarations.ts";

/** The roles in which a file mentions a short name. */
export type Role = "class" | "function" | "method" | "parent" | "construct";

/** For each role, the names in lower case. Found by pattern, so there may be too many. */
type Mentions = Readonly<Record<Role, string>>;

interface IndexedFile {
  readonly version: string;
  readonly mentions: Mentions;
  declarations?: Declarations;
  exitScopes?: readonly ExitScope[];
}

const PHP_FILE = /\.(php\d?|inc|phtml|module|install|theme|profile|engine)$/i;
const SKIPPED = /^(\.|node_modules$|bower_components$|_ide_helper)/;
/** These declare stand-ins for built-in functions and classes, which are not what runs. */
const SKIPPED_IN_VENDOR = /polyfill|stubs$/i;
const WORD = /[\w\u0080-\uffff]+/g;
/** Nearly every file of a plugin has a guard like `defined('ABSPATH') || exit`, which is not worth parsing it for. */
const UNGUARDED_EXIT = /\b(?:exit|die)\b(?=\s*[;(),])(?<!\bdefined\s?\([^;]{0,120})/i;
const NAMED_WRITE = /->\s*\{?\s*\$[\w\u0080-\uffff]+[\s}?]*=(?![=>])/;
const NOTHING: Declarations = { classes: [], functions: [] };
/** A file this fresh can change again without its time changing. */
const CLOCK_GRAIN_MS = 1000;
const TURN_MS = 20;

function mentionsIn(source: string): Mentions {
  const words = (text: string, ...patterns: readonly RegExp[]): string[] =>
    patterns.flatMap((pattern) => [...text.matchAll(pattern)])
      .flatMap((match) => match[1]?.match(WORD) ?? []);
  // Joined into a new string, because the matches themselves keep the whole source alive.
  const spaced = (names: readonly string[]): string =>
    ["", ...new Set(names)].join(" ").toLowerCase();
  const classBodies = source.slice(Math.max(0, source.search(/(?<!::)\b(class|trait|enum)\b/i)));
  return {
    class: spaced(words(source, /\b(?:class|interface|trait|enum)\s+(?=([^\s{:]+))/gi)),
    function: spaced(
      words(
        source,
        /\bfunction\b(?<!(?:public|protected|private|static) function)([^(;]{1,200})/gi,
      ),
    ),
    method: spaced(words(source, /\bfunction\b([^(;]{1,200})/gi)),
    construct: spaced([
      UNGUARDED_EXIT.test(source) ? "exit" : "",
      NAMED_WRITE.test(source) ? "namedWrite" : "",
    ]),
    parent: spaced([
      ...words(source, /\b(?:extends|implements)\b([^{;]{1,2000})/gi),
      ...words(source, /\buse\s(?=[^;$]{1,2000}\sas\s)([^;]+)/gi),
      ...words(classBodies, /\buse\b([^{;(]{1,2000})/gi),
    ]),
  };
}

/** Undefined when the file has gone or is closed to us: the rest of the project still counts. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/**
 * The PHP files of some folders, each read once for each version of it. Synchronous calls are
 * several times quicker here, so it uses those and gives way at intervals.
 */
export class SourceTree {
  readonly #folders: readonly string[];
  readonly #isWanted: (path: string) => boolean;
  readonly #entries = new Map<string, IndexedFile>();
  #turnEnds = 0;

  /** `isWanted` chooses among the project's files and folders. */
  constructor(folders: readonly string[], isWanted: (path: string) => boolean = () => true) {
    this.#folders = folders.map(normalize);
    this.#isWanted = isWanted;
  }

  /** How many files have been read. */
  get size(): number {
    return this.#entries.size;
  }

  /** The project's own files, and the `vendor` folders that were left out. */
  listProject(signal: AbortSignal): Promise<{ files: string[]; vendors: string[] }> {
    // Each search begins here, and a small project is through before its first turn ends.
    this.#turnEnds = performance.now() + TURN_MS;
    return this.#list(this.#folders, false, signal);
  }

  async listVendors(vendors: readonly string[], signal: AbortSignal): Promise<string[]> {
    return (await this.#list(vendors, true, signal)).files;
  }

  /** Brings what is known of these files up to date. */
  async refresh(files: readonly string[], signal: AbortSignal): Promise<void> {
    for (const file of files) {
      await this.#giveWay(signal);
      const info = attempt(() => Deno.statSync(file));
      const changed = Math.max(info?.mtime?.getTime() ?? 0, info?.ctime?.getTime() ?? 0);
      const version = `${changed} ${info?.size}`;
      if (this.#entries.get(file)?.version === version) continue;
      const isSettled = Math.abs(Date.now() - changed) > CLOCK_GRAIN_MS;
      const mentions = mentionsIn(attempt(() => Deno.readTextFileSync(file)) ?? "");
      this.#entries.set(file, { version: isSettled ? version : "", mentions });
    }
  }

  /** For each short name in lower case, the files among `files` that mention it in that role. */
  index(files: readonly string[], role: Role): Map<string, string[]> {
    const index = new Map<string, string[]>();
    for (const file of files) {
      for (const name of this.#entries.get(file)?.mentions[role].match(WORD) ?? []) {
        const known = index.get(name);
        if (known) known.push(file);
        else index.set(name, [file]);
      }
    }
    return index;
  }

  async declarations(file: string, signal: AbortSignal): Promise<Declarations> {
    const entry = this.#entries.get(file);
    if (!entry) return NOTHING;
    await this.#giveWay(signal);
    return entry.declarations ??= await declarationsIn(
      attempt(() => Deno.readTextFileSync(file)) ?? "",
      file,
    );
  }

  async exitScopes(file: string, signal: AbortSignal): Promise<readonly ExitScope[]> {
    const entry = this.#entries.get(file);
    if (!entry) return [];
    await this.#giveWay(signal);
    return entry.exitScopes ??= exitScopesIn(
      await parse(attempt(() => Deno.readTextFileSync(file)) ?? ""),
    );
  }

  /** Links are not followed: what they point to is either listed anyway or not ours to read. */
  async #list(
    roots: readonly string[],
    isVendor: boolean,
    signal: AbortSignal,
  ): Promise<{ files: string[]; vendors: string[] }> {
    const files: string[] = [];
    const vendors: string[] = [];
    const folders = new Set(roots);
    for (const folder of folders) {
      await this.#giveWay(signal);
      for (const entry of attempt(() => [...Deno.readDirSync(folder)]) ?? []) {
        if (SKIPPED.test(entry.name) || isVendor && SKIPPED_IN_VENDOR.test(entry.name)) continue;
        const path = `${folder.replace(/\/$/, "")}/${entry.name}`;
        const isCode = entry.isFile && PHP_FILE.test(entry.name);
        if (!(isCode || entry.isDirectory) || !this.#isWanted(path)) continue;
        if (isCode) files.push(path);
        else if (entry.name === "vendor" && !isVendor) vendors.push(path);
        else folders.add(path);
      }
    }
    return { files: files.sort(), vendors };
  }

  async #giveWay(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (performance.now() < this.#turnEnds) return;
    await sleep(0);
    this.#turnEnds = performance.now() + TURN_MS;
  }
}
