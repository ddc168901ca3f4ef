import { type Bytes, toText } from "../bytes.ts";
import type { Engine } from "../dbgp/engine.ts";
import { poll, type WaitOptions, withDeadline } from "../deadline.ts";
import { Failure } from "../failure.ts";
import type { Container } from "../host/container.ts";
import { Snippet } from "../php/snippet.ts";
import PROFILE_PHP from "../php/snippets/profile.php" with { type: "text" };
import type { PathMap } from "../project/paths.ts";
import { replayCachegrind } from "./cachegrind.ts";
import { CallTree } from "./call-tree.ts";
import { Costs } from "./costs.ts";
import { coverageOf } from "./coverage.ts";
import { Focus } from "./focus.ts";
import { Notes } from "./notes.ts";
import type { Profile, ProfileData, ProfileKind } from "./profile.ts";
import { RunFiles } from "./run-files.ts";

export type { Profile, ProfileKind };

export interface ProfilerOptions {
  readonly kind: ProfileKind;
  readonly container: Container;
  readonly filter?: string;
  readonly isCommand: boolean;
}

/** What PHP found as its script started. */
interface ProfileStart {
  /** `refused` when Xdebug's mode does not allow the kind. */
  readonly state: "started" | "refused" | "unwritable";
  readonly folder: Bytes;
}

interface Reading {
  /** Undefined when PHP has written nothing of this kind. */
  readonly findings: ProfileData | undefined;
  readonly isFinished: boolean;
}

const PROFILE = new Snippet("XdbgProfile", PROFILE_PHP, { hasFrames: true });
const MODES: Readonly<Record<ProfileKind, string>> = {
  time: "profile",
  calls: "trace",
  coverage: "coverage",
};
/** A server's worker closes its files after the response has gone out. */
const WORKER_GRACE_MS = 3000;
const POLL_MS = 50;
const UNFINISHED =
  "PHP was killed or is still running, and reports only at its end. Let it finish.";

/** Collects one run's profile, trace or coverage. */
export class Profiler {
  /** The Xdebug modes that a command needs besides `debug`. */
  readonly modes: readonly string[];
  /** Additions to a command's `XDEBUG_CONFIG`. */
  readonly xdebugConfig: string;
  readonly #options: ProfilerOptions;
  readonly #files: RunFiles;
  readonly #replies: (ProfileStart | undefined)[] = [];
  /** The profiler's files that the server named itself. */
  readonly #serverProfiles = new Set<string>();
  #sessions = 0;

  constructor(options: ProfilerOptions) {
    this.#options = options;
    this.#files = new RunFiles(options.container);
    this.modes = [MODES[options.kind]];
    const settings = [`profiler_output_name=${this.#files.prefix}-%p-%r.cachegrind`];
    if (!options.container.isLocal || Deno.build.os !== "windows") {
      settings.push("output_dir=/tmp");
      if (options.isCommand) this.#files.folders.add("/tmp");
    }
    this.xdebugConfig = settings.join(" ");
  }

