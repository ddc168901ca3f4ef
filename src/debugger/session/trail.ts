import { toBytes } from "../../bytes.ts";
import { changesBetween } from "../../php/changes.ts";
import { isPartlyRead } from "../../php/path.ts";
import { changesOfStep, loopTurn } from "../../php/source/loop-turn.ts";
import type { Thrown } from "../../php/thrown.ts";
import { type Entry, entryNamed } from "../../php/value.ts";
import type { Halt } from "./halt.ts";
import type { TrailStep } from "./stop.ts";

/** A frame on the stack, with the statement that it was last seen about to run. */
interface OpenFrame {
  step: TrailStep;
  variables: readonly Entry[];
}

/** The statements that a series of steps ran. A change is put down to the line that made it. */
export class Trail {
  readonly steps: TrailStep[] = [];
  /** By the stack's height. */
  readonly #open: (OpenFrame | undefined)[] = [];
  #origin: OpenFrame | undefined;
  #height = 0;
  /** The head of a loop that has just turned, with the variables before it. */
  #turn: OpenFrame | undefined;

  /** The statement at `halt` is about to run. */
  async leave(halt: Halt): Promise<void> {
    const [frames, variables, source] = await Promise.all([
      halt.frames(),
      halt.variables(),
      halt.source(),
    ]);
    const [frame] = frames;
    if (!frame) return;
    const open = this.#open[frames.length];
    const isCall = this.#origin && !open && frames.length >= this.#height;
    const step = {
      frame,
      text: source?.line(frame.line).trim() ?? "",
      changes: [],
      arguments: isCall ? variables : undefined,
    };
    // A `for` line halts after its own `$i++`, and is listed once.
    const turn = this.#turn?.step.frame.line === frame.line ? this.#turn : undefined;
    if (turn) this.steps.pop();
    this.#open[frames.length] = Object.assign(open ?? {}, {
      step,
      variables: turn?.variables ?? variables,
    });
    this.#origin ??= this.#open[frames.length];
    this.#height = frames.length;
    this.steps.push(step);
  }

  noteThrow(thrown: Thrown): void {
    const step = this.steps.at(-1);
    if (step) step.threw = thrown;
  }

  /** Notes what has changed by `halt`. True if that is in the frame where the trail began. */
  async arrive(halt: Halt): Promise<boolean> {
    if (!this.#origin) return false;
    const [frames, variables, source] = await Promise.all([
      halt.frames(),
      halt.variables(),
      halt.source(),
    ]);
    const [frame] = frames;
    const open = this.#open[frames.length];
    const isSameCall = open && open.step.frame.name === frame?.name &&
      open.step.frame.path === frame.path;
    this.#open.length = Math.min(this.#open.length, frames.length + (isSameCall ? 1 : 0));
    this.#turn = undefined;
    if (!isSameCall) return false;
    const { step } = open;
    const turn = loopTurn(source, { line: step.frame.line, variables: open.variables }, {
      line: frame.line,
      variables,
    });
    const changes = changesBetween(open.variables, turn?.midway ?? variables);
    if (step === this.steps.at(-1)) {
      step.changes = changes;
      step.uncompared = changes.length === 0 ? partlyReadTarget(step.text, variables) : undefined;
    } else if (changes.length > 0) {
      this.steps.push({ frame: step.frame, text: step.text, changes, isResumed: true });
    }
    if (turn) {
      const { line, text, midway } = turn;
      this.#turn = {
        step: { frame: { ...frame, line }, text, changes: changesOfStep(text, midway, variables) },
        variables: midway,
      };
      this.steps.push(this.#turn.step);
    }
    return open === this.#origin;
  }
}

function partlyReadTarget(statement: string, variables: readonly Entry[]): string | undefined {
  const name = /^(\$\w+)(?:\[|->)[^=(]*=(?![=>])/.exec(statement)?.[1];
  const value = name && entryNamed(variables, toBytes(name))?.value;
  return value && isPartlyRead(value) ? name : undefined;
}
