import type { Value } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { StatementValues } from "./track.ts";

/** What one of the two runs did where they part. */
export interface BranchSide {
  /** The call in whose body it happened. */
  readonly call: number;
  /** Its next step there, or none if the body did no more. */
  readonly next?: { readonly place: Place; readonly code: string };
  /** The last condition before that step, with this run's values. */
  readonly condition?: StatementValues & { readonly place: Place };
}

/** Each pair has the earlier run first. */
export type RunDifference =
  | {
    readonly kind: "value";
    readonly place: Place;
    /** Such as `$total` or `price()`, with the path to the part that differs. */
    readonly label: string;
    readonly calls: readonly [number, number];
    readonly values: readonly [Value, Value];
  }
  | {
    readonly kind: "branch";
    /** The function in which they part. */
    readonly within: string;
    readonly home: Place | undefined;
    readonly sides: readonly [BranchSide, BranchSide];
  };

export interface ComparisonAnswer {
  readonly kind: "compare";
  readonly runs: readonly [number, number];
  /** The steps of project code that were compared. */
  readonly steps: number;
  /** The first few of each kind, in the order of the runs. */
  readonly differences: readonly RunDifference[];
  readonly hasMore: boolean;
  /** The name of the runs' main output, if that differs. */
  readonly otherOutput?: string;
}
