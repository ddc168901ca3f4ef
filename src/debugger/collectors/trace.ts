import { poll } from "../../deadline.ts";
import { Instrument, type ScriptOutput } from "../../trace/instrument.ts";
import type { TraceFile } from "../../trace/trace-file.ts";
import { TRACE_SETTINGS } from "../../trace/trace-settings.ts";
import type { TraceReport } from "../api.ts";
import type { SessionContext } from "../session/context.ts";
import type { SessionObserver } from "../session/observer.ts";
import type { Collector, CollectorSetup, EngineSettings, RunFacts } from "./collector.ts";
import { InstrumentedRun } from "./instrumented.ts";

const POLL_MS = 10;

/** Has Xdebug trace every script of a run, and keeps the traces on the host until the run goes. */
export class TraceCollector implements Collector<TraceReport | undefined> {
  readonly #run: InstrumentedRun | undefined;
  #final: TraceReport | undefined;

  constructor(setup: CollectorSetup) {
    const { launch, container, settings: { maxTraceBytes: maxBytes } } = setup;
    if (!(launch.trace || launch.track) || launch.profile) return;
    const instrument = new Instrument({
      mode: "trace",
      settings: TRACE_SETTINGS,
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

  observe(session: SessionContext): SessionObserver[] {
    return this.#run ? [this.#run.observe(session)] : [];
  }

  report(): TraceReport | undefined {
    if (this.#final || !this.#run) return this.#final;
    const { scripts, cap } = this.#run.instrument;
    return {
      ...this.#run.report(),
      code: this.#run.code,
      files: scripts.flatMap((script) => fileOf(script, Boolean(cap))),
    };
  }

  async finish(_: RunFacts, signal: AbortSignal): Promise<void> {
    const { instrument } = this;
    if (!instrument) return;
    const hasAll = (): boolean => Boolean(instrument.cap) || instrument.scripts.every(isComplete);
    const catchUp = (): Promise<boolean> => instrument.sync(signal).then(hasAll);
    if (!await catchUp()) await poll(catchUp, { timeoutMs: instrument.graceMs, signal }, POLL_MS);
    await instrument.close();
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

function isComplete({ file }: ScriptOutput): boolean {
  return file?.endsNear("\nTRACE END ") === true;
}

function fileOf(output: ScriptOutput, isCapped: boolean): TraceFile[] {
  const { file, script, ownFiles, notes: { definitions, parents } } = output;
  const ending = isComplete(output) ? "complete" : isCapped ? "capped" : "unfinished";
  return file ? [{ path: file.path, script, ownFiles, definitions, parents, ending }] : [];
}
