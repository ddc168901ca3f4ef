import { type Bytes, toBytes, toText } from "../../bytes.ts";
import type { Expression } from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import type { Value } from "../../php/value.ts";
import type { OriginStep, RunText } from "../answers/track.ts";
import type { Body } from "../flow/body.ts";
import { parseTarget } from "../reader/rows.ts";
import type { Assignment, RowMatch, Trace } from "../reader/trace.ts";
import type { Holding } from "./leaves.ts";
import type { Needle } from "./needle.ts";
import { regexEscape } from "./patterns.ts";

/** What is known of the value that is being followed back. */
export interface Sought {
  readonly needle?: Needle;
  /** The key or property under which it was read. */
  readonly key?: Bytes;
  /** No earlier row of the trace holds it. */
  readonly isFirst?: boolean;
  readonly isGuess?: boolean;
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
    }
    | { readonly kind: "found"; readonly step: FoundStep; readonly leads?: readonly Lead[] }
  );

export type FoundStep = Omit<OriginStep, "from" | "isGuess">;

/** What one lead turned out to be: perhaps a step to show, and where the value was before. */
export interface Explanation {
  readonly step?: FoundStep;
  /** The step is a `foreach`, which says nothing until its array is explained. */
  readonly isLoop?: boolean;
  readonly leads: readonly Lead[];
}

/** A row that holds a text. `position` is that of the argument. */
export interface HeldRow extends RowMatch {
  readonly position: number;
}

/** Each search reads the trace once, so one question may make only so many. */
const MAX_SEARCHES = 12;
const MAX_WRITES_KEPT = 2000;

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

/** A library's own tables have many numbers as keys, such as the HTTP statuses. */
function isLibrarysKey(trace: Trace, { call }: RowMatch, { isKey }: Holding): boolean {
  return isKey === true && !trace.isProject(call) && !trace.isFromProject(call);
}

/** The searches of the whole trace that one `track` makes. */
export class Searches {
  readonly trace: Trace;
  readonly inputs: readonly RunText[];
  readonly #writes = new Map<Bytes, Promise<Assignment[] | undefined>>();
  #left = MAX_SEARCHES;

  constructor(trace: Trace, inputs: readonly RunText[]) {
    this.trace = trace;
    this.inputs = inputs;
  }

  /** Gives nothing when no search is left. */
  async *rowsMatching(pattern: RegExp, before: number): AsyncGenerator<RowMatch[]> {
    if (this.#left-- > 0) yield* this.trace.search(pattern, 0, before);
  }

  /** The first row before `before` that holds the value: under its key if it can, else anywhere. */
  async firstHolder({ needle, key }: Sought, before: number): Promise<Lead | undefined> {
    if (!needle) return undefined;
    const patterns = [
      ...key !== undefined && needle.text.length < 12 ? [needle.inRowsUnder(key)] : [],
      ...needle.isDistinctive ? [needle.inRows] : [],
    ];
    for (const pattern of patterns) {
      if (this.#left-- <= 0) break;
      const isKeyed = pattern !== needle.inRows;
      for await (const matches of this.trace.search(pattern, 0, before)) {
        for (const match of matches) {
          const holding = holdingIn(this.trace, needle, match);
          if (
            !holding || needle.isByChanceIn(holding) || isLibrarysKey(this.trace, match, holding)
          ) continue;
          const isGuess = isKeyed ? !needle.isDistinctive : /^\D{0,7}$/.test(needle.text);
          const sought = { needle, key: holding.keys.at(-1) ?? key, isFirst: true, isGuess };
          return leadAt(this.trace, { ...match, position: holding.position }, sought);
        }
      }
    }
    return undefined;
  }

  /**
   * The latest assignments to or into a variable (`$name`), or any property or key (`name`).
   * Undefined when no search is left.
   */
  writesNamed(name: Bytes): Promise<Assignment[] | undefined> {
    const known = this.#writes.get(name) ?? this.#findWrites(name);
    this.#writes.set(name, known);
    return known;
  }

  async #findWrites(name: Bytes): Promise<Assignment[] | undefined> {
    if (this.#left-- <= 0) return undefined;
    const isVariable = /^(self::)?\$/.test(name);
    const word = regexEscape(name.replace(/^(self::)?\$/, ""));
    const pattern = this.trace.withNamelessWrites(
      `${word}(?:'\\])?(?:\\[|\\+\\+|--|\\n| \\S{0,2}=[& ])`,
      toText(name),
    );
    let writes: Assignment[] = [];
    for await (const matches of this.trace.search(pattern)) {
      for (const { offset, call } of matches.filter(({ kind }) => kind === "assignment")) {
        const write = this.trace.assignment(offset, call);
        const { root, keys } = parseTarget(toBytes(write.target));
        if (isVariable ? root === name : keys.some((key) => key.name === name)) writes.push(write);
      }
      if (writes.length > 2 * MAX_WRITES_KEPT) writes = writes.slice(-MAX_WRITES_KEPT);
    }
    return writes;
  }
}
