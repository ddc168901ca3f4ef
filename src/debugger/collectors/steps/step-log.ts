import { type Meter, shareWith } from "../../../php/changes.ts";
import { loopTurn } from "../../../php/source/loop-turn.ts";
import type { SourceText } from "../../../php/source/source-text.ts";
import type { Thrown } from "../../../php/thrown.ts";
import type { Value } from "../../../php/value.ts";
import type { Place } from "../../../project/place.ts";
import { type LoggedStep, MAX_RECORDED_STEPS, type StepLog, type SteppedCall } from "../../api.ts";
import type { Halt } from "../../session/halt.ts";

const MAX_RECORDED_VALUES = 2_000_000;

type OpenStep = LoggedStep & { threw?: Thrown };

/** A call to which steps may still be added. */
export interface OpenCall extends SteppedCall {
  readonly firstLine: number;
  last: LoggedStep | undefined;
  returned: Value | undefined;
}

export interface SeenStatement extends Pick<LoggedStep, "place" | "text" | "variables"> {
  readonly source: SourceText | undefined;
}

export async function statementAt(halt: Halt, place: Place = halt.place): Promise<SeenStatement> {
  const [variables, source] = await Promise.all([halt.variables(), halt.source()]);
  return { place, text: source?.line(place.line).trim() ?? "", source, variables };
}

/** Builds the `StepLog` of a recording, or of a series of steps. */
export class StepLogWriter {
  readonly #steps: OpenStep[] = [];
  readonly #meter: Meter = { nodes: 0 };
  #calls = 0;

  get isFull(): boolean {
    return this.#steps.length >= MAX_RECORDED_STEPS || this.#meter.nodes >= MAX_RECORDED_VALUES;
  }

  get length(): number {
    return this.#steps.length;
  }

  get log(): StepLog {
    return { steps: this.#steps.slice(), calls: this.#calls, isFull: this.isFull };
  }

  openCall(name: string, firstLine: number, isSeenFromStart = true): OpenCall {
    const number = ++this.#calls;
    return { number, name, isSeenFromStart, firstLine, last: undefined, returned: undefined };
  }

  /** Adds a statement that is about to run, after the head of a loop that has turned unseen. */
  add(call: OpenCall, statement: SeenStatement, { isStop = false } = {}): void {
    const { place, source, variables } = statement;
    const before = call.last && { line: call.last.place.line, variables: call.last.variables };
    const turn = before && loopTurn(source, before, { line: place.line, variables });
    if (turn) {
      const { line, text, midway } = turn;
      this.#append(call, { place: { ...place, line }, text, source, variables: midway });
    }
    // A `for` line halts after its own `$i++`, so the head that was just added is this statement.
    if (turn?.line !== place.line || isStop) this.#append(call, statement);
  }

  /** Marks the latest step as the one that an exception came out of. */
  noteThrow(thrown: Thrown): void {
    const step = this.#steps.at(-1);
    if (step) step.threw = thrown;
  }

  #append(call: OpenCall, statement: SeenStatement): void {
    const previous = call.last;
    const earlier = (previous ?? this.#steps.at(-1))?.variables ?? [];
    const variables = shareWith(earlier, statement.variables, this.#meter);
    call.last = { ...statement, variables, call, previous, number: this.#steps.length + 1 };
    this.#steps.push(call.last);
  }
}
