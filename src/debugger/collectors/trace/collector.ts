import { poll } from "../../../deadline.ts";
import type { Codebase } from "../../../project/codebase.ts";
import type { Place } from "../../../project/place.ts";
import { Instrument, type ScriptOutput } from "../../../trace/instrument.ts";
import type { TraceFile } from "../../../trace/trace-file.ts";
import { TRACE_SETTINGS } from "../../../trace/trace-settings.ts";
import type { TraceReport, TriggerSpec } from "../../api.ts";
import type { SessionContext } from "../../session/context.ts";
import type { SessionObserver } from "../../session/observer.ts";
import type { Collector, CollectorSetup, EngineSettings, RunFacts } from "../collector.ts";
import { outlineFor } from "../effects/knowledge.ts";
import { InstrumentedRun } from "../instrumented.ts";
import { ThrowMarker } from "./throw-marks.ts";
import { type GuardedLine, guardedLines, WriteGuard } from "./write-guard.ts";

const POLL_MS = 10;
const WITHOUT_ASSIGNMENTS = { ...TRACE_SETTINGS, "xdebug.collect_assignments": "0" };

/** For URLs and commands: when their PHP died while Xdebug traced its assignments. */
const CRASHES = new WeakMap<Codebase, Map<string, number>>();
/** The crash may have had another cause, which the developer then mends. */
const CRASH_KEPT_MS = 10 * 60_000;

/** Has Xdebug trace every script of a run, and keeps the traces on the host until the run goes. */
export class TraceCollector implements Collector<TraceReport | undefined> {
  readonly #run: InstrumentedRun | undefined;
  readonly #setup: CollectorSetup;
  readonly #crashes: Map<string, number>;
  readonly #followsCrash: boolean;
  #guardedLines: readonly GuardedLine[] = [];
  readonly #untracedWrites = new Map<string, Place>();
  #hasCrashed = false;
  #final: TraceReport | undefined;

  constructor(setup: CollectorSetup) {
    const { launch, codebase, container, settings: { maxTraceBytes: maxBytes } } = setup;
    this.#setup = setup;
    CRASHES.set(codebase, this.#crashes = CRASHES.get(codebase) ?? new Map());
    const crashedAt = this.#crashes.get(nameOf(launch.trigger)) ?? 0;
    this.#followsCrash = Date.now() < crashedAt + CRASH_KEPT_MS;
    if (!(launch.trace || launch.track) || launch.profile) return;
    const instrument = new Instrument({
      mode: "trace",
      settings: this.#followsCrash ? WITHOUT_ASSIGNMENTS : TRACE_SETTINGS,
      container,
      maxBytes,
    });
    this.#run = new InstrumentedRun(instrument, setup);
  }

  get instrument(): Instrument | undefined {
    return this.#run?.instrument;
  }

  get engineSettings(): EngineSettings | undefined {
    return this.#run?.engineSettings;
  }

  get hasFindings(): boolean {
    return Boolean(this.instrument?.scripts.length || this.instrument?.failure);
  }

  async prepare(): Promise<void> {
    if (!this.#run || this.#followsCrash) return;
    const { namedWriteFiles } = await outlineFor(this.#setup);
    this.#guardedLines = await guardedLines(namedWriteFiles, this.#setup.codebase);
  }

  observe(session: SessionContext): SessionObserver[] {
    if (!this.#run) return [];
    const observer = this.#run.observe(session);
    const observers = [observer, new ThrowMarker(observer.probe)];
    const lines = this.#guardedLines;
    if (lines.length === 0) return observers;
    const onSkip = (place: Place): unknown =>
      this.#untracedWrites.set(`${place.line} ${place.path}`, place);
    return [...observers, new WriteGuard({ lines, session, probe: observer.probe, onSkip })];
  }

  report(): TraceReport | undefined {
    if (this.#final || !this.#run) return this.#final;
    const { scripts, cap } = this.#run.instrument;
    return {
      ...this.#run.report(),
      code: this.#run.code,
      untracedWrites: [...this.#untracedWrites.values()],
      hasCrashed: this.#hasCrashed,
      followsCrash: this.#followsCrash,
      files: scripts.flatMap((script) => fileOf(script, Boolean(cap))),
    };
  }

  async finish({ hasLostScript }: RunFacts, signal: AbortSignal): Promise<void> {
    const { instrument } = this;
    if (!instrument) return;
    const hasAll = (): boolean => Boolean(instrument.cap) || instrument.scripts.every(isComplete);
    const catchUp = (): Promise<boolean> => instrument.sync(signal).then(hasAll);
    if (!await catchUp()) await poll(catchUp, { timeoutMs: instrument.graceMs, signal }, POLL_MS);
    await instrument.close();
    this.#hasCrashed = hasLostScript === true && !instrument.cap &&
      instrument.scripts.some(hasDied);
    const name = nameOf(this.#setup.launch.trigger);
    // A script that dies without assignments too dies of something else.
    if (this.#hasCrashed && this.#followsCrash) this.#crashes.delete(name);
    else if (this.#hasCrashed) this.#crashes.set(name, Date.now());
    this.#final ??= this.report();
  }

  /** Ten traces of the largest size would fill a small disk. */
  shrink(): void {
    if (this.#final?.cap) this.dispose().catch(() => {});
  }

  async dispose(): Promise<void> {
    const report = this.report();
    this.#final = report && { ...report, files: [] };
    await this.instrument?.dispose();
  }
}

function nameOf(trigger: TriggerSpec): string {
  if (trigger.kind === "listen") return "";
  return trigger.kind === "command" ? trigger.command : trigger.request.url.toString();
}

/** Even a fatal error leaves time for the last note. */
function hasDied(script: ScriptOutput): boolean {
  return !script.notes.hasEnded && !isComplete(script);
}

function isComplete({ file }: ScriptOutput): boolean {
  return file?.endsNear("\nTRACE END ") === true;
}

function fileOf(output: ScriptOutput, isCapped: boolean): TraceFile[] {
  const { file, script, ownFiles, notes: { definitions, parents, throwMarks } } = output;
  const ending = isComplete(output) ? "complete" : isCapped ? "capped" : "unfinished";
  return file
    ? [{ path: file.path, script, ownFiles, definitions, parents, throwMarks, ending }]
    : [];
}