  /** For each session, before its script starts. */
  async attach(engine: Engine): Promise<void> {
    const start = PROFILE.call("start", this.#options.kind, this.#files.prefix, ++this.#sessions);
    const reply = await engine.call<ProfileStart>(start);
    this.#replies.push(reply);
    if (reply) this.#files.folders.add(toText(reply.folder));
  }

  /** After the run has ended. It removes the files whether or not they can be read. */
  async collect(paths: PathMap, wait: WaitOptions): Promise<Profile> {
    let reading: Reading;
    try {
      reading = await withDeadline((signal) => this.#readWhenFinished(paths, signal), wait, {
        what: "read the profile",
        advice: "Profile a smaller request or command.",
      });
    } catch (error) {
      await this.discard();
      throw error;
    }
    const leftBehind = await this.#files.remove([...this.#serverProfiles]);
    const { findings, isFinished } = reading;
    if (!findings) throw this.#failure(isFinished ? this.#wrongMode() : UNFINISHED);
    return { ...findings, filter: this.#options.filter, isPartial: !isFinished, leftBehind };
  }

  async discard(): Promise<void> {
    if (this.#options.kind === "time" && !this.#options.isCommand) {
      // Only the notes know what the server called its profile.
      await this.#files.list().then((files) => this.#readNotes(files)).catch((error) => {
        if (!(error instanceof Failure)) throw error;
      });
    }
    await this.#files.remove([...this.#serverProfiles]);
  }

  async #readWhenFinished(paths: PathMap, signal: AbortSignal): Promise<Reading> {
    if (!this.#replies.some((reply) => reply?.state === "started")) {
      throw this.#failure(this.#whyNotStarted());
    }
    let reading: Reading = { findings: undefined, isFinished: false };
    const wait = { timeoutMs: this.#options.isCommand ? 0 : WORKER_GRACE_MS, signal };
    await poll(async () => (reading = await this.#read(paths, signal)).isFinished, wait, POLL_MS);
    return reading;
  }

  async #read(paths: PathMap, signal: AbortSignal): Promise<Reading> {
    const { kind, container, filter, isCommand } = this.#options;
    const files = await this.#files.list(signal);
    if (files.length === 0 && !signal.aborted) {
      throw this.#failure(
        `the files that PHP wrote to ${[...this.#files.folders].join(" or ")} are not there. ` +
          "Point --container-exec at the container that runs PHP, or set xdebug.output_dir to a " +
          "folder that both can see.",
      );
    }
    const focus = new Focus(paths, filter);
    const { notes, finished } = await this.#readNotes(files, signal);
    if (kind === "coverage") {
      const findings = finished.includes(true)
        ? await coverageOf(notes.hits, focus, paths)
        : undefined;
      return { findings, isFinished: finished.every(Boolean) };
    }
    if (kind === "calls") {
      const tree = new CallTree(focus, notes.definitions);
      for (const file of files.filter((name) => /\.xt(\.gz)?$/.test(name))) {
        finished.push(await tree.read(container.readFile(file, signal)));
      }
      return { findings: tree.result(), isFinished: finished.every(Boolean) };
    }
    const costs = new Costs(focus);
    const named = files.filter((name) => /\.cachegrind(\.gz)?$/.test(name));
    const profiles = isCommand && named.length > 0 ? named : [...this.#serverProfiles];
    for (const file of profiles) {
      finished.push(await replayCachegrind(container.readFile(file, signal), costs, signal));
    }
    const findings = profiles.length > 0 ? costs.result() : undefined;
    return { findings, isFinished: finished.every(Boolean) };
  }

  async #readNotes(
    files: readonly string[],
    signal?: AbortSignal,
  ): Promise<{ notes: Notes; finished: boolean[] }> {
    const notes = new Notes();
    const finished: boolean[] = [];
    for (const file of files.filter((name) => name.endsWith(".notes"))) {
      finished.push(await notes.read(this.#options.container.readFile(file, signal)));
    }
    for (const profile of notes.profiles) this.#serverProfiles.add(profile);
    return { notes, finished };
  }

  #whyNotStarted(): string {
    if (this.#replies.length === 0) return "no PHP script connected. Call doctor.";
    const reply = this.#replies.find(Boolean);
    if (reply?.state === "refused") return this.#wrongMode();
    return reply
      ? `PHP cannot write to ${
        toText(reply.folder)
      }. Set xdebug.output_dir to a folder that it can write to.`
      : "PHP did not run the code that starts it. Check disable_functions in php.ini.";
  }

  #wrongMode(): string {
    const mode = MODES[this.#options.kind];
    return this.#options.isCommand
      ? `the command ran without Xdebug's ${mode} mode. Take XDEBUG_MODE out of it, or add ${mode}.`
      : `the server runs without Xdebug's ${mode} mode. Set xdebug.mode=debug,${mode} in its ` +
        "php.ini (or XDEBUG_MODE, which wins where it is set) and restart PHP.";
  }

  #failure(causeAndAdvice: string): Failure {
    return new Failure(`Cannot profile ${this.#options.kind}: ${causeAndAdvice}`);
  }
}
