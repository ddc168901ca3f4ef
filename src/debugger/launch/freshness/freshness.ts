import { type Bytes, toText } from "../../../bytes.ts";
import type { Engine } from "../../../dbgp/engine.ts";
import { EXPIRED, within } from "../../../deadline.ts";
import { statOf } from "../../../host/files.ts";
import { FRESHNESS } from "../../../php/facts.ts";
import { PhpCode } from "../../../php/snippet.ts";
import type { Codebase } from "../../../project/codebase.ts";
import { pathFromUri } from "../../../project/paths.ts";
import { editedSince } from "../../../project/recent-edits.ts";
import type { StaleCause } from "../../api.ts";
import type { SessionContext } from "../../session/context.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { observeTemplatesOffHost, TWIG_HOOK } from "../../session/template-hooks.ts";
import { LoadedFiles } from "./loaded-files.ts";
import { awaitMount } from "./mount.ts";

/** What `freshness.php` finds before a script starts. */
interface CacheFacts {
  readonly inode: number | false;
  /** PHP had compiled the entry script before we could do anything. */
  readonly entry: "fresh" | "stale" | "unknown";
  readonly others: "fresh" | "unknown";
  readonly preloaded: readonly Bytes[];
  /** The entry's, where OPcache has no timestamp for it. */
  readonly digest?: string;
  /** OPcache may hand PHP a file behind Xdebug's back. */
  readonly hidesFiles?: boolean;
}

export interface FreshnessOptions {
  readonly codebase: Codebase;
  /** Has the request under way sent once more. False if it cannot be. */
  readonly sendAgain: () => boolean;
  /** False for a run that is being measured. */
  readonly mayHalt: boolean;
  readonly hasWorker: () => boolean;
  /** `files` are named as results name them. */
  readonly onStale: (cause: StaleCause, files: readonly string[]) => void;
}

const REFRESH_WAIT = { timeoutMs: 10_000 };

/** By path: the digest of each entry script when OPcache was last known to have no older version. */
const refreshedEntries = new Map<string, string>();

/** Sees to it that one run's PHP runs the files as they are now, and tells of those that it cannot. */
export class Freshness {
  readonly #options: FreshnessOptions;
  readonly #facts = new WeakMap<Engine, CacheFacts>();
  readonly #observers = new WeakMap<SessionContext, readonly SessionObserver[]>();
  readonly #workers = new Map<SessionContext, LoadedFiles>();

  constructor(options: FreshnessOptions) {
    this.#options = options;
  }

  /** For each connection, before it becomes a session. True if its script was ended, to start anew. */
  async refresh(engine: Engine): Promise<boolean> {
    const facts = await within(this.#refreshCache(engine), REFRESH_WAIT);
    if (facts === EXPIRED || !facts) return false;
    this.#facts.set(engine, facts);
    if (facts.entry !== "stale" || !this.#options.sendAgain()) return false;
    // Xdebug 3.5 crashes on a `stop` that comes before any step.
    await engine.leave(await engine.resume("step_into") ? "stop" : "detach");
    return true;
  }

  /** A session keeps the same observers, also when a worker's collectors are replaced. */
  observe(context: SessionContext): readonly SessionObserver[] {
    context.cachedFiles.mayBeUnseen = this.#facts.get(context.engine)?.hidesFiles ?? false;
    const observers = this.#observers.get(context) ?? [
      this.#observeFiles(context),
      ...this.#options.mayHalt
        ? [this.#observeTwig(context), observeTemplatesOffHost(context)]
        : [],
    ];
    this.#observers.set(context, observers);
    return observers;
  }

  /** Each launch tells anew of what this run's workers still run in an earlier version. */
  checkWorkers(): void {
    for (const [context, loaded] of this.#workers) this.#tell("worker", loaded.edited(), context);
  }

  #observeFiles(context: SessionContext): SessionObserver {
    const loaded = new LoadedFiles(context);
    const update = async (): Promise<void> => {
      if (!this.#options.hasWorker()) return;
      this.#workers.set(context, loaded);
      if (await loaded.update()) this.#tell("worker", loaded.edited(), context);
    };
    context.engine.closed.then(() => this.#workers.delete(context));
    return {
      start: () => this.#check(context),
      // A worker halts each time that a wait of its loop returns.
      onHalt: async ({ hit }) => {
        if (hit?.type !== "return" || !this.#options.hasWorker()) return;
        await update();
        context.files.forgetViews();
      },
      onStop: (halt) => halt.isDying ? Promise.resolve() : update(),
      onResume: () => loaded.noteResume(),
    };
  }

  /** Without `auto_reload`, Twig runs a compiled template however old. The first one tells which it is. */
  #observeTwig(context: SessionContext): SessionObserver {
    let reloads = false;
    return {
      bindings: () => reloads ? [] : [{ type: "call", name: TWIG_HOOK }],
      onHalt: async ({ hit }) => {
        if (reloads || hit?.name !== TWIG_HOOK) return;
        const call = FRESHNESS.call("twigTemplate", new PhpCode("$this"), new PhpCode("$cls"));
        const found = await context.engine.call<{ reloads: boolean; outdated?: Bytes }>(call, 1);
        reloads = found?.reloads ?? true;
        if (!found?.outdated) return;
        const path = context.files.commonPath(toText(found.outdated));
        if (context.files.paths.isProjectCode(path)) this.#tell("twigCache", [path], context);
      },
    };
  }

  async #refreshCache(engine: Engine): Promise<CacheFacts | undefined> {
    const entry = pathFromUri(engine.info.fileUri);
    const call = FRESHNESS.call("refresh", entry, refreshedEntries.get(entry));
    const facts = await engine.call<CacheFacts>(call);
    if (facts?.digest) refreshedEntries.set(entry, facts.digest);
    return facts;
  }

  async #check(context: SessionContext): Promise<void> {
    const { engine, files } = context;
    const facts = this.#facts.get(engine);
    if (!facts) return;
    const entry = files.commonPath(pathFromUri(engine.info.fileUri));
    const preloaded = facts.preloaded.map((path) => files.commonPath(toText(path)));
    this.#tell("preload", preloaded, context);
    if (facts.entry === "stale") this.#tell("entry", [entry], context);
    if (facts.entry === "unknown" || facts.others === "unknown") {
      const edited = editedSince(performance.timeOrigin, files.paths).map(({ path }) => path);
      const doubtful = edited.filter((path) => path === entry || facts.others === "unknown");
      this.#tell("opcache", doubtful, context);
    }
    // Where both sides see one inode, they share the file system, and nothing can lag.
    const hostInode = statOf(files.paths.toHost(entry) ?? "")?.ino;
    if (hostInode && hostInode === facts.inode) return;
    const { late, missing } = await awaitMount(context, this.#options.codebase);
    this.#tell("mount", missing, context);
    if (late.length > 0) await this.#refreshCache(engine);
    if (late.includes(entry)) this.#tell("entry", [entry], context);
  }

  #tell(cause: StaleCause, paths: readonly string[], { files }: SessionContext): void {
    if (paths.length > 0) this.#options.onStale(cause, paths.map((path) => files.paths.show(path)));
  }
}
