import type { StepSeries } from "../../api.ts";
import { fiberOf } from "../../session/fibers.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { canContinue, mayBeEntry, type OpenCall, statementAt, StepLogWriter } from "./step-log.ts";

/** Logs the steps that the agent asks of one session, from one resume to the next. */
export class SeriesObserver implements SessionObserver {
  readonly #session: number;
  /** The run's series by session, which this observer keeps its own entry of. */
  readonly #all: Map<number, () => StepSeries>;
  #writer: StepLogWriter | undefined;
  /** For each fiber, the calls on its stack, by the stack's height at each. */
  readonly #open = new Map<string, (OpenCall | undefined)[]>();
  #begun = 0;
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
    this.#open.clear();
    this.#begun = 0;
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
    const begun = ++this.#begun;
    this.#all.set(session, () => ({ ...writer.log, session, begun, endsAtStop: this.#endsAtStop }));
    await this.#add(writer, halt, false);
  }

  async onStop(halt: Halt): Promise<void> {
    if (this.#writer?.length) this.#endsAtStop = await this.#add(this.#writer, halt, true);
  }

  /** False when there is no frame to add a step to, as after an uncaught exception. */
  async #add(writer: StepLogWriter, halt: Halt, isStop: boolean): Promise<boolean> {
    const [frames, depth, variables] = await Promise.all([
      halt.frames(),
      halt.depth(),
      halt.variables(),
    ]);
    const [frame] = frames;
    if (!frame) return false;
    const height = frames.length;
    const open = this.#open.get(fiberOf(frames)) ?? [];
    this.#open.set(fiberOf(frames), open);
    const known = open[height];
    const statement = await statementAt(halt, frame);
    // A call that is lower on the stack than the last step was already running.
    const call = known && canContinue(known, statement)
      ? known
      : writer.openCall(statement, height >= this.#latest.height && mayBeEntry(statement));
    open.length = height;
    open.push(call);
    this.#latest = { height, depth };
    writer.add(call, statement, variables, { isStop });
    return true;
  }
}
