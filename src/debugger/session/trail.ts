import { toBytes } from "../../dbgp/bytes.ts";
import { type Entry, isCompound, type Value } from "../../dbgp/value.ts";
import { changesBetween } from "../values/changes.ts";
import { entryNamed, isPartial } from "../values/path.ts";
import type { Moment } from "./moment.ts";
import type { TrailStep } from "./stop.ts";

interface OpenFrame {
  readonly step: TrailStep;
  readonly variables: readonly Entry[];
}

/** The statements that a series of steps ran. A change is put down to the line that made it. */
export class Trail {
  readonly steps: TrailStep[] = [];
  /** By the stack's height: the statement that each frame was last seen about to run. */
  readonly #open: (OpenFrame | undefined)[] = [];
  #origin: OpenFrame | undefined;
  #height = 0;

  /** The statement at `moment` is about to run. */
  async leave(moment: Moment): Promise<void> {
    const [frames, variables, source] = await Promise.all([
      moment.frames(),
      moment.variables(),
      moment.source(),
    ]);
    const [frame] = frames;
    if (!frame) return;
    const isNewFrame = this.steps.length > 0 && this.#open[frames.length] === undefined;
    const step = {
      frame,
      text: source?.line(frame.line).trim() ?? "",
      changes: [],
      arguments: isNewFrame && frames.length >= this.#height ? variables : undefined,
    };
    if (this.steps.length === 0 || (this.#origin && this.#origin === this.#open[frames.length])) {
      this.#origin = this.#open[frames.length] = { step, variables };
    } else this.#open[frames.length] = { step, variables };
    this.#height = frames.length;
    this.steps.push(step);
  }

  /** Notes what has changed by `moment`. True if that is in the frame where the trail began. */
  async arrive(moment: Moment): Promise<boolean> {
    if (this.steps.length === 0) return false;
    const [frames, variables] = await Promise.all([moment.frames(), moment.variables()]);
    this.#open.length = Math.min(this.#open.length, frames.length + 1);
    const open = this.#open[frames.length];
    const [frame] = frames;
    if (!open || open.step.frame.name !== frame?.name || open.step.frame.path !== frame.path) {
      this.#open[frames.length] = undefined;
      return false;
    }
    const changes = changesBetween(open.variables, variables);
    if (open.step === this.steps.at(-1)) {
      open.step.changes = changes;
      open.step.uncompared = changes.length === 0
        ? partlyReadTarget(open.step.text, variables)
        : undefined;
    } else if (changes.length > 0) {
      this.steps.push({ frame: open.step.frame, text: open.step.text, changes, isResumed: true });
    }
    return open === this.#origin;
  }
}

function partlyReadTarget(statement: string, variables: readonly Entry[]): string | undefined {
  const name = /^(\$\w+)(?:\[|->)[^=(]*?[-+*.?]*=(?![=>])/.exec(statement)?.[1];
  const value = name && entryNamed(variables, toBytes(name))?.value;
  return value && isPartlyRead(value) ? name : undefined;
}

function isPartlyRead(value: Value): boolean {
  if (value.kind === "string") return value.bytes.length < value.size;
  return isCompound(value) &&
    (isPartial(value) || value.entries.some((entry) => isPartlyRead(entry.value)));
}
