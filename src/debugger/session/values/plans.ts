import { BYTES_PER_PAGE, ENTRIES_PER_PAGE, type View } from "../../../php/page.ts";
import { MAX_SNAPSHOT_DEPTH } from "../../api.ts";

/**
 * How much of a value `snippets/values.php` reads. A deep read of a service container could stall
 * PHP for minutes, so it goes down a level only while that fits a budget of entries.
 */
export type ReadPlan = {
  /** The most levels, and those that are read whatever they cost. */
  readonly depth: number;
  readonly leastDepth: number;
  /** The budget, in entries. */
  readonly nodes: number;
  /** The entries read of each array or object, and the bytes of each string. */
  readonly children: number;
  readonly bytes: number;
  /** The first two levels take this many entries instead, if that makes at most `wideNodes`. */
  readonly wideChildren: number;
  readonly wideNodes: number;
  /** The first entry or byte of the value itself. */
  readonly offset: number;
  readonly firstByte: number;
  /** The agent asked for this very value. What xdbg reads unasked is read with more care. */
  readonly isAsked: boolean;
  /** Objects are read without their views. */
  readonly isRaw: boolean;
  /** Strings and arrays that are cut bring their ends too. */
  readonly hasTails: boolean;
};

/** A plan for many variables, which share `frameNodes`. Past a `crowd` of them, fewer levels are sure. */
export type FramePlan = ReadPlan & { readonly frameNodes: number; readonly crowd: number };

const UNASKED = {
  wideChildren: 0,
  wideNodes: 0,
  offset: 0,
  firstByte: 0,
  isAsked: false,
  isRaw: false,
  hasTails: false,
};

export const SNAPSHOT_PLAN: FramePlan = {
  ...UNASKED,
  ...{ depth: MAX_SNAPSHOT_DEPTH, leastDepth: 2, nodes: 600, children: 50, bytes: 1024 },
  ...{ frameNodes: 1500, crowd: 15, hasTails: true },
};

/** Long lists that the current lines work on are read further along, instead of further down. */
export const WIDENING: Partial<ReadPlan> = { wideChildren: 500, wideNodes: 1500 };

/** A whole scope that the agent asked to see. */
export const SCOPE_PLAN: FramePlan = { ...SNAPSHOT_PLAN, frameNodes: 20_000, crowd: 1000 };
export const REQUEST_PLAN: FramePlan = { ...SCOPE_PLAN, children: 200 };

/** For logpoints and watches. */
export const CELL_PLAN: ReadPlan = {
  ...UNASKED,
  ...{ depth: 3, leastDepth: 2, nodes: 200, children: 12, bytes: 300 },
};

export function planFor({ depth, page, isRaw = false }: View): ReadPlan {
  return {
    ...UNASKED,
    ...{ depth, leastDepth: 1, nodes: 3200, children: ENTRIES_PER_PAGE, bytes: BYTES_PER_PAGE },
    offset: (page - 1) * ENTRIES_PER_PAGE,
    firstByte: (page - 1) * BYTES_PER_PAGE,
    isAsked: true,
    isRaw,
  };
}
