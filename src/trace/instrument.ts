import { toText } from "../bytes.ts";
import { Disconnected } from "../dbgp/connection.ts";
import type { Engine } from "../dbgp/engine.ts";
import { Failure, messageOf } from "../failure.ts";
import type { Container } from "../host/container.ts";
import { pathFromUri, uriFromPath } from "../project/paths.ts";
import { Notes } from "./notes.ts";
import { Obstacle, type OutputMode, serverFix } from "./obstacle.ts";
import { PrivateServer, type ServerDifference } from "./private-server.ts";
import { Probe, type ServerFacts } from "./probe.ts";
import { type ReceivedFile, RunFiles } from "./run-files.ts";
import { type CallbackAddress, randomName, SidecarStarter } from "./sidecar-starter.ts";
import type { Sidecar } from "./sidecar.ts";

/** A worker closes its files only after its response has gone out. */
const WORKER_GRACE_MS = 3000;
/** A slow link may have much to catch up on. */
const SYNC_MS = 60_000;
const NEWLINE = 10;

export interface InstrumentOptions {
  readonly mode: OutputMode;
  /** Xdebug's settings for a trace. */
  readonly settings: Readonly<Record<string, string>>;
  readonly container: Container;
  /** The most that Xdebug's files of one run may hold. */
  readonly maxBytes: number;
}

/** What one script has written so far. */
export interface ScriptOutput {
  readonly script: string;
  readonly ownFiles: readonly string[];
  readonly facts: ServerFacts;
  readonly notes: Notes;
  readonly tracesAssignments: boolean;
  /** The trace or the profile. Coverage is in the notes. */
  readonly file: ReceivedFile | undefined;
}

/** A connection whose Xdebug is able to write. */
interface Arrival {
  readonly probe: Probe;
  readonly address: CallbackAddress;
  readonly server: PrivateServer | undefined;
  /** The file of ours that a private server runs first, if the script is about to enter it. */
  readonly prepend: string | undefined;
}

/**
 * Has Xdebug write a trace, a profile or coverage of each script of one run, and brings that to
 * the host. A request whose server lacks the mode is moved to a private server first.
 */
export class Instrument {
  /** It starts the names of all that this run makes where PHP runs. */
  readonly name = randomName();
  readonly #options: InstrumentOptions;
  readonly #starter: SidecarStarter;
  readonly #files = new RunFiles();
  readonly #scripts: ScriptOutput[] = [];
  readonly #servers: PrivateServer[] = [];
  /** The sidecars that take charge of the folders that scripts have made. */
  readonly #watchers = new Map<string, Promise<Sidecar>>();
  readonly #arrivals = new WeakMap<Engine, Arrival>();
  readonly #capped = Promise.withResolvers<void>();
  #cap: { bytes: number; isDiskFull: boolean } | undefined;
  #isClosed = false;
  #count = 0;
  #failure: string | undefined;

  constructor(options: InstrumentOptions) {
    this.#options = options;
    this.#starter = new SidecarStarter(options.container);
  }

  get scripts(): readonly ScriptOutput[] {
    return this.#scripts;
  }

  /** The cause and the next step, for the first script that went without. */
  get failure(): string | undefined {
    return this.#failure;
  }

  get difference(): ServerDifference | undefined {
    return this.#servers[0]?.difference;
  }

  get mode(): OutputMode {
    return this.#options.mode;
  }

  /** Set once no more is kept. */
  get cap(): { readonly bytes: number; readonly isDiskFull: boolean } | undefined {
    return this.#cap;
  }

  get capped(): Promise<void> {
    return this.#capped.promise;
  }

  get callers(): Pick<SidecarStarter, "isWaiting" | "accept"> {
    return this.#starter;
  }

