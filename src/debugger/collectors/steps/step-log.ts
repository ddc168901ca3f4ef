import { type Meter, shareWith } from "../../../php/changes.ts";
import { loopTurn } from "../../../php/source/loop-turn.ts";
import type { SourceText } from "../../../php/source/source-text.ts";
import type { Entry, Value } from "../../../php/value.ts";
import type { Place } from "../../../project/place.ts";

export const MAX_RECORDED_STEPS = 100_000;
const MAX_RECORDED_VALUES = 2_000_000;

/** One call of a recorded function. A generator's is one call through all its resumptions. */
export interface Call {
  readonly number: number;
  readonly name: string;
  readonly firstLine: number;
  last: RecordedStep | undefined;
  returned: Value | undefined;
}

/** A statement, with the variables as they were before it ran. */
export interface RecordedStep {
  readonly number: number;
  readonly call: Call;
  readonly place: Place;
  readonly text: string;
  /** The version of the file. */
  readonly source: SourceText | undefined;
  readonly variables: readonly Entry[];
  /** In the same call. */
  readonly previous: RecordedStep | undefined;
}

type Statement = Pick<RecordedStep, "place" | "text" | "source" | "variables">;

/** The statements of one run. Each step shares all that did not change with the one before. */
export class Recording {
  /** What is recorded, as results name it. */
  readonly subject: string;
  readonly steps: RecordedStep[] = [];
  calls = 0;
  readonly #meter: Meter = { nodes: 0 };

  constructor(subject: string) {
    this.subject = subject;
  }

  get isFull(): boolean {
    return this.steps.length >= MAX_RECORDED_STEPS || this.#meter.nodes >= MAX_RECORDED_VALUES;
  }

  openCall(name: string, firstLine: number): Call {
    return { number: ++this.calls, name, firstLine, last: undefined, returned: undefined };
  }

  add(call: Call, statement: Statement): void {
    const { place, source } = statement;
    const turn = call.last &&
      loopTurn(source, { line: call.last.place.line, variables: call.last.variables }, {
        line: place.line,
        variables: statement.variables,
      });
    // A `for` line halts after its own `$i++`, so this step is that head; a `foreach` gets one more.
    if (turn) {
      this.#append(call, {
        place: { ...place, line: turn.line },
        text: turn.text,
        source,
        variables: turn.midway,
      });
    }
    if (turn?.line !== place.line) this.#append(call, statement);
  }

  #append(call: Call, statement: Statement): void {
    const previous = call.last;
    const variables = shareWith(
      (previous ?? this.steps.at(-1))?.variables ?? [],
      statement.variables,
      this.#meter,
    );
    call.last = { ...statement, variables, call, previous, number: this.steps.length + 1 };
    this.steps.push(call.last);
  }
}
