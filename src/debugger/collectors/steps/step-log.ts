import { changesBetween, type Meter, shareWith } from "../../../php/changes.ts";
import { type Move, type Position, positionAfter, type Routine } from "../../../php/source/flow.ts";
import { doubtAbout, headsRun, likelyMoves, likelyOrigins } from "../../../php/source/loop-turn.ts";
import type { SourceText } from "../../../php/source/source-text.ts";
import { unionOfUses } from "../../../php/source/variable-use.ts";
import type { Thrown } from "../../../php/thrown.ts";
import type { Entry, Value } from "../../../php/value.ts";
import type { Place } from "../../../project/place.ts";
import { type LoggedStep, MAX_RECORDED_STEPS, type StepLog, type SteppedCall } from "../../api.ts";
import type { Halt } from "../../session/halt.ts";

const MAX_RECORDED_VALUES = 2_000_000;

type NewStep = Omit<LoggedStep, "number" | "call" | "previous" | "text">;

/** A call to which steps may still be added. */
export interface OpenCall extends SteppedCall {
  /** Undefined when the file's source is not to be had. */
  readonly routine: Routine | undefined;
  /** Where its last halt was. */
  position: Position;
  last: LoggedStep | undefined;
  returned: Value | undefined;
  withheldFor?: string;
  hasReturned: boolean;
}

/** A halt before a statement, apart from its variables. */
export interface SeenStatement {
  readonly name: string;
  readonly place: Place;
  readonly source: SourceText | undefined;
  readonly routine: Routine | undefined;
  readonly isAfterThrow: boolean;
}

interface ReachedStatement {
  readonly statement: SeenStatement;
  readonly variables: readonly Entry[];
  readonly isStop: boolean;
}

/** The steps that were written for a halt to which several moves fit. */
interface Guess {
  /** The call's step before them. */
  readonly last: LoggedStep;
  readonly moves: readonly Move[];
  readonly arrival: ReachedStatement;
  readonly steps: readonly LoggedStep[];
}

export async function statementAt(halt: Halt, place: Place = halt.place): Promise<SeenStatement> {
  const [[frame], source] = await Promise.all([halt.frames(), halt.source()]);
  const name = frame?.name ?? "";
  // A template's text is not the PHP that runs, so its control flow is not known.
  const routine = place.compiled || !frame
    ? undefined
    : (await source?.flow())?.routineOf(frame, place.line);
  return { name, place, source, routine, isAfterThrow: halt.arrivedBy !== undefined };
}

export function mayBeEntry({ routine, place }: SeenStatement): boolean {
  return !routine || routine.entryAt(place.line).length > 0;
}

function movesOf(call: OpenCall, { place, isAfterThrow }: SeenStatement): Move[] {
  return call.routine?.movesTo(call.position, place.line, isAfterThrow) ?? [];
}

/** False when another call has begun at the same height, with no halt in its caller in between. */
export function canContinue(call: OpenCall, statement: SeenStatement): boolean {
  const { name, place, routine } = statement;
  if (call.name !== name || call.last?.place.path !== place.path) return false;
  if (call.routine !== routine) return false;
  // Another call of a generator may resume anywhere in it.
  const mayBeAnother = mayBeEntry(statement) || routine?.isGenerator;
  return call.position.length === 0 || !mayBeAnother || movesOf(call, statement).length > 0;
}

/** Builds the `StepLog` of a recording, or of a series of steps. */
export class StepLogWriter {
  readonly #steps: (LoggedStep & { number: number; threw?: LoggedStep["threw"] })[] = [];
  readonly #guesses = new WeakMap<OpenCall, Guess>();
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

  openCall({ name, routine }: SeenStatement, isSeenFromStart = true): OpenCall {
    const number = ++this.#calls;
    return {
      number,
      name,
      parameters: routine?.parameters,
      isSeenFromStart,
      routine,
      position: [],
      last: undefined,
      returned: undefined,
      hasReturned: false,
    };
  }

