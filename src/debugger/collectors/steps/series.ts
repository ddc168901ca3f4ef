import type { Position } from "../../../php/source/flow.ts";
import type { Thrown } from "../../../php/thrown.ts";
import type { StepSeries } from "../../api.ts";
import { fiberOf } from "../../session/fibers.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { canContinue, mayBeEntry, type OpenCall, statementAt, StepLogWriter } from "./step-log.ts";

const NO_STEP: { height: number; depth: number; position: Position } = {
  height: Infinity,
  depth: 0,
  position: [],
};

/** Logs the steps that the agent asks of one session, from one resume to the next. */
export class SeriesObserver implements SessionObserver {
  readonly #session: number;
  /** The run's series by session, which this observer keeps its own entry of. */
  readonly #all: Map<number, () => StepSeries>;
  #writer: StepLogWriter | undefined;
  /** For each fiber, the calls on its stack, by the stack's height at each. */
  readonly #open = new Map<string, (OpenCall | undefined)[]>();
  #begun = 0;
  /** The stack's height, the engine's count of it, and the statement where the latest step began. */
  #latest = NO_STEP;
  /** Where that step's call stood at the latest throw, if that was past its statement. */
  #throwingLine: number | undefined;
  /** The latest throw since that step began. Without one, a `finally` has held up what arrives. */
  #thrown: Thrown | undefined;
  /** That throw was the step's own, and so outranks one that a `finally` has held up. */
  #isOwnThrow = false;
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
    this.#latest = NO_STEP;
    this.#endsAtStop = false;
  }

  async onHalt(halt: Halt): Promise<void> {
    if (!this.#writer) return;
    const { height, depth, position } = this.#latest;
    if (halt.kind === "throw") {
      const frames = await halt.frames();
      this.#thrown = halt.thrown;
      this.#isOwnThrow = frames.length === height;
      const line = frames.at(-height)?.line ?? 0;
      const isElsewhere = line > 0 && position.length > 0 &&
        position.every(({ firstLine, lastLine }) => line < firstLine || lastLine < line);
      this.#throwingLine = isElsewhere ? line : undefined;
    } else if (halt.arrivedBy && this.#thrown && await halt.depth() <= depth) {
      this.#writer.noteThrow(this.#isOwnThrow ? this.#thrown : halt.arrivedBy, this.#throwingLine);
    }
  }

  async onStep(halt: Halt, untilProblem: string | undefined): Promise<void> {
    const writer = this.#writer ??= new StepLogWriter();
    const session = this.#session;
    const begun = ++this.#begun;
    const series = { session, begun, untilProblem };
    this.#all.set(session, () => ({ ...writer.log, ...series, endsAtStop: this.#endsAtStop }));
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
    writer.add(call, statement, variables, { isStop });
    this.#latest = { height, depth, position: call.position };
    this.#thrown = halt.kind === "throw" ? halt.thrown : undefined;
    this.#isOwnThrow = false;
    return true;
  }
}