  /**
   * For each connection, before it becomes a session. True if its script was ended because a
   * private server runs the request instead. `address` is where the connection reached us.
   */
  async intercept(engine: Engine, address: CallbackAddress): Promise<boolean> {
    const probe = new Probe(engine);
    return await this.#attempt(probe, async (facts) => {
      if (this.#canWrite(facts)) {
        const server = this.#servers.find((each) => each.claims(facts));
        const first = pathFromUri(engine.info.fileUri);
        const prepend = first === `${toText(facts.privateFolder)}/prepend.php` ? first : undefined;
        // The session looks for exits and settings by the script's name, before it has run.
        if (prepend) engine.renameScript(uriFromPath(toText(facts.script)));
        this.#arrivals.set(engine, { probe, address, server, prepend });
        return false;
      }
      if (!facts.isRequest || facts.privateFolder !== "") {
        if (!facts.canSetIni) throw new Obstacle("disabled", "ini_set");
        throw new Failure(`it ran without Xdebug's ${this.#options.mode} mode`);
      }
      // xdebug_break() and start_upon_error connect from within the application.
      if ((await engine.stack()).length > 0) {
        throw new Obstacle(
          "failed",
          "the script had begun before it connected, and would run twice",
        );
      }
      const { mode } = this.#options;
      const server = new PrivateServer(`${this.name}-${++this.#count}`, facts);
      await server.start({ probe, address, mode, starter: this.#starter });
      if (this.#isClosed) throw new Obstacle("failed", "the run has ended");
      this.#servers.push(server);
      await probe.endScript().catch(async (error) => {
        await server.sidecar?.close();
        throw error;
      });
      server.go();
      return true;
    }) ?? false;
  }

  /** For each session, before its script starts. Gives the probe if Xdebug is now writing. */
  async attach(engine: Engine, isOurCommand: boolean): Promise<Probe | undefined> {
    const arrival = this.#arrivals.get(engine);
    return arrival && await this.#attempt(arrival.probe, async (facts) => {
      const { probe, address, server, prepend } = arrival;
      const { mode, settings } = this.#options;
      const folder = server ? toText(facts.privateFolder) : await probe.makeFolder(this.name);
      const sidecar = server?.sidecar ?? await this.#watcherOf(folder, probe, address);
      const stem = `script-${++this.#count}`;
      const stopsOnSignal = isOurCommand && facts.hasSignals;
      const isInPrepend = prepend !== undefined;
      const order = { mode, stem: `${folder}/${stem}`, settings, stopsOnSignal, isInPrepend };
      const paths = await probe.start(order);
      const script: ScriptOutput = {
        script: pathFromUri(engine.info.fileUri),
        ownFiles: prepend ? [prepend] : [],
        facts,
        notes: new Notes(),
        tracesAssignments: engine.can.tracesAssignments,
        file: paths.output ? this.#files.create(`${stem}.${mode}`) : undefined,
      };
      await Promise.all([
        sidecar.follow(`${stem}.notes`, paths.notes, (bytes) => script.notes.add(bytes)),
        paths.output && sidecar.follow(stem, paths.output, (bytes) => this.#keep(script, bytes)),
      ]);
      this.#scripts.push(script);
      if (this.#cap) sidecar.cap();
      return probe;
    });
  }

  /** Waits until all that PHP has written so far is on the host. */
  async sync(signal?: AbortSignal): Promise<void> {
    const wait = { timeoutMs: SYNC_MS, signal };
    await Promise.all(this.#starter.sidecars.map((sidecar) => sidecar.sync(wait)));
  }

  /** How long a file may still grow after the end of its run. */
  get graceMs(): number {
    const isServed = this.#scripts.some(({ facts, notes }) =>
      facts.sapi !== "cli" && notes.hasEnded
    );
    return isServed ? WORKER_GRACE_MS : 0;
  }

  /** True if the script ran in a private server, which serves nothing else and so may be ended. */
  killServerOf(engine: Engine): boolean {
    const sidecar = this.#arrivals.get(engine)?.server?.sidecar;
    sidecar?.kill();
    return sidecar !== undefined;
  }

  /** Removes all that is where PHP runs. The host's files stay. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#starter.close();
    this.#files.close();
  }

  async dispose(): Promise<void> {
    await Promise.all([this.close().then(() => this.#files.remove()), this.#starter.awaitExits()]);
  }

  #canWrite({ modes, isProfiling, canSetIni }: ServerFacts): boolean {
    const { mode } = this.#options;
    if (mode === "profile") return isProfiling;
    return modes.includes(mode) && (canSetIni || mode === "coverage");
  }

  /** A script that cannot be instrumented runs as usual, and the report says why. */
  async #attempt<T>(
    probe: Probe,
    work: (facts: ServerFacts) => Promise<T>,
  ): Promise<T | undefined> {
    let facts: ServerFacts | undefined;
    try {
      return this.#isClosed ? undefined : await work(facts = await probe.facts());
    } catch (error) {
      if (!(error instanceof Failure) || error instanceof Disconnected) throw error;
      this.#failure ??= this.#explain(messageOf(error), facts);
      return undefined;
    } finally {
      if (this.#isClosed) await this.#starter.close();
    }
  }

  #explain(cause: string, facts: ServerFacts | undefined): string {
    const { mode } = this.#options;
    if (!facts) return `${cause}.`;
    if (this.#canWrite(facts)) {
      return `${cause}. Point --container-exec at the container that runs this PHP, as its user or root.`;
    }
    if (facts.sapi === "cli" && !facts.canSetIni) return `${cause}. Run php -d disable_functions=.`;
    if (!facts.isRequest) return `${cause}. Add ${mode} to the XDEBUG_MODE that it is given.`;
    return `the server lacks Xdebug's ${mode} mode, and no private one could start: ${cause}. ` +
      serverFix(mode);
  }

  #watcherOf(folder: string, probe: Probe, address: CallbackAddress): Promise<Sidecar> {
    const watcher = this.#watchers.get(folder) ?? this.#startWatcher(folder, probe, address);
    this.#watchers.set(folder, watcher);
    return watcher;
  }

  /** The exec prefix comes first, since a script should not get a child that it does not expect. */
  async #startWatcher(folder: string, probe: Probe, address: CallbackAddress): Promise<Sidecar> {
    const watching = async (started: Promise<Sidecar>): Promise<Sidecar> => {
      const sidecar = await started;
      await sidecar.watch(folder);
      return sidecar;
    };
    try {
      return await watching(this.#starter.throughPrefix(address));
    } catch (first) {
      return await watching(this.#starter.fromScript(probe, address, false)).catch(
        async (second) => {
          await probe.removeFolder(folder);
          throw new Failure(`${messageOf(second)}, and ${messageOf(first)}`);
        },
      );
    }
  }

  #keep({ file }: ScriptOutput, bytes: Uint8Array): void {
    if (this.#cap || !file) return;
    const room = this.#options.maxBytes - this.#files.size;
    const size = bytes.length <= room
      ? bytes.length
      : bytes.subarray(0, room).lastIndexOf(NEWLINE) + 1;
    const isDiskFull = !file.append(bytes.subarray(0, size));
    if (size === bytes.length && !isDiskFull) return;
    this.#cap = { bytes: this.#files.size, isDiskFull };
    for (const sidecar of this.#starter.sidecars) sidecar.cap();
    this.#capped.resolve();
  }
}
