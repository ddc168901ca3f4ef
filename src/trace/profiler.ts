import { sleep } from "../deadline.ts";
import { Failure } from "../failure.ts";
import type { Container } from "../host/container.ts";
import type { PathMap } from "../project/paths.ts";
import { replayCachegrind } from "./cachegrind.ts";
import { CallTree } from "./call-tree.ts";
import { Costs } from "./costs.ts";
import { coverageOf } from "./coverage.ts";
import { Focus } from "./focus.ts";
import { Notes } from "./notes.ts";
import { parseReply, probe, type ProbeReply } from "./probe.ts";
import type { Profile, ProfileData, ProfileKind } from "./profile.ts";
import { RunFiles } from "./run-files.ts";

export type { Profile, ProfileKind };

export interface ProfilerOptions {
  readonly kind: ProfileKind;
  readonly container: Container;
  readonly paths: PathMap;
  readonly filter?: string;
  readonly isCommand: boolean;
}

interface Reading {
  /** Undefined when PHP has written nothing of this kind. */
  readonly findings: ProfileData | undefined;
  readonly isFinished: boolean;
}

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
  readonly #replies: (ProbeReply | undefined)[] = [];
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

  /** For each session, before its script starts. `evaluate` gives an expression's string value. */
  async attach(evaluate: (php: string) => Promise<string | undefined>): Promise<void> {
    const php = probe(this.#options.kind, this.#files.prefix, ++this.#sessions);
    const reply = parseReply(await evaluate(php));
    this.#replies.push(reply);
    if (reply) this.#files.folders.add(reply.folder);
  }

  /** After the run has ended. It removes the files whether or not they can be read. */
  async collect(signal?: AbortSignal): Promise<Profile> {
    let reading: Reading;
    try {
      reading = await this.#readWhenFinished(signal);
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

  async #readWhenFinished(signal?: AbortSignal): Promise<Reading> {
    if (!this.#replies.some((reply) => reply?.state === "started")) {
      throw this.#failure(this.#whyNotStarted());
    }
    const deadline = performance.now() + (this.#options.isCommand ? 0 : WORKER_GRACE_MS);
    while (true) {
      const isLastTry = performance.now() >= deadline;
      const reading = await this.#read(signal);
      if (signal?.aborted) throw this.#failure("the call was cancelled. Call again.");
      if (reading.isFinished || isLastTry) return reading;
      await sleep(POLL_MS, signal);
    }
  }

  async #read(signal?: AbortSignal): Promise<Reading> {
    const { kind, container, paths, filter, isCommand } = this.#options;
    const files = await this.#files.list(signal);
    if (files.length === 0 && !signal?.aborted) {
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
      ? `PHP cannot write to ${reply.folder}. Set xdebug.output_dir to a folder that it can write to.`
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
