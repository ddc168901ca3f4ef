import type { Bytes } from "../../bytes.ts";
import type { Expression } from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import type { Value } from "../../php/value.ts";
import type { OriginStep, Pitfall } from "../answers/track.ts";
import type { Body } from "../flow/body.ts";
import type { Assignment, RowMatch, Trace } from "../reader/trace.ts";
import type { ReadField } from "./fields.ts";
import type { Holding } from "./leaves.ts";
import type { Needle } from "./needle.ts";

/** What is known of the value that is being followed back. */
export interface Sought {
  readonly needle?: Needle;
  /** The key or property under which it was read. */
  readonly key?: Bytes;
  /** The key above that, which tells `['mail']['host']` from `['db']['host']`. */
  readonly parentKey?: Bytes;
  /** What was read from the record that is being followed. */
  readonly field?: ReadField;
  /** It is a field of a library's record. */
  readonly isAttribute?: boolean;
  /** No earlier row of the trace holds it. */
  readonly isFirst?: boolean;
  /** This place went into an operator, of whose result `needle` and `key` are. It may have neither. */
  readonly isInput?: boolean;
  readonly isGuess?: boolean;
  /** It decided only where the value stands, as a sort's callback does, so one step of it is enough. */
  readonly isAside?: boolean;
  /** For a row that a search found: the string or number of which it may be only a part. */
  readonly leaf?: Value;
}

/** A place that had the value, and is still to be explained. */
export type Lead =
  & Sought
  & (
    | { readonly kind: "result"; readonly call: number }
    /** A vendor call from project code, whose result is taken to be made of its arguments. */
    | { readonly kind: "operator"; readonly call: number }
    | { readonly kind: "argument"; readonly call: number; readonly position: number }
    | {
      readonly kind: "assignment";
      readonly assignment: Assignment;
      /** The right sides of all its runs, if there were several. */
      readonly rightSides?: readonly Value[];
      /** Those runs, the latest first. */
      readonly turns?: readonly Assignment[];
      /** Nothing has settled which of them to explain. */
      readonly isTurnOpen?: boolean;
    }
    | {
      readonly kind: "statement";
      readonly body: Body;
      readonly statement: RoutineStatement;
      /** The parts of it that gave the value, if not all that it reads. */
      readonly parts?: readonly Expression[];
      readonly pitfall?: Pitfall;
    }
    | { readonly kind: "found"; readonly step: FoundStep; readonly leads?: readonly Lead[] }
  );

export type FoundStep = Omit<OriginStep, "from" | "isGuess">;

/** What one lead turned out to be: perhaps a step to show, and where the value was before. */
export interface Explanation {
  readonly step?: FoundStep;
  /** The step is a `foreach`, which says nothing until its array is explained. */
  readonly isLoop?: boolean;
  /** The step is one of several that fit equally well. */
  readonly isGuess?: boolean;
  readonly leads: readonly Lead[];
}

export const NOTHING: Explanation = { leads: [] };

/** A row that holds a text. `position` is that of the argument. */
export interface HeldRow extends RowMatch {
  readonly position: number;
}

export function holdingIn(
  trace: Trace,
  needle: Needle,
  { kind, call, offset }: RowMatch,
): (Holding & { position: number }) | undefined {
  const fields = kind === "entry"
    ? trace.tracedArguments(call)
    : [kind === "result" ? trace.tracedResult(call) : trace.assignment(offset, call).traced];
  const holdings = fields.flatMap((traced, position) => {
    const holding = needle.findTraced(traced);
    return holding ? { ...holding, position } : [];
  });
  return holdings.find(({ isInObject }) => !isInObject) ?? holdings[0];
}

export function leadAt(trace: Trace, row: HeldRow, sought: Sought): Lead {
  const { kind, call, offset, position } = row;
  const found = { ...sought, leaf: sought.needle && holdingIn(trace, sought.needle, row)?.leaf };
  if (kind === "result") return { ...found, kind, call };
  if (kind === "entry") return { ...found, kind: "argument", call, position };
  return { ...found, kind, assignment: trace.assignment(offset, call) };
}
