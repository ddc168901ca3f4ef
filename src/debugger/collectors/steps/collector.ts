import type { StepSeries, StepsReport } from "../../api.ts";
import type { SessionContext } from "../../session/context.ts";
import type { SessionObserver } from "../../session/observer.ts";
import type { Collector, CollectorSetup } from "../collector.ts";
import { findSubject, Recorder, type RecordSubject } from "./recorder.ts";
import { SeriesObserver } from "./series.ts";
import { StepLogWriter } from "./step-log.ts";

/** Keeps the recording that the launch asked for, and each session's last series of steps. */
export class StepCollector implements Collector<StepsReport> {
  readonly #setup: CollectorSetup;
  readonly #recording = new StepLogWriter();
  readonly #series = new Map<number, () => StepSeries>();
  #subject: RecordSubject | undefined;

  constructor(setup: CollectorSetup) {
    this.#setup = setup;
  }

  get hasFindings(): boolean {
    return this.#recording.length > 0;
  }

  async prepare(): Promise<void> {
    const { launch: { record }, codebase } = this.#setup;
    if (record) this.#subject = await findSubject(record, codebase);
  }

  observe(session: SessionContext): SessionObserver[] {
    const series = new SeriesObserver(session.id, this.#series);
    return this.#subject
      ? [new Recorder(this.#subject, this.#recording, session), series]
      : [series];
  }

  report(): StepsReport {
    return {
      recording: this.#subject && { ...this.#recording.log, subject: this.#subject.display },
      series: [...this.#series.values()].map((series) => series()),
    };
  }
}
