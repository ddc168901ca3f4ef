import type { StepSeries } from "../../api.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { type OpenCall, statementAt, StepLogWriter } from "./step-log.ts";

/** Logs the steps that the agent asks of one session, from one resume to the next. */
export class SeriesObserver implements SessionObserver {
  readonly #session: number;
  /** The run's series by session, which this observer keeps its own entry of. */
  readonly #all: Map<number, () => StepSeries>;
  #writer: StepLogWriter | undefined;
  /** The calls on the stack, by the stack's height at each. */
  #open: (OpenCall | undefined)[] = [];
  /** The stack's height, and the engine's count of it, where the latest step began. */
  #latest = { height: Infinity, depth: 0 };
  #endsAtStop = false;

  constructor(session: number, all: Map<number, () => StepSeries>) {
    this.#session = session;
    this.#all = all;
  }

  onResume(): void {
    this.#all.delete(this.#session);
    this.#writer = undefined;
    this.#open = [];
    this.#latest = { height: Infinity, depth: 0 };
    this.#endsAtStop = false;
  }

  async onHalt(halt: Halt): Promise<void> {
    if (!this.#writer || !halt.arrivedBy || await halt.depth() > this.#latest.depth) return;
    this.#writer.noteThrow(halt.arrivedBy);
  }

  async onStep(halt: Halt): Promise<void> {
    const writer = this.#writer ??= new StepLogWriter();
    const session = this.#session;
    this.#all.set(session, () => ({ ...writer.log, session, endsAtStop: this.#endsAtStop }));
    await this.#add(writer, halt, false);
  }

  async onStop(halt: Halt): Promise<void> {
    if (this.#writer?.length) this.#endsAtStop = await this.#add(this.#writer, halt, true);
  }

  /** False when there is no frame to add a step to, as after an uncaught exception. */
  async #add(writer: StepLogWriter, halt: Halt, isStop: boolean): Promise<boolean> {
    const [frames, depth] = await Promise.all([halt.frames(), halt.depth(), halt.variables()]);
    const [frame] = frames;
    if (!frame) return false;
    const height = frames.length;
    const known = this.#open[height];
    const isSameCall = known?.name === frame.name && known.last?.place.path === frame.path;
    // A call that is lower on the stack than the last step was already running.
    const call = isSameCall
      ? known
      : writer.openCall(frame.name, frame.line, height >= this.#latest.height);
    this.#open.length = height;
    this.#open.push(call);
    this.#latest = { height, depth };
    writer.add(call, await statementAt(halt, frame), { isStop });
    return true;
  }
}
