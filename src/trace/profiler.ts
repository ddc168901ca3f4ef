import { poll, type WaitOptions, withDeadline } from "../deadline.ts";
import { Failure } from "../failure.ts";
import type { Container } from "../host/container.ts";
import { streamLocalFile } from "../host/file-stream.ts";
import { replayCachegrind } from "./cachegrind.ts";
import { CallTree } from "./call-tree.ts";
import { Costs } from "./costs.ts";
import { coverageOf, type LineHits } from "./coverage.ts";
import { Focus } from "./focus.ts";
import { Instrument } from "./instrument.ts";
import type { OutputMode } from "./obstacle.ts";
import type { Profile, ProfileData, ProfileKind } from "./profile.ts";
import type { TracedCode } from "./reader/traced-files.ts";
import { TRACE_SETTINGS } from "./trace-settings.ts";

export type { Profile, ProfileKind };

export interface ProfilerOptions {
  readonly kind: ProfileKind;
  readonly filter?: string;
  readonly container: Container;
  readonly maxBytes: number;
}

interface Reading {
  /** Undefined when PHP has written nothing of this kind. */
  readonly findings: ProfileData | undefined;
  readonly isFinished: boolean;
}

const MODES: Readonly<Record<ProfileKind, OutputMode>> = {
  time: "profile",
  calls: "trace",
  coverage: "coverage",
};
/** The call tree shows only the start of each value. */
const CALL_SETTINGS = {
  ...TRACE_SETTINGS,
  "xdebug.collect_assignments": "0",
  "xdebug.var_display_max_depth": "1",
  "xdebug.var_display_max_children": "6",
  "xdebug.var_display_max_data": "60",
};
const POLL_MS = 50;
const UNFINISHED =
  "PHP was killed or is still running, and reports only at its end. Let it finish.";

/** Reads one run's time, calls or coverage from what its instrument has brought to the host. */
export class Profiler {
  readonly instrument: Instrument;
  readonly #options: ProfilerOptions;

  constructor(options: ProfilerOptions) {
    const { kind } = this.#options = options;
    const settings = kind === "calls" ? CALL_SETTINGS : {};
    this.instrument = new Instrument({ ...options, mode: MODES[kind], settings });
  }

  /** After the run has ended. */
  async collect(code: TracedCode, wait: WaitOptions): Promise<Profile> {
    const { scripts, failure } = this.instrument;
    if (scripts.length === 0) {
      throw this.#failure(failure ?? "no PHP script connected. Call doctor.");
    }
    const { findings, isFinished } = await withDeadline(
      (signal) => this.#readWhenFinished(code, signal),
      wait,
      { what: "read the profile", advice: "Profile a smaller request or command." },
    );
    if (!findings) throw this.#failure(UNFINISHED);
    const isPartial = !isFinished && this.instrument.cap === undefined;
    return { ...findings, filter: this.#options.filter, isPartial };
  }

  async #readWhenFinished(code: TracedCode, signal: AbortSignal): Promise<Reading> {
    const { instrument } = this;
    let reading: Reading = { findings: undefined, isFinished: false };
    const read = async (): Promise<boolean> => {
      await instrument.sync(signal);
      reading = await this.#read(code, signal);
      return reading.isFinished || instrument.cap !== undefined;
    };
    if (!await read()) await poll(read, { timeoutMs: instrument.graceMs, signal }, POLL_MS);
    return reading;
  }

  async #read(code: TracedCode, signal: AbortSignal): Promise<Reading> {
    const { kind, filter } = this.#options;
    const focus = new Focus(code, filter);
    const notes = this.instrument.scripts.map((script) => script.notes);
    const finished = notes.map(({ hasEnded }) => hasEnded);
    const files = this.instrument.scripts.flatMap(({ file }) => file?.path ?? []);
    let findings: ProfileData | undefined;
    if (kind === "coverage") {
      const hits = mergeHits(notes.map((each) => each.hits));
      findings = finished.includes(true) ? await coverageOf(hits, focus, code.paths) : undefined;
    } else if (kind === "calls") {
      const places = notes.flatMap(({ classFiles, definitions }): [string, string][] => [
        ...classFiles,
        ...Array.from(definitions, ([name, { file }]): [string, string] => [name, file]),
      ]);
      const tree = new CallTree(focus, new Map(places));
      for (const file of files) finished.push(await tree.read(streamLocalFile(file, signal)));
      findings = tree.result();
    } else {
      const costs = new Costs(focus);
      for (const file of files) {
        finished.push(await replayCachegrind(streamLocalFile(file, signal), costs, signal));
      }
      findings = costs.result();
    }
    return { findings, isFinished: finished.every(Boolean) };
  }

  #failure(causeAndAdvice: string): Failure {
    return new Failure(`Cannot profile ${this.#options.kind}: ${causeAndAdvice}`);
  }
}

/** A line ran if it did in any script. */
function mergeHits(all: readonly LineHits[]): LineHits {
  const merged = new Map<string, Map<number, boolean>>();
  for (const [file, lines] of all.flatMap((hits) => [...hits])) {
    const known = merged.get(file) ?? new Map<number, boolean>();
    for (const [line, ran] of lines) known.set(line, ran || known.get(line) === true);
    merged.set(file, known);
  }
  return merged;
}
