import type { Change } from "../../php/changes.ts";
import type { Doubt } from "../../php/source/loop-turn.ts";
import type { VariableUse } from "../../php/source/variable-use.ts";
import type { Thrown } from "../../php/thrown.ts";
import type { Entry, Value } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";

export const MAX_RECORDED_STEPS = 100_000;

/** One call of a function. A recorded generator's is one call through all its resumptions. */
export interface SteppedCall {
  readonly number: number;
  readonly name: string;
  /** With their `$`, where the function's source is to be had. */
  readonly parameters?: readonly string[];
  /** False when the call began before its first step was seen. */
  readonly isSeenFromStart: boolean;
  readonly returned: Value | undefined;
  /** As in `Returned`. */
  readonly withheldFor?: string;
  /** Its last step ran to the end, and the call was over before PHP halted again. */
  readonly hasReturned: boolean;
}

/** One version of a file. */
export interface FileVersion {
  readonly lines: readonly string[];
  readonly modifiedAt: number;
}

/** A statement, with the variables as they were before it ran. */
export interface LoggedStep {
  readonly number: number;
  readonly call: SteppedCall;
  readonly place: Place;
  readonly text: string;
  readonly source: FileVersion | undefined;
  readonly variables: readonly Entry[];
  /** What the statement's code does with variables; nothing, where its source is not to be had. */
  readonly use: VariableUse;
  /** The variables into which a `foreach` or a `catch` puts another value. */
  readonly replaced: ReadonlySet<string> | undefined;
  /** The changes that a loop's head, which ran before the next halt, may have made in its place. */
  readonly doubt?: Doubt;
  /** The step before this one in the same call. */
  readonly previous: LoggedStep | undefined;
  /** An exception that came out of the statement or, for a step out, of a later `line` of its call. */
  readonly threw?: Thrown & { readonly line?: number };
}

/** Statements in the order that they ran. Each shares all unchanged values with the one before. */
export interface StepLog {
  readonly steps: readonly LoggedStep[];
  readonly calls: number;
  readonly isFull: boolean;
}

/** The steps of the function or file that a launch asked to record. */
export interface Recording extends StepLog {
  readonly subject: string;
}

/** The steps that a session took for its last `step_` call. */
export interface StepSeries extends StepLog {
  readonly session: number;
  /** The last step is where the script paused, and has not run. */
  readonly endsAtStop: boolean;
  /** How many of the steps that were asked for have begun. */
  readonly begun: number;
  /** What the `until` condition warned of or threw, if it did so at every step. */
  readonly untilProblem: string | undefined;
}

export interface StepsReport {
  readonly recording: Recording | undefined;
  /** One series for each session that last stepped, the latest last. */
  readonly series: readonly StepSeries[];
}

/** The value with which a call began, or what one of its statements changed. */
export type HistoryEvent =
  | { readonly kind: "entry"; readonly step: LoggedStep; readonly value: Value }
  | { readonly kind: "change"; readonly step: LoggedStep; readonly changes: readonly Change[] };

export interface VariableHistory {
  readonly events: readonly HistoryEvent[];
  /** At some steps the value, or a part of it, lay beyond what the recording reaches. */
  readonly hasGaps: boolean;
}

/** Values that differ for the first time. A change's `before` is the earlier run's value. */
export interface Difference {
  /** The statement that made them differ; absent when they differ as a call begins. */
  readonly cause: LoggedStep | undefined;
  readonly step: LoggedStep;
  readonly changes: readonly Change[];
}

export interface Comparison {
  readonly differences: readonly Difference[];
  /** Variables in which no difference was found, but which were recorded only in part. */
  readonly partlyCompared: readonly string[];
  /** Where the runs first execute different lines. A side is absent when its run ended there. */
  readonly fork: {
    readonly earlier: LoggedStep | undefined;
    readonly later: LoggedStep | undefined;
    /** The last statement that both ran, in each run. */
    readonly branch: readonly [earlier: LoggedStep, later: LoggedStep] | undefined;
  } | undefined;
}