  /** Adds a statement that is about to run, after the heads that have run with no halt. */
  add(
    call: OpenCall,
    statement: SeenStatement,
    variables: readonly Entry[],
    { isStop = false } = {},
  ): void {
    this.#correctGuess(call, statement, variables);
    const fitting = movesOf(call, statement);
    const { routine, last } = call;
    const arrival = { statement, variables, isStop };
    if (last && fitting.length > 0) {
      return this.#addAfter(call, last, likelyMoves(fitting, last.variables, variables), arrival);
    }
    const { line } = statement.place;
    const entry = !last && call.isSeenFromStart ? routine?.entryAt(line) : undefined;
    call.position = entry?.length ? entry : routine?.pointsAt(line) ?? [];
    this.#addStatement(call, arrival);
  }

  /** The agent has changed variables before the call's latest step ran, which must not get the blame. */
  noteEdit(call: OpenCall, variables: readonly Entry[]): void {
    const { last } = call;
    if (!last || changesBetween(last.variables, variables).length === 0) return;
    this.#append(call, { ...last, variables });
    Object.assign(last, { text: "(your eval or property_set)" });
  }

  /** Marks the latest step as the one that an exception came out of. */
  noteThrow(thrown: Thrown, line: number | undefined): void {
    const step = this.#steps.at(-1);
    if (step) step.threw = { ...thrown, line };
  }

  #addAfter(
    call: OpenCall,
    last: LoggedStep,
    moves: readonly Move[],
    arrival: ReachedStatement,
  ): void {
    const { statement: { place, source }, variables, isStop } = arrival;
    const start = this.#steps.length;
    call.position = positionAfter(moves);
    // With no proof, the way that passes the fewest heads is the one that claims the least.
    const move = moves.reduce((a, b) => b.heads.length < a.heads.length ? b : a);
    const done = unionOfUses(moves.map(({ from }) => from.use));
    const heads = headsRun(move, done, last.variables, variables);
    const between = heads[0]?.variables ?? variables;
    Object.assign(last, { doubt: doubtAbout(move, done, last.variables, between) });
    for (const { head: { line, use, replaces }, variables } of heads) {
      const replaced = replaces ? use.written : undefined;
      this.#append(call, { place: { ...place, line }, source, variables, use, replaced });
    }
    // A `for` halts again after its own `$i++`, so the head that was just added is this statement.
    const lastHead = heads.at(-1)?.head;
    const isHead = lastHead?.line === place.line && lastHead.statement.kind === "for" &&
      call.position.some(({ node }) => node === lastHead.statement);
    if (!isHead || isStop) this.#addStatement(call, arrival);
    if (call.position.length > 1 && moves.some(({ heads }) => heads.length > 0)) {
      this.#guesses.set(call, { last, moves, arrival, steps: this.#steps.slice(start) });
    }
  }

  #addStatement(call: OpenCall, { statement, variables }: ReachedStatement): void {
    const { source } = statement;
    const [line, ...others] = new Set(call.position.map(({ headLine }) => headLine));
    const place = line && others.length === 0 ? { ...statement.place, line } : statement.place;
    const use = unionOfUses(call.position.map((point) => point.use));
    const replaced = call.position.find((point) => point.replaced)?.replaced;
    this.#append(call, { place, source, variables, use, replaced });
  }

  /** Writes the call's latest steps anew, if its way on from there rules out some of the ways in. */
  #correctGuess(call: OpenCall, next: SeenStatement, variables: readonly Entry[]): void {
    const guess = this.#guesses.get(call);
    const [first, latest] = [guess?.steps[0], guess?.steps.at(-1)];
    if (!guess || !first || !latest || latest !== call.last) return;
    const origins = likelyOrigins(movesOf(call, next), latest.variables, variables);
    const moves = guess.moves.filter(({ to }) => origins.includes(to));
    if (moves.length === 0 || moves.length === guess.moves.length) return;
    const later = this.#steps.splice(first.number - 1).slice(guess.steps.length);
    call.last = guess.last;
    this.#addAfter(call, guess.last, moves, guess.arrival);
    if (latest.threw) this.noteThrow(latest.threw, latest.threw.line);
    for (const step of later) step.number = this.#steps.push(step);
  }

  #append(call: OpenCall, step: NewStep): void {
    const previous = call.last;
    const earlier = (previous ?? this.#steps.at(-1))?.variables ?? [];
    const variables = shareWith(earlier, step.variables, this.#meter);
    const text = step.source?.lines[step.place.line - 1]?.trim() ?? "";
    call.last = { ...step, text, variables, call, previous, number: this.#steps.length + 1 };
    this.#steps.push(call.last);
  }
}
